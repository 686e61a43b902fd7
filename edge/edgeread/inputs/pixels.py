"""A decoded picture of any depth, transparency and size, as upright 8-bit grey or RGB pixels."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from edgeread.core.arrays import Bytes
from edgeread.errors import InputError, TooLargeError

MAX_PIXELS = 256_000_000
KEPT_BYTES = 72_000_000  # larger pictures are reduced: 24 megapixels of colour, or 72 of grey
STRIP_PIXELS = 1_000_000  # a picture is converted in strips, so that it is never copied whole
SAMPLE_PIXELS = 2_000_000  # enough to judge a picture's colours by
FAINT_TINT = 32  # of 255: chroma that stays this near its mean shows no print of its own
VISIBLE = 32  # the least alpha that counts
LOST = 80  # of 255: a shape whose outline is this near the ground's shade would be hard to see
VEIL = 0.45  # how far all shapes are moved from the ground's shade when some would be lost
Turn = Image.Transpose
TURNS = {  # by EXIF orientation
    2: Turn.FLIP_LEFT_RIGHT,
    3: Turn.ROTATE_180,
    4: Turn.FLIP_TOP_BOTTOM,
    5: Turn.TRANSPOSE,
    6: Turn.ROTATE_270,
    7: Turn.TRANSVERSE,
    8: Turn.ROTATE_90,
}
SIDEWAYS = (5, 6, 7, 8)  # the orientations whose rows become columns
LAST_ROW_FIRST = (3, 4, 6, 7)


def check_size(width: int, height: int) -> None:
    if not width * height:
        raise InputError("the image has no pixels")
    if width * height > MAX_PIXELS:
        raise TooLargeError(
            f"{width}x{height} is over the limit of {MAX_PIXELS // 10**6} megapixels"
        )


def _extremes(values: NDArray[Any]) -> tuple[float, float]:
    """The lowest and highest samples that three pixels in a diagonal row reach.

    That leaves out a sensor's hot and dead pixels, rows and columns, but no print.
    """
    lows = highs = values
    if min(values.shape[:2]) > 2:
        first, second, third = values[:-2, :-2], values[1:-1, 1:-1], values[2:, 2:]
        lows = np.fmax(np.fmax(first, second), third)
        highs = np.fmin(np.fmin(first, second), third)
    return float(np.fmin.reduce(lows, None)), float(np.fmax.reduce(highs, None))


def _white(strips: Iterator[NDArray[Any]], dtype: np.dtype[Any]) -> int:
    """Integers are scaled by the bits in use, and floats from 0 to 1 or 0 to 255."""
    if dtype.kind not in "buif":
        raise InputError(f"an array of {dtype} is not an image")
    lows, highs = zip(*map(_extremes, strips), strict=True)
    low, high = float(np.fmin.reduce(lows)), float(np.fmax.reduce(highs))
    if not (low >= -0.01 and high <= 65535):
        raise InputError(f"{dtype} samples from {low:g} to {high:g} are outside 0 to 65535")
    fractions = dtype.kind == "f" and high < 1.5
    return 1 if fractions or high <= 1 else max(2 ** int(high).bit_length() - 1, 255)


def _scaled(values: NDArray[Any], white: int) -> Bytes:
    scaled = np.multiply(values, 255 / white, dtype=np.float32).round()
    return np.asarray(np.fmin(np.fmax(scaled, 0, out=scaled), 255, out=scaled), np.uint8)


def _eight_bit(values: NDArray[Any]) -> Bytes:
    if values.dtype == np.uint8:
        return values
    return _scaled(values, _white(iter([values]), values.dtype))


def _sample(image: Image.Image) -> Image.Image:
    step = math.ceil(math.sqrt(image.width * image.height / SAMPLE_PIXELS))
    size = math.ceil(image.width / step), math.ceil(image.height / step)
    return image.resize(size, Image.Resampling.NEAREST)


def is_colourless(image: Image.Image) -> bool:
    """Whether grey shows all that its colours do, as for black print on tinted paper."""
    chroma = np.asarray(_sample(image).convert("RGB").convert("YCbCr"))[:, :, 1:]
    mean = chroma.mean((0, 1))
    spread = np.maximum(chroma.max((0, 1)) - mean, mean - chroma.min((0, 1)))
    return bool(spread.max() < FAINT_TINT)


class Backdrop(NamedTuple):
    """What a transparent picture is laid on, so that every shape in it shows."""

    shade: int
    veiled: bool  # whether its shapes have both light and dark outlines

    @classmethod
    def behind(cls, image: Image.Image) -> "Backdrop":
        shades, alpha = map(np.asarray, _sample(image).convert("RGBA").convert("LA").split())
        visible = alpha > VISIBLE
        shade = 0 if visible.any() and shades[visible].mean() > 128 else 255
        edges = visible[:, 1:] != visible[:, :-1]
        outline = np.where(visible[:, 1:], shades[:, 1:], shades[:, :-1])[edges]
        return cls(shade, bool((np.abs(outline.astype(int) - shade) < LOST).any()))

    def under(self, image: Image.Image) -> Image.Image:
        """Black and white letters both end on one side of the ground, so a line reads as one."""
        image = image.convert("RGBA")
        colours = image.convert("RGB")
        if self.veiled:
            colours = colours.point(lambda v: round(v + VEIL * (255 - self.shade - v)))
        ground = Image.new("RGB", image.size, (self.shade,) * 3)
        ground.paste(colours, mask=image.getchannel("A"))
        return ground


def from_array(array: NDArray[Any], bgr: bool = False) -> Bytes:
    if array.ndim not in (2, 3) or (array.ndim == 3 and not 1 <= array.shape[2] <= 4):
        raise InputError(f"an array of shape {array.shape} is not height x width x 1 to 4 channels")
    check_size(array.shape[1], array.shape[0])
    array = np.atleast_3d(np.asarray(array))
    colours = 3 if array.shape[2] > 2 else 1
    pixels = _eight_bit(array[:, :, :colours])
    pixels = pixels[:, :, ::-1] if bgr else pixels
    if array.shape[2] > colours:
        alpha = array[:, :, colours:]
        if alpha.min() != alpha.max():  # an even fourth channel is opaque, or padding
            return from_image(Image.fromarray(np.dstack([pixels, _eight_bit(alpha)])))
    return pixels


def _row_ranges(height: int, pixels_a_row: float) -> Iterator[tuple[int, int]]:
    step = max(int(STRIP_PIXELS / pixels_a_row), 8)
    return ((top, min(top + step, height)) for top in range(0, height, step))


class _Plain:
    """Rows of a picture in mode L or RGB."""

    def __init__(self, image: Image.Image) -> None:
        self._image, self._white, self._backdrop = image, 0, None
        if image.mode[0] in "IF":
            ranges = _row_ranges(image.height, image.width)
            strips = (np.asarray(self._crop(max(top - 2, 0), bottom)) for top, bottom in ranges)
            self._white = _white(strips, np.asarray(self._crop(0, 1)).dtype)
        elif image.has_transparency_data:
            self._backdrop = Backdrop.behind(image)
        too_large = 3 * image.width * image.height > KEPT_BYTES
        grey = self._white or image.mode in ("1", "L", "LA") or (too_large and is_colourless(image))
        self.mode = "L" if grey else "RGB"

    def _crop(self, top: int, bottom: int) -> Image.Image:
        image = self._image
        return image if bottom - top == image.height else image.crop((0, top, image.width, bottom))

    def rows(self, top: int, bottom: int) -> Image.Image:
        strip = self._crop(top, bottom)
        if self._white:
            return Image.fromarray(_scaled(np.asarray(strip), self._white))
        if self._backdrop:
            strip = self._backdrop.under(strip)
        if strip.mode not in ("1", "L", "RGB"):
            strip = strip.convert("RGB")
        return strip if strip.mode == self.mode else strip.convert(self.mode)

    def resized_rows(self, top: int, bottom: int, size: tuple[int, int]) -> Image.Image:
        """Those rows of the picture at another size."""
        width, height = self._image.size
        if size == (width, height):
            return self.rows(top, bottom)
        step = height / size[1]  # the filter reaches this far beyond the rows
        first, last = max(int((top - 1) * step), 0), min(math.ceil((bottom + 1) * step), height)
        box = 0, top * step - first, width, min(bottom * step, last) - first
        return self.rows(first, last).resize((size[0], bottom - top), Image.Resampling.HAMMING, box)


def from_image(image: Image.Image, orientation: int = 1) -> Bytes:
    """Reduced no more than it takes to fit in KEPT_BYTES."""
    plain = _Plain(image)
    colours = () if plain.mode == "L" else (3,)
    scale = min(math.sqrt(KEPT_BYTES / math.prod((*image.size, *colours))), 1)
    width, height = (max(int(side * scale), 1) for side in image.size)
    sideways = orientation in SIDEWAYS
    result = np.empty((width, height, *colours) if sideways else (height, width, *colours), "u1")
    for top, bottom in _row_ranges(height, image.width / scale):
        strip = plain.resized_rows(top, bottom, (width, height))
        if orientation in TURNS:
            strip = strip.transpose(TURNS[orientation])
        if orientation in LAST_ROW_FIRST:
            top, bottom = height - bottom, height - top
        result[np.s_[:, top:bottom] if sideways else np.s_[top:bottom]] = strip
    return result
