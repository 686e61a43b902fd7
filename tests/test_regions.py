"""The region engine against brute force, on small images full of ties and border contacts."""

from collections import Counter

import numpy as np
import pytest

from edgeread import _native
from edgeread.core.threads import ThreadPool

SIDES = ((0, 1), (1, 0), (0, -1), (-1, 0))
AROUND = (*SIDES, (1, 1), (1, -1), (-1, 1), (-1, -1))


def components(pixels, steps=SIDES):
    left, found = set(pixels), []
    while left:
        piece, frontier = set(), [left.pop()]
        while frontier:
            y, x = frontier.pop()
            piece.add((y, x))
            touching = {(y + dy, x + dx) for dy, dx in steps} & left
            left -= touching
            frontier += touching
        found.append(frozenset(piece))
    return found


def box_of(pixels):
    ys, xs = zip(*pixels, strict=True)
    return min(xs), min(ys), max(xs) + 1, max(ys) + 1


def holes_of(pixels):
    left, top, right, bottom = box_of(pixels)
    frame = {(y, x) for y in range(top - 1, bottom + 1) for x in range(left - 1, right + 1)}
    return [p for p in components(frame - pixels, AROUND) if (top - 1, left - 1) not in p]


def hull_area(pixels):
    """By gift wrapping, which shares nothing with the engine's monotone chains."""
    points = {(x + i, y + j) for y, x in pixels for i in (0, 1) for j in (0, 1)}
    start = here = min(points)
    twice = 0
    while True:
        best = max(points - {here})
        for p in points - {here}:
            u, v = np.subtract(best, here).tolist(), np.subtract(p, here).tolist()
            turn = u[0] * v[1] - u[1] * v[0]
            if turn < 0 or (turn == 0 and abs(v[0]) + abs(v[1]) > abs(u[0]) + abs(u[1])):
                best = p
        twice += here[0] * best[1] - here[1] * best[0]
        here = best
        if here == start:
            return abs(twice) / 2


def side_of(image, cut, light):
    return map(tuple, np.argwhere((image.astype(int) >= cut) == light).tolist())


def pixels_of(image, region):
    pieces = components(side_of(image, region["cut"], region["light"]))
    return next(piece for piece in pieces if (region["top"], region["seed"]) in piece)


def random_image(seed):
    rng = np.random.default_rng(seed)
    shape = [(1, 1), (1, 70), (9, 1), (3, 64), (3, 65), (2, 129), (9, 11), (12, 12)][seed % 8]
    shades = rng.choice([0, 1, 7, 8, 9, 100, 128, 247, 248, 254, 255], rng.integers(1, 6))
    return rng.choice(shades, shape).astype(np.uint8), int(rng.choice([1, 3, 8, 16, 100, 256]))


@pytest.mark.parametrize("seed", range(64))
def test_regions_and_their_descriptors(seed):
    image, step = random_image(seed)
    min_height, min_area = (1, 1) if seed % 3 else (2, 3)
    expected = Counter()
    for cut in range(0, 256 + step, step):
        for light in (0, 1):
            for piece in components(side_of(image, cut, light)):
                if len(piece) >= min_area and box_of(piece)[3] - box_of(piece)[1] >= min_height:
                    expected[light, piece] += step

    regions = _native.find_regions(image, step, min_height, min_area)
    found = [(int(region["light"]), pixels_of(image, region)) for region in regions]
    assert len(found) == len(expected)
    assert dict(zip(found, regions["levels"].tolist(), strict=True)) == expected
    outlines = _native.outline_features(image, regions)
    for index, (region, (light, pixels)) in enumerate(zip(regions, found, strict=True)):
        _, top, _, bottom = box = box_of(pixels)
        assert tuple(region[side] for side in ("left", "top", "right", "bottom")) == box
        assert region["area"] == len(pixels)
        open_sides = [(y + dy, x + dx) not in pixels for y, x in pixels for dy, dx in SIDES]
        assert region["perimeter"] == sum(open_sides)
        holes = holes_of(pixels)
        assert region["euler"] == 1 - len(holes)
        rows = [top + (bottom - top) * sixths // 6 for sixths in (1, 3, 5)]
        starts = Counter(y for y, x in pixels if (y, x - 1) not in pixels)
        assert region["crossings"].tolist() == [2 * starts[row] for row in rows]
        holders = [i for i, (side, other) in enumerate(found) if side == light and pixels < other]
        assert region["parent"] == min(holders, key=lambda i: len(found[i][1]), default=-1)
        assert region["parent"] == -1 or region["parent"] > index
        assert outlines[index, 0] == pytest.approx(sum(map(len, holes)) / len(pixels), abs=1e-5)
        assert outlines[index, 1] == pytest.approx(hull_area(pixels) / len(pixels))


@pytest.mark.parametrize(
    ("rows", "inflexions"),
    [
        (["###", "###"], 0),
        (["#..", "#..", "###"], 2),
        (["#.#", "#.#", "###"], 2),
        (["###", ".#.", ".#."], 4),
        (["#.#", "###", "#.#"], 4),
        ([".#.", "###", ".#."], 8),
    ],
)
def test_inflexions_count_changes_between_convex_and_concave(rows, inflexions):
    shape = np.array([[c == "#" for c in row] for row in rows])
    image = np.pad(np.kron(shape, np.full((10, 10), 200)), 2).astype(np.uint8)
    regions = _native.find_regions(image, 128)
    letter = regions[regions["area"] == shape.sum() * 100]
    features = dict(
        zip(_native.OUTLINE_FEATURES, _native.outline_features(image, letter)[0], strict=True)
    )
    assert features["inflexions"] == inflexions
    assert (features["sharpness"], features["ink"]) == (200, 55)


def same_object(regions, origin, up):
    """The regions up or down from the origin whose boxes stay within half as much again."""

    def size(i):
        return (regions["right"][i] - regions["left"][i] + 2) * (
            regions["bottom"][i] - regions["top"][i] + 2
        )

    index = origin
    while True:
        children = np.flatnonzero(regions["parent"] == index)
        heir = max(children, key=lambda i: regions["area"][i], default=-1)
        index = regions["parent"][index] if up else heir
        if index < 0 or not 1 / 1.5 <= size(index) / size(origin) <= 1.5:
            return
        yield index


@pytest.mark.parametrize("seed", range(8))
def test_local_maxima_and_stage_one_features(seed):
    rng = np.random.default_rng(seed)
    image = np.kron(rng.integers(0, 200, (4, 5)), np.ones((5, 5))) + rng.integers(0, 50, (20, 25))
    regions = _native.find_regions(image.astype(np.uint8), 8)
    scores = (rng.integers(0, 9, len(regions)) / 8).astype(np.float32)

    def is_peak(origin, up):
        for index in same_object(regions, origin, up):
            if scores[index] <= scores[origin] - 0.25:
                break
            if (scores[index], index) > (scores[origin], origin):
                return False
        return scores[origin] >= 0.5

    peaks = [i for i in range(len(regions)) if is_peak(i, True) and is_peak(i, False)]
    assert _native.local_maxima(regions, scores, 0.5, 0.25).tolist() == peaks

    expected = {}
    for index, r in enumerate(regions):
        width, height = r["right"] - r["left"], r["bottom"] - r["top"]
        above, below = (
            sum(regions["levels"][i] for i in same_object(regions, index, up)) for up in (1, 0)
        )
        if width <= 3 * height and above + below + r["levels"] >= 24:
            expected[index] = [
                *(width / height, r["area"] ** 0.5 / r["perimeter"], 1 - r["euler"]),
                *(np.median(r["crossings"]), r["area"] / width / height),
                *(2 * r["area"] / r["perimeter"] / height, height),
                *(r["crossings"].mean() * height / width, above + r["levels"], below),
                regions["area"][r["parent"]] / r["area"] if r["parent"] >= 0 else 100,
            ]
    indices, features = _native.region_features(regions, 24, 3)
    assert indices.tolist() == list(expected)
    np.testing.assert_allclose(features, list(expected.values()), rtol=1e-5)


def test_strides_make_no_difference_and_the_image_is_left_alone():
    whole = np.random.default_rng(0).integers(0, 256, (40, 150), np.uint8)
    before = whole.copy()
    for view in (whole[::2, ::-2], whole.T, whole[3:, 5:], np.broadcast_to(whole[0], (4, 150))):
        regions = _native.find_regions(view, 16)
        assert np.array_equal(regions, _native.find_regions(view.copy(), 16))
        outlines = _native.outline_features(view, regions)
        assert np.array_equal(outlines, _native.outline_features(view.copy(), regions))
    assert np.array_equal(whole, before)


@pytest.mark.parametrize("seed", range(5))
def test_cuts_may_be_labelled_in_any_order_and_on_any_threads(seed):
    rng = np.random.default_rng(seed)
    image = rng.integers(0, 256, (30, 40), np.uint8).repeat(3, 0).repeat(4, 1)
    expected = _native.find_regions(image, 7)
    for run in (lambda label, cuts: map(label, rng.permutation(cuts)), ThreadPool(4).map):
        assert np.array_equal(_native.find_regions(image, 7, run=run), expected)


def test_wrong_arguments_are_refused():
    image = np.random.default_rng(0).integers(0, 256, (9, 9), np.uint8)
    regions = _native.find_regions(image, 8)
    with pytest.raises(ValueError, match="step"):
        _native.find_regions(image, 0)
    with pytest.raises(ValueError, match="pixels"):
        _native.find_regions(image[:0], 8)
    with pytest.raises(ValueError, match="not one of this image"):
        _native.outline_features(image[:2, :2], regions)
    with pytest.raises(ValueError, match="whole result"):
        _native.region_features(regions[::-1].copy(), 0, 9)
