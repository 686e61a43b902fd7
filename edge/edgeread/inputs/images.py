"""Files, bytes, Pillow images and arrays to upright 8-bit grey or RGB pixels."""

import io
import os
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from edgeread.core.arrays import Bytes
from edgeread.errors import InputError, TooLargeError, reason

MAX_PIXELS = 256_000_000
DECODED_PIXELS = 24_000_000  # larger files are reduced to at most this many; JPEGs while decoding
# Pillow knows more, but hands some to other programs, such as EPS to Ghostscript.
FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF", "JPEG2000", "TGA")
SUFFIXES = "avif bmp gif heic heif jfif jp2 jpeg jpg pbm pgm png pnm ppm tga tif tiff webp".split()
HEIF_BRANDS = (b"ftypheic", b"ftypheix", b"ftypheim", b"ftypheis", b"ftyphevc", b"ftypmif1")
ORIENTATION = 0x0112

ImageLike = str | os.PathLike[str] | bytes | bytearray | memoryview | Image.Image | NDArray[Any]


class Page(NamedTuple):
    pixels: Bytes
    width: int  # of the upright input, which the pixels may be a reduction of
    height: int
    number: int | None = None


class _OwnLimit:
    """Suspends Pillow's process-wide limit, too low for phones, while any thread decodes."""

    _lock, _users = threading.Lock(), 0
    _saved: int | None = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._saved, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                Image.MAX_IMAGE_PIXELS = self._saved


_own_limit = _OwnLimit()


def _check_size(width: int, height: int) -> None:
    if not width * height:
        raise InputError("the image has no pixels")
    if width * height > MAX_PIXELS:
        raise TooLargeError(
            f"{width}x{height} is over the limit of {MAX_PIXELS // 10**6} megapixels"
        )


def _eight_bit(values: NDArray[Any]) -> Bytes:
    """Deeper samples are scaled by the bits in use, and floats from 0 to 1 or 0 to 255."""
    if values.dtype == np.uint8:
        return values
    if values.dtype.kind not in "buif":
        raise InputError(f"an array of {values.dtype} is not an image")
    low, high = float(values.min()), float(values.max())
    if not -0.01 <= low <= high <= 65535:
        raise InputError(f"{values.dtype} samples from {low:g} to {high:g} are outside 0 to 65535")
    fractions = values.dtype.kind == "f" and high < 1.5
    white = 1 if fractions or high <= 1 else max(2 ** int(high).bit_length() - 1, 255)
    scaled = np.multiply(values, 255 / white, dtype=np.float32)
    return np.asarray(scaled.round(out=scaled).clip(0, 255, out=scaled), np.uint8)


def _flattened(image: Image.Image) -> Image.Image:
    """On white or black, whichever shows the visible parts better."""
    image = image.convert("RGBA")
    alpha = image.getchannel("A")
    shades = image.convert("L").histogram(alpha.point(lambda value: 255 * (value > 32)))
    light = np.dot(shades, np.arange(256)) > 128 * sum(shades)
    ground = Image.new("RGB", image.size, "black" if light else "white")
    ground.paste(image, mask=alpha)
    return ground


def from_array(array: NDArray[Any], bgr: bool = False) -> Bytes:
    if array.ndim not in (2, 3) or (array.ndim == 3 and not 1 <= array.shape[2] <= 4):
        raise InputError(f"an array of shape {array.shape} is not height x width x 1 to 4 channels")
    _check_size(array.shape[1], array.shape[0])
    array = np.atleast_3d(np.asarray(array))
    colours = 3 if array.shape[2] > 2 else 1
    pixels = _eight_bit(array[:, :, :colours])
    pixels = pixels[:, :, ::-1] if bgr else pixels
    if array.shape[2] > colours:
        alpha = _eight_bit(array[:, :, colours:])
        if alpha.min() != alpha.max():  # an even fourth channel is opaque, or padding
            return np.asarray(_flattened(Image.fromarray(np.dstack([pixels, alpha]))))
    return pixels


def _page(image: Image.Image, owned: bool) -> Page:
    width, height = image.size
    _check_size(width, height)
    factor = 1
    while width * height > DECODED_PIXELS * factor**2:
        factor *= 2
    if owned and factor > 1:
        image.draft(None, (max(width // factor, 1), max(height // factor, 1)))
    whole = image.size == (width, height)
    image.load()
    if whole:
        width, height = image.size  # loading a TIFF has already turned it upright
    orientation = image.getexif().get(ORIENTATION, 1)
    if orientation != 1:
        image = ImageOps.exif_transpose(image) or image
        width, height = (height, width) if orientation in (5, 6, 7, 8) else (width, height)
    if image.mode[0] in "IF":
        image = Image.fromarray(_eight_bit(np.asarray(image)))
    elif image.mode in ("RGBA", "LA", "PA", "RGBa") or "transparency" in image.info:
        image = _flattened(image)
    elif image.mode not in ("L", "RGB"):
        image = image.convert("L" if image.mode == "1" else "RGB")
    return Page(np.asarray(image.reduce(factor) if whole and factor > 1 else image), width, height)


def _open(file: IO[bytes]) -> Image.Image:
    start = file.read(16)
    if not start:
        raise InputError("the file is empty")
    if start[4:12] in HEIF_BRANDS:
        try:
            import pillow_heif
        except ImportError:
            raise InputError("HEIC needs the extra: pip install 'edgeread[heic]'") from None
        pillow_heif.register_heif_opener()
        return Image.open(file, formats=["HEIF", *_installed(["AVIF"])])
    with suppress(UnidentifiedImageError):  # the common formats need no further plugins loaded
        return Image.open(file, formats=FORMATS[:2])
    return Image.open(file, formats=_installed(list(FORMATS)))


def _installed(formats: list[str]) -> list[str]:
    Image.init()
    return [name for name in formats if name in Image.OPEN]


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    """Turns whatever a decoder raises into one line that names the input."""
    try:
        with _own_limit:
            yield
    except InputError as error:
        raise type(error)(f"{name}: {error}") from None
    except MemoryError as error:
        raise TooLargeError(f"{name}: too large for the memory available") from error
    except UnidentifiedImageError as error:
        raise InputError(f"{name}: not an image, or in a format that can't be read") from error
    except Exception as error:  # Pillow's parsers raise many kinds on damaged files
        damaged = "" if getattr(error, "errno", None) else "damaged image: "
        raise InputError(f"{name}: {damaged}{reason(error)}") from error


def pages(image: ImageLike, bgr: bool = False, name: str | None = None) -> Iterator[Page]:
    """Every page of a TIFF, and the first frame of anything else."""
    if isinstance(image, np.ndarray):
        yield Page(from_array(image, bgr), image.shape[1], image.shape[0])
    elif isinstance(image, Image.Image):
        with _decoding(name or "image"):
            page = _page(image, owned=False)
        yield page
    elif isinstance(image, bytes | bytearray | memoryview):
        yield from _file_pages(io.BytesIO(image), name or "image bytes")
    elif isinstance(image, str | os.PathLike):
        name = name or os.fspath(image)
        with _decoding(name):
            file = open(image, "rb")  # noqa: SIM115, PTH123 (closed below, outside the translation)
        with file:
            yield from _file_pages(file if file.seekable() else io.BytesIO(file.read()), name)
    else:
        raise InputError(f"a {type(image).__name__} is not a path, bytes, Pillow image or array")


def in_folder(folder: Path) -> list[Path]:
    """The images directly in a folder, known by their names, with frame 2 before frame 10."""

    def natural(path: Path) -> list[str | int]:
        return [
            int(part) if n % 2 else part for n, part in enumerate(re.split(r"(\d+)", path.name))
        ]

    with _decoding(str(folder)):
        paths = [
            p for p in folder.iterdir() if p.suffix[1:].lower() in SUFFIXES and p.name[0] != "."
        ]
        if not paths:
            raise InputError("the folder holds no images")
    return sorted(paths, key=natural)


def _file_pages(file: IO[bytes], name: str) -> Iterator[Page]:
    with _decoding(name):
        image = _open(file)
        count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
    for index in range(count):
        with _decoding(name):
            if index:
                image.seek(index)
            page = _page(image, owned=True)
        if count == 1:
            image.close()  # its memory is better spent on reading
        yield page._replace(number=index + 1 if count > 1 else None)
