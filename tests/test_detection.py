"""From pixels to whole lines: the text map, its tiles, curves, and merging."""

import math
import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from edgeread import Reader, _native, presets
from edgeread.core.bands import Bands
from edgeread.core.threads import ThreadPool
from edgeread.detection import text_map, tiles
from edgeread.detection.curves import curves_through
from edgeread.detection.doubt import search_seeds
from edgeread.detection.levels import MapSearch
from edgeread.detection.merging import one_each
from edgeread.detection.triage import Triage
from edgeread.pipeline import Trace
from edgeread.scene import CHANNELS, Scene
from export.detector.text_map import examples
from scenes import page, system_font

WORDS = (
    "a I to of 0 in take one more not with food each day keep cool dry from heat and light".split()
)


def face(size, name="DejaVuSans.ttf"):
    return ImageFont.truetype(system_font(name), size)


def lines_in(reader, image):
    scene = Scene(np.asarray(image))
    return reader.pipeline.merge(scene, reader.pipeline.detect(scene))


def along_curve(points, height, score=0.9):
    return Bands.of(points[:-1], points[1:], height, score=score)


def level(left, right, y, height=20, score=0.9):
    return Bands.of((left, y), (right, y), height, score=score)


def furthest(line, points):
    """How far the points lie from the line's middle, in heights."""
    return np.abs(line.repeat(len(points)).locate(points)[1] - 0.5).max()


@pytest.mark.parametrize("shape", [(1, 1), (5, 43), (37, 64), (64, 9)])
def test_contrast_is_normalised_by_the_interpolated_statistics_of_blocks(shape):
    plane = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    plane[:, shape[1] // 2 :] //= 8
    blocks = [-(-side // 8) for side in shape]
    powers = np.zeros((*blocks, 2))
    for y, x in np.ndindex(*blocks):
        block = plane[8 * y : 8 * y + 8, 8 * x : 8 * x + 8].astype(float)
        powers[y, x] = block.mean(), (block**2).mean()
    levels = np.zeros_like(powers)
    for y, x in np.ndindex(*blocks):
        mean, square = powers[max(y - 1, 0) : y + 2, max(x - 1, 0) : x + 2].mean((0, 1))
        levels[y, x] = mean, (square - mean**2 + 9) ** -0.5
    for axis, side in enumerate(shape):
        places, known = (np.arange(side) + 0.5) / 8 - 0.5, np.arange(blocks[axis])
        levels = np.apply_along_axis(lambda v, p=places, k=known: np.interp(p, k, v), axis, levels)
    cells = text_map.normalised(plane)[0]
    found = np.block([[cell.reshape(4, 4) for cell in row] for row in cells])
    expected = np.zeros_like(found)
    expected[: shape[0], : shape[1]] = (plane - levels[..., 0]) * levels[..., 1]
    np.testing.assert_allclose(found, expected, atol=2e-3)


@pytest.mark.parametrize("side", [1, -1])
def test_a_deep_bend_is_a_circle_that_padding_carries_on(side):
    band = Bands.of((-80, 60 * side), (80, 60 * side), 20, bend=40 * side)  # of radius 100
    along = np.linspace(0, 1, 9, dtype=np.float32)
    for line in (band, band.padded(along=1.5, across=0)):
        for down in (0, 0.5, 1):
            points = line.repeat(9).points(along, down)
            np.testing.assert_allclose(np.hypot(*points.T), 100 + side * 20 * (down - 0.5), 1e-4)
            np.testing.assert_allclose(line.repeat(9).locate(points), [along, [down] * 9], 0, 1e-3)
    assert band.aspect[0] == pytest.approx(100 * 2 * math.asin(0.8) / 20, rel=0.01)
    assert band.padded(along=1.5, across=0).aspect[0] == pytest.approx(band.aspect[0] + 3, rel=0.02)


def test_a_turned_wave_covers_the_same_ground():
    band = level(0, 300, 50)
    band.bend[:], band.wave[:] = 9, 5
    along = np.linspace(0, 1, 7, dtype=np.float32)
    there, back = band.repeat(7).points(along, 0.2), band.turned().repeat(7).points(1 - along, 0.8)
    np.testing.assert_allclose(there, back, atol=1e-3)


@pytest.mark.parametrize("seed", range(6))
def test_a_line_follows_a_curling_page_or_an_arch(seed):
    rng, x = np.random.default_rng(seed), np.linspace(0, 1, 120)
    curl = np.stack([900 * x, rng.uniform(-100, 100) * x**3], 1)
    angles = (x - 0.5) * rng.uniform(1, 2.4)
    arch = 150 * np.stack([np.sin(angles), np.cos(angles)], 1)
    turn = rng.uniform(0, 7)
    for flat in (curl, arch):
        points = flat @ [[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]]
        pieces = along_curve(points, 22)
        backward = rng.random(len(pieces)) < 0.5  # the map doesn't say which way a line runs
        pieces[backward] = pieces[backward].turned()
        assert furthest(curves_through(pieces, np.zeros(len(pieces), np.int64)), points) < 0.06


@pytest.mark.parametrize("seed", range(8))
def test_pieces_and_repeats_of_curved_rows_become_one_line_a_row(seed):
    rng, rows, found = np.random.default_rng(seed), [], []
    depth, x = rng.uniform(-60, 60), np.linspace(0, 1, 101)
    for row in range(4):
        rows.append(points := np.stack([800 * x, 26 * row + depth * x**3], 1))
        cuts = [0, *sorted(rng.choice(range(10, 91, 10), 3, replace=False)), 100]
        spans = [(a + (a > 0), b) for a, b in pairwise(cuts)]  # a space apart
        for start, stop in [*spans, sorted(rng.choice(range(0, 101, 10), 2, replace=False))]:
            pieces = along_curve(points[start : stop + 1], rng.uniform(18, 22), rng.uniform(0.7, 1))
            found.append(curves_through(pieces, np.zeros(len(pieces), np.int64)))
    lines = one_each(Bands.joined(found))
    assert len(lines) == 4
    for line, points in zip(lines[lines.centre[:, 1].argsort()], rows, strict=True):
        assert furthest(line, points) < 0.1
        np.testing.assert_allclose(line.ends, points[[0, -1]], atol=8)


def test_merging_takes_in_a_short_word_and_stops_at_a_gutter():
    lines = one_each(Bands.joined([level(0, 200, 50), level(210, 216, 50), level(246, 400, 50)]))
    assert sorted(lines.ends[:, 0].round()) == [0, 216, 246, 400]


def test_of_lines_that_lie_across_each_other_the_better_is_kept():
    rows = Bands.joined([level(0, 300, y) for y in (20, 50, 80)])
    paragraph, slanted = level(0, 300, 50, 90, 0.6), Bands.of((0, 10), (90, 90), 20, score=0.7)
    assert one_each(Bands.joined([paragraph, slanted, rows])).height.tolist() == [20] * 3
    letters, pattern = level(0, 300, 50, 90, 0.9), level(30, 70, 30, 8, 0.92)
    assert one_each(Bands.joined([letters, pattern])).height.tolist() == [90]


@pytest.mark.parametrize("height", [16, 30, 44])
def test_sure_small_print_survives_the_band_of_a_heading(height):
    heading, small = level(0, 300, 50, 90, 0.98), level(20, 200, 80, height, 0.85)
    assert sorted(one_each(Bands.joined([heading, small])).height) == [height, 90]


@pytest.mark.parametrize("height", [100, 300, 900])
def test_a_paragraph_that_passes_for_one_letter_keeps_its_lines(height):
    letter, line = level(0, height, 0, height, 0.97), level(10, 95, 0, 20, 0.93)
    assert 20 in one_each(Bands.joined([letter, line])).height


def test_a_weak_large_line_does_not_swallow_a_sure_small_one():
    lines = one_each(Bands.joined([level(0, 900, 100, 200, 0.55), level(100, 160, 60, 12)]))
    assert 12 in lines.height.tolist()


@pytest.mark.parametrize("shape", [(317, 563), (701, 250)])
def test_threads_make_the_same_map(shape):
    plane = np.random.default_rng(1).integers(0, 256, shape, np.uint8)
    model = MapSearch().model
    alone = text_map.cells_of(model, plane)
    assert alone.shape[:2] == tuple(-(-side // _native.MAP_CELL) for side in shape)
    for threads in (2, 3):
        np.testing.assert_array_equal(text_map.cells_of(model, plane, ThreadPool(threads)), alone)


def test_tiles_are_small_and_cover_each_point_once():
    rng = np.random.default_rng(2)
    starts = rng.uniform(0, 3000, (40, 2))
    lines = Bands.of(starts, starts + rng.uniform(20, 400, (40, 2)), 10)
    boxes = np.array(tiles.round_points(lines.diced(9).centre, 0.7))
    points = lines.diced(9).centre[:, None] * 0.7
    assert (((points >= boxes[:, :2]) & (points < boxes[:, 2:])).all(2).sum(1) == 1).all()
    assert (boxes[:, 2:] - boxes[:, :2]).max() <= 400


def test_lines_that_cross_tiles_are_found_once_from_end_to_end(reader):
    rng, font = random.Random(0), face(15)
    texts = [" ".join(rng.choices(WORDS, k=38)) for _ in range(30)]
    image = page(
        [(40, 30 + 22 * n, text) for n, text in enumerate(texts)], (1600, 900), 15, font=font.path
    )
    lines = lines_in(reader, image)
    assert len(lines) == len(texts)
    ends = lines[lines.centre[:, 1].argsort()].ends[:, 0].reshape(-1, 2)
    np.testing.assert_allclose(ends, [(40, 40 + font.getlength(text)) for text in texts], atol=12)


def test_print_too_small_for_the_overview_is_found_all_over_a_large_page(reader):
    places = [(x, y + 20 * row) for x in (90, 3300) for y in (60, 2800) for row in range(3)]
    items = [(x, y, "keep away from heat and light") for x, y in places]
    lines = lines_in(reader, page(items, (3600, 3000), 13, mode="L"))
    assert len(lines) == len(places)
    assert sorted((lines.start[:, 0] > 1000).tolist()) == [False] * 6 + [True] * 6


def test_a_picture_without_text_is_not_searched_for_regions(reader):
    trace = Trace()
    reader.pipeline.find(
        Scene(np.asarray(Image.linear_gradient("L").resize((900, 700)))), trace=trace
    )
    assert not trace.searches
    assert not len(trace.lines)


@pytest.mark.parametrize("angle", [0, 35, 90])
def test_regions_are_searched_round_a_poor_seed_at_its_angle(angle):
    image = page([(200, 275, "HARBOUR")], (600, 600), 44).rotate(-angle, 2, fillcolor="white")
    along = np.array([math.cos(math.radians(angle)), math.sin(math.radians(angle))])
    seed = Bands.of(300 - 50 * along, 300 + 50 * along, 42)
    preset = presets.default()
    chains = search_seeds(
        Scene(np.asarray(image)), seed, preset.letters, preset.grouping
    ).candidates
    longest = chains[int(chains.length.argmax())]
    assert longest.length[0] > 170
    assert longest.height[0] == pytest.approx(31, abs=4)
    assert longest.direction[0] @ along > 0.99


def test_a_line_is_cut_in_the_channel_that_shows_it(reader):
    image = page([(60, 250, "Way out")], height=44, ink=(235, 40, 40), ground=(30, 144, 40))
    ImageDraw.Draw(image).text((60, 80), "Platform", "black", ImageFont.load_default(44))
    lines = lines_in(reader, image)
    upper, lower = (CHANNELS[n] for n in lines[lines.centre[:, 1].argsort()].channel)
    assert upper == "intensity"
    assert lower in ("red", "red-green")


def test_a_weak_lone_seed_is_read_only_in_the_row_of_a_label():
    label, value, astray = (
        level(*at, 20, s)
        for *at, s in [(0, 150, 50, 0.9), (400, 412, 52, 0.7), (400, 412, 120, 0.7)]
    )
    assert Triage().trusted(Bands.joined([label, value, astray])).centre[:, 1].tolist() == [50, 52]


def test_lone_digits_in_a_table_are_lines(reader):
    rows = [("Bread", "1"), ("Apples", "7"), ("Green tea", "0"), ("Rice", "4"), ("Soap", "1")]
    items = [
        (x, 40 + 40 * n, t)
        for n, row in enumerate(rows)
        for x, t in zip((40, 420), row, strict=True)
    ]
    lines = lines_in(reader, page(items, height=24))
    digits = lines.centre[lines.centre[:, 0] > 300]
    np.testing.assert_allclose(np.sort(digits[:, 1]), 55 + 40 * np.arange(5), atol=5)


@pytest.mark.parametrize("size", [14, 30, 90])
def test_print_that_touches_the_border_is_read(reader, size):
    font = face(size)
    left, top, right, bottom = font.getbbox("Ticket office")
    image = Image.new("L", (right - left, bottom - top), "white")
    ImageDraw.Draw(image).text((-left, -top), "Ticket office", "black", font)
    assert reader.read(image).text == "Ticket office"


def test_letter_spaced_capitals_are_one_line(reader):
    items = [(60 + 58 * n, 150, letter) for n, letter in enumerate("MUSEUM")]
    assert len(lines_in(reader, page(items, height=36))) == 1


@pytest.mark.parametrize("word", ["HOTEL", "CAFE", "PARKING"])
def test_stacked_letters_are_read_downwards(reader, word):
    image = Image.new("RGB", (500, 600), "#203050")
    for row, letter in enumerate(word):
        ImageDraw.Draw(image).text(
            (250, 90 + 58 * row), letter, "white", face(60, "DejaVuSans-Bold.ttf"), "mm"
        )
    assert reader.read(image).text == word


@pytest.mark.parametrize("side", [1, -1])
def test_a_word_on_an_arch_is_read(reader, side):
    image, word = Image.new("L", (700, 700), "white"), "RESTAURANT"
    for place, letter in enumerate(word):
        layer = Image.new("L", image.size)
        ImageDraw.Draw(layer).text((350, 350 - 200 * side), letter, 255, face(48), "mm")
        image.paste(0, mask=layer.rotate(side * (4.5 - place) * 11, Image.Resampling.BILINEAR))
    assert reader.read(image).text == word


def test_a_preset_without_sources_finds_lines_by_regions_alone(photo):
    regions = replace(presets.default(), sources=[], views=presets.yang().views)
    assert "Library" in Reader(regions).read(photo).text


def test_the_maps_targets_point_at_the_middle_of_the_drawn_line():
    pixels = np.zeros((200, 300), np.uint8)
    pixels[99:101, 60:240] = 255  # the middle of a line that is 20 high
    quad = np.array([[(60, 90), (240, 90), (240, 110), (60, 110)]], np.float32)
    example = examples.example_of(pixels, examples.segments_of(quad, examples.Kind.DRAWN))
    batch = examples.batch_of(random.Random(0), [example] * 40)
    crop, row, column = batch.text.nonzero()
    x, y = ((np.stack([column, row]) + 0.5) * 4 + batch.geometry[crop, row, column, 3:].T).astype(
        int
    )
    inside = (np.minimum(x, y) >= 0) & (np.maximum(x, y) < 128)
    assert inside.sum() > 500
    planes = batch.inputs.reshape(-1, 32, 32, 4, 4).swapaxes(2, 3).reshape(-1, 128, 128)
    assert np.mean(np.abs(planes[crop[inside], y[inside], x[inside]]) > 1) > 0.9


@pytest.mark.parametrize(("score", "levels"), [(0.65, 1), (0.9, 4)])
def test_only_convincing_small_print_leads_on_to_ever_finer_levels(score, levels):
    scales = []

    class Endless(MapSearch):
        """Finds print that is too small on every level, as in a halftone."""

        def _tiled(self, _scene, scale, *_):
            scales.append(scale)
            return level(0, 1500 / scale, 300, 6 / scale, score).diced(375)

    search, scene = Endless(), Scene(np.zeros((10, 10), np.uint8))
    search._refined(scene, search._tiled(scene, 0.15), 0.15)
    assert len(set(scales[1:])) == levels
