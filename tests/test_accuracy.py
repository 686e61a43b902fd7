"""Floors on the words read in drawn scenes, set so that losing any stage or second look fails one.

They use only `Reader` and `Watcher`, and count words over many scenes, so a better method passes.
"""

from collections import Counter
from typing import NamedTuple

import pytest

import stage_scenes as kinds
from edgeread import Reader, Watcher
from export import demo


class Tally(NamedTuple):
    """Percentages of the words printed."""

    right: float
    misleading: float  # read, but neither printed nor flagged as doubtful


def tally(reader, shots):
    right = misleading = 0
    for image, printed in shots:
        words = reader.read(image).words
        right += (Counter(word.text for word in words) & Counter(printed)).total()
        misleading += sum(word.text not in printed and not word.doubtful for word in words)
    total = sum(len(shot.words) for shot in shots)
    return Tally(100 * right / total, 100 * misleading / total)


@pytest.mark.parametrize(
    ("kind", "scenes", "least_right", "most_misleading"),
    [
        (kinds.plain, 30, 97, 3),
        (kinds.blurred, 16, 82, 8),
        (kinds.stretched, 16, 93, 5),
        (kinds.crowded_numbers, 30, 96, 1),
        (kinds.sideways_numbers, 30, 66, 17),
        (kinds.upside_down, 6, 91, 5),
        (kinds.equal_brightness, 8, 87, 9),
        (kinds.fine_print, 4, 93, 5),
        (kinds.steep, 12, 91, 5),
        (kinds.turned_camera, 12, 94, 5),
        (kinds.dotted, 10, 80, 10),
    ],
)
def test_the_default_preset(reader, kind, scenes, least_right, most_misleading):
    result = tally(reader, kinds.shots(kind, scenes))
    assert result.right >= least_right
    assert result.misleading <= most_misleading


@pytest.mark.parametrize(
    ("kind", "scenes", "least_right", "most_misleading"),
    [
        (kinds.plain, 15, 96, 4),
        (kinds.blurred, 16, 84, 8),
        (kinds.faint, 16, 76, 5),
        (kinds.dotted_beside_print, 8, 87, 7),
    ],
)
def test_the_thorough_preset(kind, scenes, least_right, most_misleading):
    result = tally(Reader("thorough"), kinds.shots(kind, scenes))
    assert result.right >= least_right
    assert result.misleading <= most_misleading


def test_a_second_of_video_finds_faint_print(tmp_path):
    heard = total = 0
    for image, printed in kinds.shots(kinds.faint, 8):
        for number in range(demo.FPS):
            frame = demo.filmed(image, 0, number / demo.FPS)
            frame.save(tmp_path / f"{number}.jpg", quality=90)
        said = {word for event in Watcher(tmp_path) for word in event.text.split()}
        heard += sum(word in said for word in printed)
        total += len(printed)
    assert 100 * heard / total >= 66
