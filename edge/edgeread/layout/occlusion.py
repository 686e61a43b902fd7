"""Gaps where glare or a finger hides whole characters, and leaves the recognizer no trace of them.

Both show as a ground that changes right at the print, with none of the margin that a sign has.
"""

import numpy as np

from edgeread.core.arrays import Floats, Indices, Mask
from edgeread.core.bands import Bands
from edgeread.recognition.selection import AFTER, BEFORE, Beside, Words
from edgeread.results import GAP
from edgeread.scene import PROJECTIONS, Scene

# Where the pixels are probed: heights past a word's end, and shares of its height from the top.
GROUND = np.array([(past, down) for past in (-0.5, -1, -1.5) for down in (-0.15, 1.15)], "f4")
BEYOND = np.array([(past, down) for past in (0.2, 0.4, 0.6) for down in (0.3, 0.7)], "f4")
_PROBES = np.concatenate([GROUND, BEYOND])
_CHANNELS = np.array([PROJECTIONS[name][:3] for name in ("intensity", "red-green")], "f4").T / 256

WIDE_SPACE = 0.9  # heights: a narrower space has no room for the probes, nor for a hidden word
WIDEST = 8  # heights of glare across which two pieces still count as one line
BRIGHTER = 10  # grey levels by which glare outshines the ground
SKIN = (9, 45)  # in half of red less green: every skin lies between, and paper and red paint don't
FINGER = 0.5  # heights: the length that is given to the gap under one


def _open_ends(words: Words) -> tuple[Indices, Indices]:
    """The words that have a wide space or nothing after them, and those that have it before."""
    bands = words.bands
    spaces = np.hypot(*(bands.start[1:] - bands.end[:-1]).T)
    wide = (words.lines[1:] != words.lines[:-1]) | (spaces > WIDE_SPACE * bands.height[1:])
    return np.flatnonzero(np.append(wide, True)), np.flatnonzero(np.append(True, wide))


def _probe(scene: Scene, ends: Bands) -> tuple[Mask, Mask]:
    """Whether there is glare just past each band's end, and whether there is skin."""
    past, down = np.tile(_PROBES, (len(ends), 1)).T
    probes = ends.repeat(len(_PROBES))
    xs, ys = probes.points(1 + past / probes.aspect, down).astype(np.int64).T
    pixels = scene.pixels[ys.clip(0, scene.height - 1), xs.clip(0, scene.width - 1)]
    values = np.broadcast_to(pixels, (len(pixels), 3)) @ _CHANNELS
    ground, beyond = np.sort(values.reshape(len(ends), 2, len(GROUND), 2), 2).swapaxes(0, 1)
    (level, tint), (least_level, least_tint) = ground[:, len(GROUND) // 2].T, beyond[:, 1].T
    skin = (least_tint > SKIN[0] + tint.clip(0)) & (beyond[:, -1, 1] < SKIN[1])
    return least_level > level + BRIGHTER, skin


def _bridges(words: Words, before: Indices, after: Indices) -> tuple[Indices, Bands]:
    """The words of `before` that one of `after` goes on from, and the space between them."""
    left, right = words.bands[before], words.bands[after]
    a, b = left.near(right.start, reach=WIDEST)
    along, down = left[a].locate(right.start[b])
    ahead = (along - 1) * left.aspect[a]
    like = np.abs(np.log(left.height[a] / right.height[b])) < np.log(2)
    facing = np.flatnonzero((ahead > 0) & (ahead < WIDEST) & (np.abs(down - 0.5) < 0.6) & like)
    facing = facing[ahead[facing].argsort(kind="stable")]
    nearest = facing[np.unique(a[facing], return_index=True)[1]]
    a, b = a[nearest], b[nearest]
    return before[a], Bands.of(left.end[a], right.start[b], left.height[a, None])


def _just_past(bands: Bands) -> Bands:
    height: Floats = bands.height[:, None]
    return Bands.of(bands.end, bands.end + FINGER * height * bands.direction, height)


def with_hidden_print(scene: Scene, words: Words) -> Words:
    """The words, with a gap at each finger and at each patch of glare between two of them."""
    if not words.texts:
        return words
    last, first = _open_ends(words)
    glare, skin = _probe(scene, Bands.joined([words.bands[last], words.bands[first].turned()]))
    glare, skin = glare.reshape(2, -1), skin.reshape(2, -1)
    if not skin.any() and not glare.any(1).all():
        return words
    bridged, bridges = _bridges(words, last[glare[0]], first[glare[1]])
    ended, begun = last[skin[0]], first[skin[1]]
    gaps = [
        (bridged, AFTER, bridges),
        (ended, AFTER, _just_past(words.bands[ended])),
        (begun, BEFORE, _just_past(words.bands[begun].turned()).turned()),
    ]
    return words.with_beside([Beside(n, side, [GAP] * len(n), bands) for n, side, bands in gaps])
