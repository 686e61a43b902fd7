"""The other native loops, each against brute force or another library."""

import itertools
import math
from functools import cache

import numpy as np
import pytest
from PIL import Image

from edgeread import _native
from edgeread.core.bands import Bands
from edgeread.detection.grouping import neighbours
from edgeread.detection.letters import Letters, boxes_of, distinct
from edgeread.language.lexicon import Lexicon, distance
from edgeread.language.prior import prior_for
from edgeread.papers.neumann_matas.knn import chain_codes
from edgeread.recognition.ctc import Decoder
from edgeread.recognition.interface import Expectation
from edgeread.scene import PROJECTIONS, Scene, View, gradient, scaled


@pytest.fixture(params=range(6))
def rng(request):
    return np.random.default_rng(request.param)


def smooth_picture(rng, height, width):
    coarse = Image.fromarray(rng.integers(0, 256, (3, 4, 3), np.uint8))
    return np.asarray(coarse.resize((width, height), Image.Resampling.BICUBIC))


def test_scaling_agrees_with_pillow_for_any_strides(rng):
    pixels = smooth_picture(rng, 180, 240)
    for picture in (pixels, pixels[::-1, :, ::-1], pixels.swapaxes(0, 1), pixels[:, :, 1:2]):
        factor = rng.choice([1, 1.3, 2, 3, 5])
        height, width = (round(side / factor) for side in picture.shape[:2])
        grey = Image.fromarray(picture.squeeze().copy()).convert("L")
        expected = np.asarray(grey.resize((width, height), Image.Resampling.BILINEAR), int)
        assert np.abs(scaled(picture, "intensity", height, width) - expected).max() <= 3


def test_a_turned_plane_agrees_with_pillow(rng):
    grey, angle = smooth_picture(rng, 90, 120)[:, :, 0], rng.uniform(-180, 180)
    plane = Scene(grey).plane(View(angle=angle))
    back = np.column_stack([plane.axes.T, plane.origin]).ravel().tolist()
    expected = Image.fromarray(grey.copy()).transform(
        plane.pixels.shape[::-1],
        Image.Transform.AFFINE,
        back,
        Image.Resampling.BILINEAR,
        fillcolor=128,
    )
    assert (np.abs(plane.pixels - np.asarray(expected, int)) > 1).mean() < 0.003
    assert np.array_equal(Scene(grey).plane(View(angle=90)).pixels, np.rot90(grey))


def test_every_linear_channel_is_its_formula(rng):
    pixels = rng.choice([0, 1, 128, 255], (9, 9, 3)).astype(np.uint8)
    for name, (*weights, offset) in PROJECTIONS.items():
        expected = (pixels.astype(int) @ weights + offset) / 256
        assert np.abs(scaled(pixels, name, 9, 9) - expected).max() <= 0.5


def test_gradient_is_the_largest_step_to_a_neighbour(rng):
    grey = rng.integers(0, 256, (5, 6), np.uint8)
    edged = np.pad(grey.astype(int), 1, "edge")
    steps = [
        np.abs(edged[y : y + 5, x : x + 6] - grey) for y, x in ((0, 1), (2, 1), (1, 0), (1, 2))
    ]
    assert np.array_equal(gradient(grey), np.max(steps, 0))


def test_a_strip_shows_the_points_of_its_band(rng):
    """On a plane of grey levels, the value at any point is known."""
    ys, xs = np.indices((120, 120)) + 0.5
    scene, angle = Scene((xs + ys).round().astype(np.uint8)), rng.uniform(0, 2 * math.pi)
    reach, size = 35 * np.array([math.cos(angle), math.sin(angle)]), rng.choice([6, 40])
    band = Bands.of(60 - reach, 60 + reach, (size, size * 1.2), bend=3)
    strip = scene.cut(band, 8, np.array([48]), standard=False)[0]
    down, along = (np.indices(strip.shape).reshape(2, -1) + 0.5) / [[8], [48]]
    where = band.repeat(strip.size).points(along, down)
    assert np.abs(strip.ravel() - where.sum(1)).max() < 1.1
    np.testing.assert_allclose(band.repeat(strip.size).locate(where), [along, down], atol=1e-3)
    standard = scene.cut(band, 8, np.array([48]))[0]
    np.testing.assert_allclose(
        standard, (strip - strip.mean()) / np.sqrt(strip.var() + 9), atol=1e-2
    )


@pytest.mark.parametrize("angle", [0, 30, -45, 90])
def test_a_turned_plane_maps_back_to_the_scene(angle):
    pixels = np.zeros((600, 900), np.uint8)
    pixels[195:205, 595:605] = 255
    plane = Scene(pixels).plane(View(angle=angle))
    y, x = np.argwhere(plane.pixels > 200).mean(0) + 0.5
    np.testing.assert_allclose(plane.origin + np.array([x, y]) @ plane.axes, (600, 200), atol=1.5)


def test_fitting_recovers_a_band_from_its_pieces(rng):
    band = Bands.of((10, 50), (400, rng.uniform(0, 150)), 20, score=0.5, channel=1)
    fitted = band.diced(30)[rng.permutation(30)].fitted(np.zeros(30, np.int64), 0.25)
    np.testing.assert_allclose(fitted.corners, band.corners, atol=0.1)
    assert (fitted.score[0], fitted.channel[0]) == (0.5, 1)


def test_points_in_boxes(rng):
    points = rng.integers(0, rng.choice([1, 9, 900], 2), (60, 2)).astype(np.float32)
    boxes = np.sort(rng.integers(-5, 30, (40, 2, 2)), 1).reshape(-1, 4).astype(np.float32)
    inside = ((boxes[:, None, :2] <= points) & (points <= boxes[:, None, 2:])).all(2)
    found = np.stack(_native.points_in_boxes(boxes, points), 1)
    assert sorted(found.tolist()) == np.argwhere(inside).tolist()


def test_groups_links_and_suppression(rng):
    first, second = rng.integers(0, 30, (2, 25))
    joined = np.eye(30, dtype=int)
    joined[first, second] = joined[second, first] = 1
    labels = _native.groups(first, second, 30)
    assert np.array_equal(
        labels[:, None] == labels, np.linalg.matrix_power(joined.astype(float), 30) > 0
    )
    alive, taken = set(range(30)), []
    for a, b in zip(first, second, strict=True):
        alive -= {b} if a in alive else set()
        taken.append(
            not any(t and (a == x or b == y) for t, x, y in zip(taken, first, second, strict=False))
        )
    assert set(np.flatnonzero(_native.survivors(first, second, 30))) == alive
    assert _native.best_links(first, second, 30).tolist() == taken


def random_letters(rng, count):
    regions = np.zeros(count, _native.REGION)
    regions["left"], regions["top"] = rng.integers(0, (90, 20), (count, 2)).T
    regions["right"] = regions["left"] + rng.integers(2, 12, count)
    regions["bottom"], regions["light"] = (
        regions["top"] + rng.integers(6, 18, count),
        rng.random(count) < 0.2,
    )
    return Letters(regions, boxes_of(regions), np.ones((count, 17), "f4"), rng.random(count, "f4"))


def test_neighbours_are_the_five_nearest_to_the_right(rng):
    letters = random_letters(rng, 70)
    left, right, _ = neighbours(letters)
    boxes, heights, light = letters.boxes, letters.sizes[:, 1], letters.regions["light"]
    for a, box in enumerate(boxes):
        gap, step = boxes[:, 0] - box[2], letters.centres[:, 1] - letters.centres[a, 1]
        near = (gap >= -heights[a] / 2) & (gap <= 2.2 * heights[a]) & (np.abs(step) <= heights[a])
        like = (light == light[a]) & (
            np.minimum(heights, heights[a]) >= 0.42 * np.maximum(heights, heights[a])
        )
        allowed = near & like & (boxes[:, 0] > box[0]) & (boxes[:, 2] > box[2])
        apart = np.hypot(gap, step)
        assert allowed[right[left == a]].all()
        np.testing.assert_allclose(apart[right[left == a]], np.sort(apart[allowed])[:5])


def test_no_two_distinct_letters_share_a_box(rng):
    letters = random_letters(rng, 150)
    kept = distinct(letters)
    assert kept.scores[0] == letters.scores.max()
    assert len(kept.scores) < 150
    for (a, p), (b, q) in itertools.combinations(
        zip(kept.boxes, kept.regions["light"], strict=True), 2
    ):
        common = (np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2])).clip(0).prod()
        assert (
            p != q
            or common <= 0.55 * ((a[2:] - a[:2]).prod() + (b[2:] - b[:2]).prod() - common) + 1e-3
        )


def test_triplets_cluster_by_their_bottom_lines():
    """Two rows cross at a shared letter; a descender in the level one doesn't bend it."""
    level = [(10 * n, 0, 10 * n + 8, 10 + 3 * (n == 4)) for n in range(9)]
    boxes = np.array([*level, (10, 8, 18, 18), (20, 16, 28, 26)], np.float32)
    triplets = np.array([(0, 1, 2), (1, 2, 3), (3, 4, 5), (5, 6, 7), (6, 7, 8), (0, 9, 10)])
    first, second = np.array([(0, 1), (1, 2), (2, 3), (3, 4), (0, 5)]).T.copy()
    labels = _native.cluster_triplets(boxes, triplets.ravel(), first, second, 0.2)
    assert len(set(labels[:5])) == 1
    assert labels[5] != labels[0]


def test_chain_codes_follow_the_sides_of_a_shape():
    ys, xs = np.indices((90, 90)) - 45

    def directions(shape):
        image = shape.astype(np.uint8) * 255
        regions = _native.find_regions(image, 128)
        cells = chain_codes(image, regions[regions["area"] == shape.sum()][-1:]).reshape(8, 25) ** 2
        return cells.sum(1) / cells.sum()

    square, diamond = np.maximum(abs(xs), abs(ys)) < 30, abs(xs) + abs(ys) < 30
    np.testing.assert_allclose(directions(square), [0.25, 0] * 4, atol=0.02)
    np.testing.assert_allclose(directions(diamond), [0, 0.25] * 4, atol=0.04)


def test_best_path(rng):
    nodes, edges = rng.normal(size=7).astype("f4"), rng.normal(size=(7, 7)).astype("f4")
    edges[rng.random((7, 7)) < 0.3] = -np.inf

    def total(path):
        return nodes[list(path)].sum() + sum(edges[b, a] for a, b in itertools.pairwise(path))

    best = max((p for n in range(8) for p in itertools.combinations(range(7), n)), key=total)
    path, score = _native.best_path(nodes, edges)
    assert (tuple(path), score) == (best, pytest.approx(total(best), abs=1e-5))


def all_texts(probabilities, classes):
    totals = {}
    for path in itertools.product(range(len(classes)), repeat=len(probabilities)):
        text = "".join(classes[code] for code, _ in itertools.groupby(path))
        totals[text] = totals.get(text, 0) + math.prod(
            probabilities[range(len(path)), path].tolist()
        )
    return totals


def test_decoding_finds_the_likeliest_text_and_its_probability(rng):
    probabilities = rng.dirichlet([0.25] * 3, 6).astype(np.float32)
    totals = all_texts(probabilities, ["", "a", "b"])
    (word,) = Decoder("ab")(probabilities, Expectation(prior_for("none")))
    assert word.text == max(totals, key=totals.get)
    assert word.probability == pytest.approx(totals[word.text], rel=1e-4)


def decode(columns, language):
    """Each column is one character, or two of which the first is a little likelier."""
    alphabet = sorted(set("".join(columns)))
    probabilities = np.zeros((2 * len(columns), len(alphabet) + 1), np.float32)
    probabilities[1::2, 0] = 1
    for row, choices in zip(probabilities[::2], columns, strict=True):
        row[[alphabet.index(c) + 1 for c in choices]] = [1] if len(choices) == 1 else [0.55, 0.45]
    return " ".join(
        word.text for word in Decoder(alphabet)(probabilities, Expectation(prior_for(language)))
    )


def test_the_prior_settles_doubtful_letters_but_never_numbers():
    assert decode(["h", "co", *"use"], "none") == "hcuse"
    assert decode(["h", "co", *"use"], "any") == "house"
    assert decode(["h", "0o", *"use"], "any") == "h0use"
    assert decode([*"5h", "co", *"use"], "any") == "5hcuse"
    assert decode(["1", "O0", "0"], "any") == "1O0"
    assert decode([*"q", "z7", *"xq"], "any") == "qzxq"
    assert decode([*"stra", "ße", *"e"], "any") == "straße"


@pytest.mark.parametrize(
    ("language", "word"), [("en", "night"), ("es", "noche"), ("fr", "nuit"), ("de", "nacht")]
)
def test_each_language_knows_its_own_words_and_the_default_knows_all(language, word):
    assert prior_for(language).bonus(word) > 1
    assert prior_for("any").bonus(word.upper()) >= prior_for(language).bonus(word)
    assert prior_for(language).bonus(word + "qx") == 0


def test_edit_distances(rng):
    @cache
    def slow(a, b):
        if not a or not b:
            return len(a + b)
        return min(slow(a[1:], b) + 1, slow(a, b[1:]) + 1, slow(a[1:], b[1:]) + (a[0] != b[0]))

    words = ["".join(rng.choice(list("abcé"), rng.integers(1, 8))) for _ in range(60)]
    lexicon = Lexicon(words[10:])
    for word in words[:10]:
        assert distance(word, words[-1]) == slow(word, words[-1])
        least = min(slow(word, other) for other in lexicon.words)
        nearest = [other for other in lexicon.words if slow(word, other) == least <= 2]
        assert lexicon.nearest(word, 2) == (min(least, 2), nearest)
