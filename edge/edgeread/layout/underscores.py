"""Underscores, which many fonts draw below the strip that the recognizer sees, and which it
takes an underlined space for.
"""

import re

import numpy as np

from edgeread.core.arrays import Mask
from edgeread.core.bands import Bands
from edgeread.recognition.selection import Words
from edgeread.scene import Scene

ROWS, COLUMNS = 16, 4  # of the patches that are compared
DEPTHS = (0.7, 1.65)  # the patches' top and bottom, as shares of the height of the word before
WIDTHS = (0.25, 1.4)  # of a space that may hold one, in heights; a form's blank is wider
INK = 0.22  # of the word's contrast; the bar must reach twice this
THICKEST = 3  # rows
RULED = 0.95  # of a word's length, from which the ink along its foot is a rule
HOOKED, UNHOOKED = "jy", 0.6  # letters whose tails reach back under a space; the share left of it
CLEAR = 4  # rows at the bottom that must be blank, or the bar is the top of the next line


def _patches(before: Bands, space: Bands) -> Bands:
    """The feet of the word before each space, of the space, and of what follows it."""
    step = before.direction * before.height[:, None]
    starts = space.start - step, space.start, space.end
    ends = space.start, space.end, space.end + step
    bands = Bands.of(np.vstack(starts), np.vstack(ends), np.tile(before.height, 3)[:, None])
    bands.channel[:] = np.tile(before.channel, 3)
    return bands.parts(np.tile(np.array([0, DEPTHS[0], 1, DEPTHS[1]], "f4"), (len(bands), 1)))


def _underscored(scene: Scene, before: Bands, space: Bands) -> Mask:
    """Whether a thin bar spans each space, and doesn't run on under the words as a rule would."""
    patches = _patches(before, space)
    grey = scene.cut(patches, ROWS, np.full(len(patches), COLUMNS), standard=False)[0]
    grey = grey.reshape(ROWS, 3, len(space), COLUMNS).transpose(1, 2, 0, 3)
    ground = np.sort(grey[1].reshape(len(space), -1))[:, ROWS * COLUMNS // 2, None, None]
    departure = np.abs(grey - ground)
    faint = INK * departure.max((0, 2, 3))[:, None, None]
    left, middle, right = departure > faint
    inner = middle[:, :, 1:-1]  # the bar stops short of a typewriter's letters
    bar = inner.all(2) & (middle.sum(2) > COLUMNS / 2) & (departure[1].max(2) > 2 * faint[:, 0])
    free = left.sum(2) + right.sum(2) < COLUMNS - 1  # a descender may cross the row
    clear = ~(left | middle | right)[:, -CLEAR:].any((1, 2))
    return np.asarray((bar & free)[:, 1:].any(1) & (inner.any(2).sum(1) <= THICKEST) & clear)


def _underlined(scene: Scene, word: Bands) -> bool:
    """Whether a rule runs under nearly all of a word."""
    feet = word.parts(np.array([[0, DEPTHS[0], 1, DEPTHS[1]]], "f4"))
    grey = scene.cut(feet, ROWS, np.array([4 * ROWS]), standard=False)[0]
    departure = np.abs(grey - np.median(grey))
    ink = departure > 2 * INK * departure.max()
    return bool((ink[2:] | ink[1:-1] | ink[:-2]).mean(1).max() > RULED)


def _without_underlining(scene: Scene, words: Words) -> Words:
    """Underlined words that were read as one, apart again."""
    linked = (n for n, text in enumerate(words.texts) if "_" in text.strip("_"))
    ruled = [n for n in linked if _underlined(scene, words.bands[n])]
    if not ruled:
        return words
    owners, texts, extents = [], [], []
    for n, text in enumerate(words.texts):
        for piece in re.finditer("[^_]+" if n in ruled else ".+", text):
            owners.append(n)
            texts.append(piece[0])
            extents.append((piece.start() / len(text), 0, piece.end() / len(text), 1))
    return Words(texts, words.bands[owners].parts(np.array(extents, "f4")), words.lines[owners])


def with_underscores(scene: Scene, words: Words) -> Words:
    """The words, with those that an underscore links made one."""
    words = _without_underlining(scene, words)
    bands, named = (
        words.bands,
        np.array([text.strip("_")[:1].isalnum() for text in words.texts], bool),
    )
    widths = np.hypot(*(bands.start[1:] - bands.end[:-1]).T) / bands.height[:-1]
    fitting = (widths > WIDTHS[0]) & (widths < WIDTHS[1]) & named[1:] & named[:-1]
    firsts = np.flatnonzero(fitting & (words.lines[1:] == words.lines[:-1]))
    if not len(firsts):
        return words
    before = bands[firsts]
    shares = [UNHOOKED if words.texts[n + 1][0] in HOOKED else 1 for n in firsts.tolist()]
    lengths = widths[firsts] * before.height * shares
    space = Bands.of(before.end, before.end + before.direction * lengths[:, None], 1)
    return words.with_joined(firsts[_underscored(scene, before, space)], "_")
