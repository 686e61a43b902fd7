"""Files, bytes, Pillow images and arrays as pages of upright 8-bit grey or RGB pixels."""

import io
import os
import re
import threading
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image, UnidentifiedImageError, features

from edgeread.core.arrays import Bytes
from edgeread.errors import InputError, TooLargeError, reason
from edgeread.inputs import pdf
from edgeread.inputs.pixels import (
    KEPT_BYTES,
    SIDEWAYS,
    check_size,
    from_array,
    from_image,
    is_colourless,
)

DECODED_BYTES = 2 * KEPT_BYTES  # a JPEG is halved while it is decoded until it fits in these
HEADER_BYTES = 1024  # within which a file must show its format
# Pillow knows more, but hands some to other programs, such as EPS to Ghostscript.
FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF", "JPEG2000", "TGA")
ANIMATED = ("AVIF", "GIF", "HEIF", "PNG", "WEBP")  # a JPEG's further pictures are only previews
SUFFIXES = (
    "apng avif bmp gif heic heif hif jfif jp2 jpeg jpg pbm pdf pgm png pnm ppm tga tif tiff webp"
).split()
HEIF_BRANDS = (b"ftypheic", b"ftypheix", b"ftypheim", b"ftypheis", b"ftyphevc", b"ftypmif1")
ORIENTATION = 0x0112

ImageLike = str | os.PathLike[str] | bytes | bytearray | memoryview | Image.Image | NDArray[Any]


class Page(NamedTuple):
    pixels: Bytes
    width: int  # of the upright input, which the pixels may be a reduction of
    height: int
    number: int | None = None  # from 1, in a file of several
    animated: bool = False  # whether those are frames of one picture, not a document's pages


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


def _page(image: Image.Image, full_size: tuple[int, int]) -> Page:
    """`full_size` is larger than the image's own if the decoder has reduced it."""
    check_size(*full_size)
    whole = image.size == full_size
    image.load()
    width, height = image.size if whole else full_size  # loading a TIFF turns it upright
    orientation = image.getexif().get(ORIENTATION, 1)
    if orientation in SIDEWAYS:
        width, height = height, width
    return Page(from_image(image, orientation), width, height)


def _draft(image: Image.Image, file: IO[bytes]) -> None:
    """Have a large JPEG decoded smaller, or, if that loses nothing, only in grey."""
    width, height = image.size
    check_size(width, height)
    grey = image.mode == "L"
    if image.mode == "RGB" and 3 * width * height > KEPT_BYTES:
        glance = Image.open(file, formats=["JPEG"])
        glance.draft(None, (1, 1))
        grey = is_colourless(glance)
    factor = 1
    while width * height * (1 if grey else 4) > DECODED_BYTES * factor**2:
        factor *= 2
    image.draft("L" if grey else None, (max(width // factor, 1), max(height // factor, 1)))


def _open(file: IO[bytes], header: bytes) -> Image.Image:
    brands = header[8 : int.from_bytes(header[:4])] if header[4:8] == b"ftyp" else b""
    if b"avif" in brands or b"avis" in brands:
        if not _installed(["AVIF"]) or not features.check("avif"):
            raise InputError("AVIF needs a newer Pillow: pip install 'Pillow>=11.3'")
    elif header[4:12] in HEIF_BRANDS:
        try:
            import pillow_heif
        except ImportError:
            raise InputError("HEIC needs the extra: pip install 'edgeread[heic]'") from None
        pillow_heif.register_heif_opener()
        return Image.open(file, formats=["HEIF"])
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


def pages(
    image: ImageLike, bgr: bool = False, name: str | None = None
) -> Generator[Page, None, None]:
    """Every page or frame of a file, and the one picture of anything else."""
    if isinstance(image, np.ndarray):
        yield Page(from_array(image, bgr), image.shape[1], image.shape[0])
    elif isinstance(image, Image.Image):
        with _decoding(name or "image"):
            page = _page(image, image.size)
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
    """The images and PDFs directly in a folder, by their names, with frame 2 before frame 10."""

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


def _pdf_pages(file: IO[bytes], name: str) -> Iterator[Page]:
    with _decoding(name):
        document = pdf.Document(file)
    with closing(document):
        for index in range(document.count):
            number = index + 1 if document.count > 1 else None
            with _decoding(f"{name}, page {number}" if number else name):
                image, width, height = document.picture(index)
                with closing(image):
                    page = Page(from_image(image), width, height, number)
            yield page


def _image_pages(file: IO[bytes], header: bytes, name: str) -> Iterator[Page]:
    with _decoding(name):
        image = _open(file, header)
        size, animated = image.size, image.format in ANIMATED
        if image.format in ("JPEG", "MPO"):
            _draft(image, file)
        count = getattr(image, "n_frames", 1) if animated or image.format == "TIFF" else 1
        main = image.tell()  # a HEIC's main picture need not be its first
    for number, index in enumerate([main, *(n for n in range(count) if n != main)], 1):
        with _decoding(name):
            if number > 1:
                image.seek(index)
                size = image.size
            page = _page(image, size)
        if count == 1:
            image.close()  # its memory is better spent on reading
        yield page._replace(number=number, animated=animated) if count > 1 else page


def _file_pages(file: IO[bytes], name: str) -> Iterator[Page]:
    with _decoding(name):
        header = file.read(HEADER_BYTES)
        file.seek(0)
        if not header:
            raise InputError("the file is empty")
    if header.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%PDF-"):
        return _pdf_pages(file, name)
    return _image_pages(file, header, name)
