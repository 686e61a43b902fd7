"""Which regions are letters, and which letters share a line, according to a sample's labels."""

import cv2
import numpy as np

from edgeread.core.arrays import Bytes, Floats, Indices, Mask, Records
from edgeread.detection.letters import boxes_of
from export.detector.samples import Sample

NOT_TEXT, UNKNOWN = -1, -2


def _light_print(sample: Sample) -> Mask:
    """Whether each word is lighter than the ground just round it."""
    rows = 24
    views, widths = sample.words.padded(along=0, across=0.17), np.full(len(sample.words), 48)
    strips = sample.scene.cut(views, rows, widths)[0].reshape(rows, -1, 48)
    return np.asarray(strips[7:-7].mean((0, 2)) > np.median(strips[(1, 2, -3, -2), :], (0, 2)))


def _matches_ink(pixels: Bytes, ink: Floats, region: np.void) -> bool:
    window = np.s_[region["top"] : region["bottom"], region["left"] : region["right"]]
    side = ((pixels[window] >= region["cut"]) == region["light"]).astype(np.uint8)
    cv2.floodFill(side, None, (int(region["seed"] - region["left"]), 0), 2)
    own, coverage = side == 2, ink[window] * (1 if region["light"] else -1)
    core = coverage > 0.6 * coverage.max()
    return bool((coverage[own] > 0.08).mean() > 0.7 and core.any() and own[core].mean() > 0.6)


def owners(sample: Sample, regions: Records) -> Indices:
    """For each region, the word of which it is one or more whole letters, NOT_TEXT or UNKNOWN."""
    result = np.full(len(regions), NOT_TEXT if sample.complete else UNKNOWN)
    if not len(sample.words) or not len(regions):
        return result
    boxes = boxes_of(regions)
    centres, sizes = (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]
    word, region = sample.words.near(centres, reach=0.6)
    words, size = sample.words[word], sizes[region]
    along, down = words.locate(centres[region])
    slope = np.abs(words.direction[:, 1])
    share = (size[:, 1] - slope * (size[:, 0] - size[:, 1]).clip(0)) / words.height
    steep = (size[:, 0] * slope + size[:, 1] * (1 - slope)) / (1.1 * words.height)
    share = np.where(slope > 0.4, steep, share)
    inside = (np.abs(along - 0.5) < 0.5) & (np.abs(down - 0.5) < 0.5) & (share < 1.8)
    fits = inside & (share > 0.42) & (np.abs(down - 0.5) + share / 2 < 0.68) & sample.readable[word]
    if sample.ink is None:
        alike = regions["light"][region] == _light_print(sample)[word]
        result[region[inside & (alike | ~sample.readable[word])]] = UNKNOWN
        fits &= alike & (share > 0.5)
    else:
        pixels = sample.scene.overview
        fits[fits] = [_matches_ink(pixels, sample.ink, regions[index]) for index in region[fits]]
    result[region[fits]] = word[fits]
    return result


def same_line(sample: Sample, first: Indices, second: Indices) -> Mask:
    """Whether letters with these owners lie in one word, or in words of one line."""
    both = (first >= 0) & (second >= 0)
    a, b = sample.words[first[both]], sample.words[second[both]]
    level = np.abs(a.locate(b.start)[1] - 0.5) < 0.4
    both[both] = level & (np.abs(np.log(a.height / b.height)) < 0.7)
    return both
