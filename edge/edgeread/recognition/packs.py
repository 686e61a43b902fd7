"""Packs: PaddleOCR's published recognizers for further scripts, and where they are kept.

Nothing here uses the network. `edgeread scripts add` does the downloading.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from edgeread.language import scripts

# RapidOCR's conversions to ONNX. Its default_models.yaml lists these files and their hashes.
HUB = "https://www.modelscope.cn/models/RapidAI/RapidOCR/resolve/v3.10.0/onnx"
FOLDER = "edgeread/scripts"


class Pack(NamedTuple):
    name: str
    script: str  # as the second recognizer names it
    title: str
    file: str  # on the hub
    sha256: str
    sample: str  # what its built-in picture says
    stretch: float = 1.0  # of its strips: square characters survive a squeeze, which saves time

    @property
    def own_path(self) -> Path:
        """Where this user's copy belongs."""
        return Path(_folders()[0], f"{self.name}.onnx")

    @property
    def path(self) -> Path | None:
        """The copy that is used, if it is installed: the user's own before the whole system's."""
        places = (f"{folder}/{self.name}.onnx" for folder in _folders())
        return next(map(Path, filter(os.path.isfile, places)), None)


def _folders() -> list[str]:
    """By the XDG Base Directory Specification, in which a relative path counts as none."""
    own = os.environ.get("XDG_DATA_HOME", "")
    shared = os.environ.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    first = own if own.startswith("/") else os.path.expanduser("~/.local/share")  # noqa: PTH111 (it never raises)
    return [
        f"{name}/{FOLDER}" for name in (first, *(n for n in shared.split(":") if n.startswith("/")))
    ]


PACKS = {
    pack.name: pack
    for pack in (
        Pack(
            "chinese",
            scripts.HAN,
            "Chinese or Japanese",
            "PP-OCRv6/rec/PP-OCRv6_rec_small.onnx",
            "6f327246b50388f3c176ae304bd95767ea6dc0c9ae92153ef8cbe210b3c14884",
            "地铁出口在前方ありがとう",
            stretch=0.7,
        ),
        Pack(
            "korean",
            scripts.HANGUL,
            "Korean (Hangul)",
            "PP-OCRv5/rec/korean_PP-OCRv5_rec_mobile.onnx",
            "cd6e2ea50f6943ca7271eb8c56a877a5a90720b7047fe9c41a2e541a25773c9b",
            "지하철 출구는 오른쪽",
        ),
        Pack(
            "arabic",
            scripts.ARABIC,
            "Arabic",
            "PP-OCRv5/rec/arabic_PP-OCRv5_rec_mobile.onnx",
            "c1192e632d0baa9146ae5b756a0e635e3dc63c1733737ebfd1629e87144e9295",
            "محطة القطار رقم 25",
        ),
        Pack(
            "devanagari",
            scripts.DEVANAGARI,
            "Devanagari",
            "PP-OCRv5/rec/devanagari_PP-OCRv5_rec_mobile.onnx",
            "d6f0a906580e3fa6b324a318718f1f31f268b6ea8ef985f91c2012a37f52c91e",
            "भारत सरकार का नया भवन",
        ),
        Pack(
            "thai",
            scripts.THAI,
            "Thai",
            "PP-OCRv5/rec/th_PP-OCRv5_rec_mobile.onnx",
            "de541dd83161c241ff426f7ecfd602a0ba77d686cf3ab9a6c255ea82fd08006e",
            "ทางออกสถานีรถไฟ",
        ),
    )
}
FOR_SCRIPT = {pack.script: pack for pack in PACKS.values()}


def installed() -> list[Pack]:
    """As they are now, so that a running program takes up a new one."""
    if not any(map(os.path.isdir, _folders())):
        return []
    return [pack for pack in PACKS.values() if pack.path]


def advice(missing: Sequence[str]) -> str:
    """What to tell the user of writing that wasn't read. It never quotes the picture."""
    hints = [
        f"{pack.title} writing; to read it, run: edgeread scripts add {pack.name}"
        for pack in map(FOR_SCRIPT.__getitem__, missing)
    ]
    return "; also ".join(hints) or "unknown script"
