"""The display recognizer: the line recognizer's network, taught only numbers on instruments.

It reads a loosely cut strip, and passes over units, icons and the edges of the display's window,
which a recognizer of all print must take for characters.
"""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from edgeread.core.arrays import Bytes, Floats, Indices
from edgeread.core.bands import Bands
from edgeread.core.models import Model
from edgeread.recognition.displays import display_recognizer
from edgeread.recognition.line_recognizer import ROWS, STRIDE
from edgeread.scene import Scene

STEP = 2 * STRIDE  # a strip's width is a multiple of this
NOISE = 2.0  # grey levels, below which contrast isn't amplified further
CONTRAST_RANGE = 0.4, 2.5  # times a strip's usual: unlit segments stay faint, and a frame clips
SPACE = 2.4  # digit heights from middle to middle, beyond which another number starts
SIGN_SPACE = 4.0  # a display's minus may stand in its first place, far from the digits
FULL_HEIGHT = 0.8  # of the usual: lower digits are small decimals, which don't show the line
SMALL_HEIGHT = 0.8  # of the usual: lower decimals have too few pixels in the number's strip


class Sighting(NamedTuple):
    """A number as one strip shows it."""

    text: str
    probabilities: Floats  # of each character
    line: Bands  # through its digits, in the scene
    small: Bands  # through its decimals, if they are much lower than the rest


def evened(strip: Floats) -> Bytes:
    """With the same ground and contrast from end to end, however dim or shaded it is."""
    core = np.pad(strip[ROWS // 4 : -ROWS // 4 : 2], ((0, 0), (ROWS // 2, ROWS // 2)), "reflect")
    windows = sliding_window_view(core.T, ROWS, 0)[:: ROWS // 4]
    shades = np.sort(windows.reshape(len(windows), -1), 1)
    tenth = shades.shape[1] // 10
    low, ground, high = shades[:, [tenth, 5 * tenth, -tenth]].T
    spread = np.maximum(np.minimum(ground - low, high - ground) * 2, (high - low) / 2)
    usual = np.sort(spread)[len(spread) // 2]
    spread = np.maximum(spread.clip(*np.multiply(CONTRAST_RANGE, usual)), NOISE)
    places, columns = np.arange(len(ground)) * (ROWS // 4), np.arange(strip.shape[1])
    deviations = (strip - np.interp(columns, places, ground)) / np.interp(
        columns, places, 2 * spread
    )
    return np.asarray(128 + 127 * np.tanh(deviations), np.uint8)


def _longest_run(text: str, places: Floats, height: float) -> slice:
    """Of characters that stand close enough to be one number."""
    limits = [SIGN_SPACE if character == "-" else SPACE for character in text[:-1]]
    breaks = (np.flatnonzero(np.diff(places) > np.multiply(limits, height)) + 1).tolist()
    runs = map(slice, [0, *breaks], [*breaks, len(text)])
    return max(runs, key=lambda run: sum(map(str.isdecimal, text[run])))


def _line_through(view: Bands, places: Floats, edges: Floats, ends: tuple[float, float]) -> Bands:
    """`places` and `ends` are shares of the view's length, and `edges` the network's there."""
    tops, bottoms = edges[:, 2], edges[:, 3]
    heights, middles = bottoms - tops, (tops + bottoms) / 2
    full = heights >= FULL_HEIGHT * np.median(heights)
    slope, offset = 0.0, middles.mean()
    if full.sum() > 2:
        slope, offset = np.polyfit(places[full], middles[full], 1)
    along = np.array(ends, np.float32)
    start, end = view.repeat(2).points(along, offset + slope * along)
    return Bands.of(start, end, max(float(np.median(heights) * view.height[0]), 1))


def _small_decimals(view: Bands, text: str, columns: Indices, edges: Floats, end: float) -> Bands:
    whole, _, decimals = text.partition(".")
    if not whole or not decimals.isdecimal():
        return Bands.empty()
    heights = edges[:, 3] - edges[:, 2]
    usual, last = np.median(heights[columns[: len(whole)]]), heights[columns[-1] :][:3].min()
    if last > SMALL_HEIGHT * usual:
        return Bands.empty()
    start, foot = (columns[len(whole)] + 1) / len(edges), edges[columns[len(whole) - 1], 3]
    return view.parts(np.array([[start, foot - max(last, usual / 2), end, foot]], np.float32))


class DisplayRecognizer:
    def __init__(self, model: Model | None = None) -> None:
        self._model = model or display_recognizer().model
        self._classes = ["", *self._model.metadata["edgeread.alphabet"]]

    def _run(self, scene: Scene, view: Bands, stretch: float, even: bool) -> tuple[Floats, Floats]:
        widths = np.array([view.strip_width(stretch * ROWS, STEP, ROWS)])
        if even:
            scene = Scene(evened(scene.cut(view, ROWS, widths, standard=False)[0]))
            view = Bands.of((0, ROWS / 2), (scene.width, ROWS / 2), ROWS)
        probabilities, edges, _ = self._model.run(scene.cut(view, ROWS, widths)[0][None, None])
        return probabilities[0], edges[0]

    def __call__(self, scene: Scene, view: Bands, stretch: float, even: bool) -> Sighting | None:
        """The longest number in a view, if there is any digit."""
        probabilities, edges = self._run(scene, view, stretch, even)
        best = probabilities.argmax(1)
        starts = np.flatnonzero(np.diff(best, prepend=-1))
        peaks = np.maximum.reduceat(probabilities.max(1), starts)[best[starts] > 0]
        columns = starts[best[starts] > 0]
        text = "".join(self._classes[code] for code in best[columns].tolist())
        if not any(map(str.isdecimal, text)):
            return None
        column_width = float(view.length[0]) / len(best)
        height = float(np.median(edges[columns, 3] - edges[columns, 2]) * view.height[0])
        run = _longest_run(text, columns * column_width, height)
        text, columns, per_height = text[run], columns[run], ROWS / STRIDE
        digits = columns[[character.isdecimal() for character in text]]
        first = columns[0] + 0.5 - max(edges[columns[0], 0], 0.1) * per_height
        last = columns[-1] + 0.5 + max(edges[columns[-1], 1], 0.1) * per_height
        ends = first / len(best), last / len(best)
        line = _line_through(view, (digits + 0.5) / len(best), edges[digits], ends)
        return Sighting(
            text, peaks[run], line, _small_decimals(view, text, columns, edges, ends[1])
        )
