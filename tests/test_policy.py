"""What is said of lists of readings: the tracker and the policy, with no pixels and no threads."""

import itertools
import random
from dataclasses import replace

import pytest

from edgeread.live.announcing.policy import Policy
from edgeread.live.tracking.places import Similarity
from edgeread.live.tracking.sightings import Sighting, sighted
from edgeread.live.tracking.tracker import Tracker
from edgeread.results import Gap, Word
from typeset import HEIGHT, part, parts

STEP = 0.13  # seconds between readings
PROSE = "Shake the bottle and take 2 spoons of it in the morning if the cough is no better"


class Ground:
    size = 640, 400

    def __init__(self, bare=True):
        self.bare = bare

    def is_bare(self, place, word):
        return self.bare


def line(text, row=0, left=None, confidence=0.99):
    """Centred unless `left` is given. A word that ends with ~ is unsure."""
    own = parts(text.replace("~", ""), 0, 100 + 1.4 * HEIGHT * row)
    left = 320 - own[-1].box[1][0] / 2 if left is None else left
    return [
        replace(
            replace(part, confidence=0.7 if word[-1] == "~" else confidence)
            if isinstance(part, Word)
            else part,
            box=tuple((x + left, y) for x, y in part.box),
        )
        for part, word in zip(own, text.split(), strict=False)
    ]


def sign(text, **options):
    return [line(own, row, **options) for row, own in enumerate(text.split("\n")) if own]


class Listener:
    def __init__(self):
        self.tracker, self.policy = Tracker(itertools.count(1)), Policy(forget_seconds=10)
        self.now, self.said, self.times = 0.0, [], []

    def decide(self):
        for block, _ in self.policy.decide(self.tracker.snapshots, self.now):
            self.said.append(block.text)
            self.times.append(self.now)

    def sees(self, lines, readings=5, bare=True, unchanged=False):
        lines, ground = sign(lines) if isinstance(lines, str) else lines, Ground(bare)
        for _ in range(readings):
            self.now += STEP
            same = self.tracker.places() if unchanged else ()
            self.tracker.update([sighted(own, ground) for own in lines], ground, self.now, (), same)
            self.decide()
        return self

    def looks_away(self, seconds=1):
        self.tracker.lose_place()
        self.sees("", round(seconds / STEP))
        self.tracker.lose_place()
        return self


CHANGES = [
    ("GATE LOCKED", "GATE UNLOCKED"),
    ("Give 20 mg", "Give 20 mcg"),
    ("Parking", "No Parking"),
    ("DONT CROSS", "CROSS"),
    ("Do not boil it", "Do boil it"),
    ("Bay C", "Bay G"),
    ("Low 4", "Low -4"),
    ("2 of 7", "7 of 2"),
    ("41", "47"),
    ("Stand 82", "Small tea $2.10"),
]


@pytest.mark.parametrize("away", [False, True])
@pytest.mark.parametrize("left", [None, 200])
@pytest.mark.parametrize("story", CHANGES)
def test_every_change_says_its_whole_line_and_so_does_the_change_back(story, left, away):
    listener, story = Listener(), [*story, story[0]]
    for text in story:
        listener.sees(sign(text, left=left), 16)
        if away:
            listener.looks_away()
    another_sign = away and story[0] == "Stand 82"  # so the first is still remembered
    assert listener.said == story[: 2 if another_sign else 3]


def test_only_the_line_that_changed_is_said_again():
    listener = (
        Listener().sees("Ferry to Oban\nLeaves 10:15", 16).sees("Ferry to Oban\nLeaves 10:45")
    )
    assert listener.said == ["Ferry to Oban\nLeaves 10:15", "Leaves 10:45"]


def test_a_line_that_two_signs_share_is_said_with_each():
    story = ["Stop A\nBuses to town", "Quay 7\nBuses to town"]
    assert Listener().sees(story[0]).looks_away().sees(story[1]).said == story


@pytest.mark.parametrize("seed", range(20))
def test_flicker_between_readings_of_one_sign_says_nothing(seed):
    rng, listener = random.Random(seed), Listener().sees("Pharmacy open to 18:00", 3)
    slips = ["Pharnacy", "PHARMACY.", "Phar macy", "Pharmacv~", "…"]
    for _ in range(15):
        misread = rng.choice(
            [f"{rng.choice(slips)} open to 18:00", "Pharmacy open to 13:00", "Pharmacy open", ""]
        )
        listener.sees(sign(misread, left=200), rng.randint(1, 2), bare=False)
        listener.sees(sign("Pharmacy open to 18:00", left=200), 1)
    assert listener.said == ["Pharmacy open to 18:00"]


@pytest.mark.parametrize("still", [False, True])
def test_an_unsure_sign_whose_pixels_stay_the_same_isnt_said_for_each_reading(still):
    listener = Listener()
    for text in ["Pharmacy open", "Pharnacy open"] * 4:
        listener.sees(sign(text, confidence=0.8), 1 if still else 16, unchanged=True)
        if still:
            listener.tracker.conclude()
            listener.decide()
    assert listener.said == ["Pharmacy open"]


def test_a_sure_word_that_most_readings_pass_over_leaves_a_mark():
    listener, whole = Listener(), line("Do not cross here")
    listener.sees([whole], 1).sees([[whole[0], *whole[2:]]], 4, bare=False)
    assert listener.said in (["Do not cross here"], ["Do … cross here"])


def test_readings_outvote_the_surest_one_word_by_word():
    listener = Listener()
    for text, confidence in [("Chemist upstairz", 0.6), ("Chenist upstairs", 0.8)]:
        listener.sees(sign(text, confidence=confidence), 1)
    assert listener.sees(sign("Chemist upstairs", confidence=0.65), 4).said == ["Chemist upstairs"]


def test_no_number_of_readings_makes_a_word_surer_than_the_surest():
    listener = Listener().sees(sign("Room 418", confidence=0.8), 30)
    (snapshot,) = listener.tracker.snapshots
    assert [(word.confidence, word.doubtful) for word in snapshot.words] == [
        (0.8, False),
        (0.8, True),
    ]


@pytest.mark.parametrize(("rest", "left"), [("50 mg a day", 210), ("… 50 mg a day", 193)])
def test_covered_print_is_no_change(rest, left):
    listener = Listener().sees(sign("250 mg a day", left=200))
    assert listener.sees(sign(rest, left=left), 30, bare=False).said == ["250 mg a day"]


def test_the_rest_of_a_number_beside_a_cut_doesnt_outvote_the_whole():
    listener, rest = Listener().sees(sign("6610 ml daily", left=200)), line("0 ml daily", left=230)
    sighting = Sighting(tuple(rest), (Gap(rest[0].box, "left"), None))
    for _ in range(20):
        listener.tracker.update([sighting], Ground(bare=False), listener.now)
        listener.decide()
    assert listener.said == ["6610 ml daily"]


def test_scraps_of_words_that_leave_the_frame_join_no_scrolling_line():
    listener, words = Listener(), line("Keep your own ticket safe", left=200)
    scrap = replace(words[1], text="r", box=part("r", words[2].box[0][0] - 8, 100).box)
    leaving = Sighting((scrap, *words[2:]), (Gap(scrap.box, "left"), None))
    last = Sighting((replace(words[-1], text="e.", box=part("e.", 400, 100).box),))
    listener.sees([words])
    for sighting in [leaving] * 10 + [last] * 3:
        listener.now += STEP
        listener.tracker.update([sighting], Ground(), listener.now)
        listener.decide()
    listener.tracker.conclude()
    listener.decide()
    assert listener.said == ["Keep your own ticket safe"]


def test_a_words_tail_joins_no_scrolling_line_where_its_cut_is_overlooked():
    listener, words = Listener(), line("Keep your own ticket safe", left=200)
    tail = replace(words[1], text="r", box=part("r", words[2].box[0][0] - 8, 100).box)
    cut = Gap(words[1].box, "left")
    listener.sees([words], readings=1)
    for sighting in [Sighting(tuple(words[1:]), (cut, None)), Sighting((tail, *words[2:]))]:
        listener.tracker.update([sighting], Ground(), listener.now)
    assert listener.tracker.snapshots[0].keys == ("keep", "your", "own", "ticket", "safe")


def test_a_gap_that_is_filled_says_the_line_again_whole():
    listener = Listener().sees("This is … a way out").sees("This is not a way out")
    assert listener.said == ["This is … a way out", "This is not a way out"]


def test_a_line_that_is_found_late_brings_its_sentence():
    listener = Listener().sees("\ndrink this water").sees("Do not\ndrink this water")
    assert listener.said[-1] == "Do not\ndrink this water"


def test_no_word_of_a_sign_that_has_gone_joins_the_next():
    listener = Listener().sees("Gate 69\nLast call", 1).sees("Large cup of tea", 12)
    assert listener.said == ["Large cup of tea"]


@pytest.mark.parametrize(("seconds", "times"), [(9, 1), (11, 2)])
def test_text_is_news_again_after_long_enough_out_of_view(seconds, times):
    assert Listener().sees("Lift").looks_away(seconds).sees("Lift").said == ["Lift"] * times


def test_single_pictures_are_each_said():
    listener, story = Listener(), [text for pair in CHANGES for text in pair]
    for text in story:
        listener.now += 2
        listener.sees(text, 1).tracker.conclude()
        listener.decide()
    assert listener.said == story


def test_a_countdown_is_said_every_ten_seconds_and_when_it_stops():
    listener = Listener()
    for number in range(45, 20, -1):
        listener.sees(f"Wait {number} s", 8)
    listener.sees("Wait 21 s", 20)
    assert (listener.said[0], listener.said[-1], len(listener.said)) == (
        "Wait 45 s",
        "Wait 21 s",
        4,
    )
    assert min(b - a for a, b in itertools.pairwise(listener.times[:-1])) >= 10


@pytest.mark.parametrize("speed", [17, 40, 95])
def test_a_scrolling_line_is_said_once_and_whole(speed):
    listener = Listener()
    for left in range(640, -800, -speed):
        shown = [w for w in line(PROSE, left=left) if w.box[0][0] >= 0 and w.box[1][0] <= 640]
        # What a recognizer makes of half a word at the edge.
        halves = [w for w in line(PROSE, left=left) if w not in shown and 0 < w.box[0][0] < 640]
        shown += [replace(word, text=word.text[0]) for word in halves]
        halves = [w for w in line(PROSE, left=left) if w.box[0][0] < 0 < w.box[1][0]]
        shown[:0] = [replace(word, text=word.text[-1]) for word in halves]
        listener.sees([shown] if shown else [], 1)
    assert listener.said == [PROSE]


@pytest.mark.parametrize("camera_moves", [True, False])
def test_lines_that_have_scrolled_away_are_said_in_order_with_the_rest(camera_moves):
    rows, listener = (
        [f"{word} line {n} of the notice" for n, word in enumerate(PROSE.split())],
        Listener(),
    )
    for top in [0] * 2 + list(range(0, 260, 20)) + [260] * 3:
        lines = [line(text, row - top / (1.4 * HEIGHT), 100) for row, text in enumerate(rows)]
        shown = [own for own in lines if -HEIGHT < own[0].box[0][1] < 400]
        ground, listener.now = Ground(), listener.now + STEP
        listener.tracker.update([sighted(own, ground) for own in shown], ground, listener.now)
        listener.tracker.move(
            Similarity(shift=-20j * camera_moves * (2 <= listener.now / STEP - 0.5 < 15))
        )
    listener.decide()
    assert listener.said == ["\n".join(rows)]
