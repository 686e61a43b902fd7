"""Coverage-guided fuzzing of every native function. sanitize.sh builds and runs it."""

import sys
from contextlib import suppress

import atheris
import numpy as np

from edgeread import _native

AWKWARD = np.array([0, 1, -1, 0.5, 3, 20, 64, -70, 1e-9, 1e9, -1e20, np.inf, np.nan], np.float32)
GREY = (77, 150, 29, 0)


class Draw:
    def __init__(self, data):
        self.source = atheris.FuzzedDataProvider(data)
        self.number = self.source.ConsumeIntInRange

    def bytes(self, *shape):
        """Short contents repeat, so that a large shape needs no long input."""
        seed = self.source.ConsumeBytes(min(int(np.prod(shape)), self.number(1, 300))) or b"\0"
        return np.resize(np.frombuffer(seed, np.uint8), shape)

    def image(self, *colours):
        pixels = self.bytes(self.number(0, 24), self.number(0, 140), *colours)
        steps = [self.source.PickValueInList([1, 1, -1, 2]) for _ in range(2)]
        pixels = pixels[:: steps[0], :: steps[1]]
        return pixels.swapaxes(0, 1) if self.source.ConsumeBool() else pixels

    def floats(self, *shape):
        raw = self.bytes(*shape)
        return np.where(
            raw < len(AWKWARD), AWKWARD[raw % len(AWKWARD)], raw / np.float32(self.number(1, 255))
        )

    def indices(self, count, limit):
        return self.bytes(count).astype(np.int64) % max(limit, 1) - (self.number(0, 20) == 7)


def regions(draw):
    image = draw.image()
    found = _native.find_regions(image, draw.number(0, 257), draw.number(0, 4), draw.number(0, 9))
    gated, features = _native.region_features(found, draw.number(0, 40), 14)
    _native.local_maxima(found, draw.floats(len(found)), 0.2, 0.1)
    some = found[gated[:60]]
    features = np.hstack([features[:60], _native.outline_features(image, some)])
    _native.nested_twins(some)
    left, right, _ = _native.letter_pairs(some, features, draw.floats(len(some)))
    first, second = (draw.indices(5, len(left)) for _ in range(2))
    with suppress(ValueError):
        _native.triplet_features(some, left, right, draw.floats(len(left)), first, second)
    other = draw.image() if draw.source.ConsumeBool() else image
    with suppress(ValueError):
        _native.outline_features(other, some)
    _native.chain_codes(other, some[:4], draw.floats(36, 5))


def pixels(draw):
    image = draw.image(draw.source.PickValueInList([1, 3]))
    out = np.empty((draw.number(1, 40), draw.number(1, 40)), np.uint8)
    _native.scale(image, GREY, out, draw.number(0, 2), draw.number(1, 3))
    _native.colour_stripes(image, (128, -128, 0, 32640), draw.number(1, 3), draw.number(0, 40))
    later, back = np.ascontiguousarray(draw.image()), draw.floats(6).tolist()
    _native.refine_motion(image, later, back, 1, draw.number(0, 3), draw.number(0, 3))
    _native.turn_plane(later, draw.floats(3, 2).astype(float), out)
    _native.changed_pixels(image, later, back, 1, 12, 0.5)
    _native.colour_covariances(image, draw.floats(2, 11), draw.number(0, 9))
    with suppress(ValueError):
        _native.normalise_contrast(later, np.empty((draw.number(0, 40), 35, 16), np.float32))
    with suppress(ValueError):
        _native.first_ink(draw.floats(draw.number(0, 4), 2, 9), draw.number(-1, 9), 0.3, 0.25)
    bands, widths = draw.floats(2, 11), draw.indices(2, 80)
    bands.view(np.int32)[:, -1] = draw.indices(2, 2)
    shape = draw.number(0, 8), widths, draw.number(0, 3)
    _native.cut_strips(image, later[:, :, None], 9, [GREY, (0, 0, 256, 0)], bands, *shape, True)


def geometry(draw):
    count = draw.number(0, 12)
    rows, (a, b) = draw.floats(count, 11), (draw.indices(count, count) for _ in range(2))
    _native.band_points(
        _native.pad_bands(rows, 1, 1), draw.floats(count, 2), draw.source.ConsumeBool()
    )
    _native.follow_pieces(_native.fit_bands(rows, a, 0.5), rows, a, 2)
    _native.in_line(rows, a, b, 1.5, 0.9, 0.3, 1)
    _native.dice_bands(rows, b)
    _native.measure_bands(_native.band_parts(rows, draw.floats(count, 4)))
    _native.map_pieces(draw.floats(count, 3, 6)[::2], 0.6, (2, 36), (0, 0), (1, 2), 0)
    _native.along_same_line(rows, a, b, 0.5, 2, 0.4, 1, draw.source.ConsumeBool())
    for function in (_native.survivors, _native.groups, _native.best_links):
        function(a, b, count)
    _native.best_path(draw.floats(count), draw.floats(count, count))
    _native.cluster_triplets(draw.floats(count, 4), draw.indices(3 * count, count), a, b, 0.2)
    _native.points_in_boxes(_native.band_boxes(rows, 1), draw.floats(draw.number(0, 30), 2))
    _native.text_runs(
        rows, np.arange(count) * 8, draw.indices(count, 10), draw.floats(96, 3), 0.3, 0.6, 0.5
    )


def text(draw):
    classes, known = draw.number(0, 9), draw.number(0, 5)
    words = draw.bytes(known, 6).astype(np.uint32) % 5
    word = draw.bytes(draw.number(0, 8)).astype(np.uint32) % 5
    _native.nearest_words(word, 30, words, _native.letter_sets(words), draw.number(-1, 9))
    with suppress(ValueError):
        weights = draw.floats(draw.number(4, 6), known), draw.floats(draw.number(0, 6), 2)
        _native.judge_words(draw.floats(classes, 3), [0.5], *weights)
    probabilities, prior = draw.floats(draw.number(0, 30), classes), np.zeros(32**3, np.float32)
    letters, hashes = (draw.bytes(n).astype(np.uint32) for n in (classes, known))
    _native.beam_search(
        probabilities, draw.bytes(classes), letters, prior, hashes, draw.floats(known)
    )
    path, table = draw.indices(len(probabilities), classes), draw.indices(4 * classes, classes)
    _, places, starts, _ = _native.spell_words(
        probabilities, path, table.reshape(-1, 4).astype(np.int32), hashes, draw.floats(known)
    )
    _native.word_extents(draw.floats(len(path), 4), places, starts, 0.125, 0.06)
    _native.word_extents(draw.floats(9, 4), draw.indices(5, 9), draw.indices(known, 6), 0.125, 0.06)


def one_input(data):
    draw = Draw(data)
    with suppress(ValueError), np.errstate(all="ignore"):  # a refusal is fine
        draw.source.PickValueInList([regions, pixels, geometry, text])(draw)


if __name__ == "__main__":
    atheris.Setup(sys.argv, one_input)
    atheris.Fuzz()
