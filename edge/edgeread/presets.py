"""The named methods, each a choice of stages for the one pipeline.

The papers' own stages are imported only when asked for, which keeps the default's start quick.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from edgeread.core.models import Model
from edgeread.core.paths import MODELS
from edgeread.detection.grouping import Chains
from edgeread.detection.letters import Cascade
from edgeread.detection.levels import MapSearch
from edgeread.detection.merging import whole_lines
from edgeread.detection.verifier import Verifier
from edgeread.errors import SettingsError
from edgeread.pipeline import Preset
from edgeread.recognition.interface import Recognizer
from edgeread.recognition.line_recognizer import LineRecognizer
from edgeread.recognition.reviewing import Reframed, Review, Reviews
from edgeread.recognition.routing import Router
from edgeread.scene import View

ROTATED = (0, -15, 15, -30, 30, -45, 45)


def default() -> Preset:
    return Preset(
        views=[],
        letters=Cascade(least=0.35, accept=0.25),
        grouping=Chains(least_single=0.5),
        verifier=Verifier(least_line=0.8, least_lone=2, kind="seed-verifier"),
        recognizer=Router(),
        sources=[MapSearch()],
        merging=whole_lines,
    )


def thorough() -> Preset:
    """The default, but mapped both finer and coarser, and more lines are read again."""
    views: tuple[Review, ...] = (*Reviews().views, Reframed(along=0, across=0.15))
    reviews = Reviews(views, good=0.95, least_height=9, least_score=0.75, least_printed=0.8)
    recognizer = LineRecognizer(sure=0.95, sure_number=0.98, recut_height=5, reviews=reviews)
    finer = MapSearch(zoom=1.25, least_line=0.55, small=9, least_small=12, wanted=13)
    coarser = MapSearch(zoom=0.75, least_line=0.6, least_height=10, least_small=math.inf)
    return replace(default(), recognizer=Router(recognizer), sources=[finer, coarser])


def neumann_matas(
    channels: Sequence[str] = ("intensity", "gradient", "hue", "saturation"),
    angles: Sequence[float] = (0,),
    verified: bool = True,
) -> Preset:
    """`channels` may also hold "red", "green" and "blue"; `angles=ROTATED` is the rotated mode.

    Unless `verified` is off, the default's CNN judges the lines. The paper has no such step, and
    without it bricks and railings are read as letters.
    """
    from edgeread.papers.neumann_matas.lines import Clustering, across_channels

    views = [
        View(channel, zoom, angle, step=6)
        for angle in angles
        for channel in channels
        for zoom in ((1.8, 0.9, 0.45) if channel == "intensity" else (1.15, 0.57))
    ]
    verifier = Verifier(least_lone=2) if verified else across_channels
    knn = recognizer_from(MODELS / "knn.onnx")
    return Preset(views, Cascade(least=0.2, accept=0.25), Clustering(), verifier, knn)


def yang() -> Preset:
    from edgeread.papers.yang.regions import Mser, PairHeuristics
    from edgeread.papers.yang.windows import MajorityVote

    recognizer = recognizer_from(MODELS / "yang-characters.onnx")
    return Preset(
        [View(zoom=1.35, step=6), View(zoom=0.6, step=6)],
        Mser(),
        PairHeuristics(),
        MajorityVote(),
        recognizer,
    )


PRESETS: dict[str, Callable[[], Preset]] = {
    "default": default,
    "thorough": thorough,
    "neumann-matas": neumann_matas,
    "yang": yang,
}


def named(name: str) -> Preset:
    if name not in PRESETS:
        raise SettingsError(f"preset {name!r} is not one of {', '.join(PRESETS)}")
    return PRESETS[name]()


def recognizer_from(path: Path) -> Recognizer:
    """The recognition stage that a model's own metadata calls for. A folder holds one model."""
    from edgeread.papers.neumann_matas.sequence import SequenceRecognizer
    from edgeread.papers.yang.characters import CharacterRecognizer
    from edgeread.recognition import paddle

    model = Model(paddle.only(path, "*.onnx", "model") if path.is_dir() else path)
    stages: dict[str | None, Callable[[Model], Recognizer]] = {
        None: paddle.PaddleRecognizer,
        "knn": SequenceRecognizer,
        "yang-characters": CharacterRecognizer,
    }
    return stages.get(model.kind, LineRecognizer)(model)
