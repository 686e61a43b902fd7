"""The labels of synthetic strips say what their pixels show."""

import random

import cv2
import numpy as np
import pytest

pytest.importorskip("wordfreq", reason="needs the training tools: make train-env")

from export.synth import covers, displays, dots, poses
from export.synth.alphabets import LATIN, LETTERS, LOOKALIKES, SCRIPTS, folded
from export.synth.fonts import Font
from export.synth.strips import Strip, at_the_edge
from export.synth.typeset import set_glyphs, without_unsaid
from scenes import system_font


@pytest.fixture(scope="module")
def font():
    return Font(system_font("DejaVuSans-Bold.ttf"), frozenset("H"))


def typeset(font, text):
    return set_glyphs(text, [font.glyph(c) for c in text.replace(" ", "")], 2, [12] * len(text))


@pytest.mark.parametrize("pose", [poses.straight, poses.circled])
@pytest.mark.parametrize("seed", range(12))
def test_the_boxes_of_a_posed_line_hold_its_ink(font, pose, seed):
    line = typeset(font, "ORCHARD"[: 2 + seed % 6])
    layer, boxes = pose(random.Random(seed), line.ink / np.float32(255), line)
    ys, xs = (axis[:, None] for axis in np.nonzero(layer > 0.5))
    left, top, right, bottom = (boxes + np.array([-2.5, -2.5, 2.5, 2.5])).T
    inside = (left <= xs) & (xs <= right) & (top <= ys) & (ys <= bottom)
    assert inside.any(1).mean() > 0.97
    assert inside.any(0).all()


@pytest.mark.parametrize("glare", [False, True])
def test_a_gap_stands_for_exactly_the_glyphs_that_are_hidden(font, glare):
    line = typeset(font, "250 mg NOT by day")
    drawn = [covers.cover(random.Random(seed), line, glare) for seed in range(80)]
    assert sum(cover is not None for cover in drawn) > 50
    for cover in filter(None, drawn):
        before, after = cover.line.text.replace(" ", "").split("…")
        windows = [
            np.s_[top:bottom, left:right] for left, top, right, bottom in line.boxes.astype(int)
        ]
        hidden = [np.average(cover.opacity[w], weights=line.ink[w]) for w in windows]
        gap = slice(len(before), len(hidden) - len(after))
        assert "250mgNOTbyday".startswith(before) and "250mgNOTbyday".endswith(after)
        assert min(hidden[gap]) > 0.15
        assert max(np.delete(hidden, gap)) < 0.15


def test_an_edge_through_a_glyph_is_a_gap_and_one_that_grazes_it_is_not(font):
    line = typeset(font, "250")
    strip = Strip(line.ink[24:56], "250", line.boxes - (0, 24, 0, 24))
    cut, grazed = (
        {at_the_edge(random.Random(n), strip, spoilt).text for n in range(40)}
        for spoilt in (True, False)
    )
    assert (cut, grazed) == ({"…50", "25…", "…"}, {"250"})


def test_bullets_and_leaders_are_drawn_but_not_said(font):
    line = typeset(font, "• Salt" + "\u2024" * 6 + "0.8")
    said = without_unsaid(line)
    assert (said.text, len(said.boxes)) == ("Salt 0.8", 7)
    assert poses.ink_box(said)[0] == line.boxes[0, 0]


@pytest.mark.parametrize("seed", range(10))
def test_seven_segment_digits_enclose_as_many_holes_as_they_should(seed):
    rng = random.Random(seed)
    design = displays.Segments.choose(rng)._replace(ghost=0)
    for digit, holes in zip("0123456789", (1, 0, 0, 0, 0, 0, 1, 0, 2, 1), strict=True):
        lit = np.pad(design.glyph(rng, digit).ink > 0, 5).astype(np.uint8)
        joined = cv2.dilate(lit, np.ones((3, 3), np.uint8))
        assert cv2.connectedComponents(1 - joined, connectivity=4)[0] - 2 == holes


def test_no_two_dot_matrix_characters_share_a_form_but_zero_and_o():
    owners = {}
    for character, forms in dots.FORMS.items():
        for form in forms.split():
            assert len(form) == dots.ROWS
            owners.setdefault(form, set()).add(character)
    assert [group for group in owners.values() if len(group) > 1] == [{"0", "O"}]


def test_the_second_alphabet_spells_every_letter_once():
    assert SCRIPTS.startswith(LATIN) and len(set(SCRIPTS)) == len(SCRIPTS)
    assert set(folded("".join(LETTERS))) <= set(SCRIPTS)
    assert folded("РЕСТОРАН ΜΕΤΡΟ") == "PECTOPAH METPO"
    assert len(set("".join(LOOKALIKES))) == len("".join(LOOKALIKES))
