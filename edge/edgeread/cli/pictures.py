"""Where `--draw` and `--explain` write, which is never over a file that edgeread didn't make."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PIL import Image

from edgeread.errors import InputError, reason

SOFTWARE, MAKER = 0x0131, "edgeread"  # the EXIF tag by which its own pictures are known


def _replaceable(path: Path) -> bool:
    if not path.is_file() or not path.stat().st_size:
        return True
    with suppress(Exception), Image.open(path) as old:  # Pillow's parsers raise many kinds
        return bool(old.getexif().get(SOFTWARE) == MAKER)
    return False


def save_picture(picture: Image.Image, path: Path) -> None:
    exif = Image.Exif()
    exif[SOFTWARE] = MAKER
    try:
        if not _replaceable(path):
            raise InputError(f"{path}: exists and isn't marked as edgeread's, so it was kept")
        path.parent.mkdir(parents=True, exist_ok=True)
        picture.save(path, compress_level=1, exif=exif)
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: can't be written: {reason(error)}") from None


def _identity(path: str | Path | int) -> tuple[int, int] | None:
    with suppress(OSError):
        status = os.stat(path)  # noqa: PTH116 (it may be a descriptor)
        return status.st_dev, status.st_ino
    return None


class Pictures:
    def __init__(self, sources: Sequence[str]) -> None:
        self._inputs = {_identity(0 if source == "-" else source) for source in sources} - {None}
        self._stems: dict[str, str] = {}
        taken: set[str] = set()
        for number, source in enumerate(sources, 1):
            stem = "stdin" if source == "-" else Path(source).stem
            while stem in taken:
                stem += f"-{number}"
            taken.add(self._stems.setdefault(source, stem))

    def stem(self, source: str, page: int | None) -> str:
        return self._stems[source] + (f".page{page}" if page else "")

    def drawing_path(self, target: Path, source: str, page: int | None) -> Path:
        """One input goes to the file named, and several to a folder of that name."""
        if len(self._stems) > 1 or target.is_dir() or not target.suffix:
            return target / f"{self.stem(source, page)}.boxes.png"
        return target.with_stem(f"{target.stem}.page{page}") if page else target

    def save(self, picture: Image.Image, path: Path) -> None:
        if _identity(path) in self._inputs:
            raise InputError(f"{path}: is an input, so it was not overwritten")
        save_picture(picture, path)
