"""Cut training strips for the recognizer with the detector itself, from labelled photos."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from edgeread import presets
from edgeread.core.arrays import Bytes
from edgeread.core.bands import Bands
from edgeread.detection.verifier import Verifier
from edgeread.language.prior import prior_for
from edgeread.pipeline import Pipeline
from edgeread.recognition import line_recognizer
from edgeread.recognition.interface import Expectation
from export.detector.samples import Sample, Samples
from export.synth.poses import WIDTHS
from export.training.options import training_parser

# Along a view, in its lengths, and across it, in its heights:
PAST_THE_END = 0.02  # a word may stick out this far and still be whole
OTHER_LINE = 0.25  # a word whose nearer side is further from the middle is on another line
FARTHEST_SIDE = 0.68  # a word whose further side is beyond this is clipped
LEAST_SIZE = 0.45  # a smaller word is lost in the strip
LEAST_HEIGHT = 9  # pixels
SURE, SPARE_CHARACTERS = 0.7, 2  # more sure characters than the label has mean that it lacks a word


def label_of(sample: Sample, view: Bands) -> str | None:
    """The words that a view shows whole. None if it also shows part of one, or unreadable text."""
    views, shown = view.repeat(len(sample.words)), []
    (start, start_down), (end, end_down) = (
        views.locate(point) for point in (sample.words.start, sample.words.end)
    )
    size, off = (
        sample.words.height / views.height,
        np.abs(start_down + end_down - 1) / 2,
    )
    for index in np.argsort(start):
        if end[index] < 0 or start[index] > 1 or off[index] > OTHER_LINE + size[index] / 2:
            continue
        within = start[index] > -PAST_THE_END and end[index] < 1 + PAST_THE_END
        whole = within and off[index] + size[index] / 2 < FARTHEST_SIDE
        if not (whole and sample.readable[index] and size[index] > LEAST_SIZE):
            return None
        shown.append(sample.texts[index])
    return " ".join(shown)


def strips_of(sample: Sample, pipeline: Pipeline) -> Iterator[tuple[str, Bytes]]:
    scene = sample.scene
    inside = np.abs(sample.words.corners / (scene.width, scene.height) - 0.5) < 0.5
    sample = sample._replace(readable=sample.readable & inside.all((1, 2)))
    for view, tokens, *_ in pipeline.recognize(scene, pipeline.find(scene).lines)[1]:
        text = label_of(sample, view)
        sure = sum(len(token.text) for token in tokens if token.confidence > SURE)
        if text is None or sure > len(text) + SPARE_CHARACTERS or view.height[0] < LEAST_HEIGHT:
            continue  # labels miss some text, which must not be taught as none
        if not text and not tokens:
            continue
        width = view.strip_width(line_recognizer.ROWS, least=16)
        if width < WIDTHS[-1]:
            strip = scene.cut(view, line_recognizer.ROWS, np.array([width]), standard=False)[0]
            yield text, strip.astype(np.uint8)


def main() -> None:
    parser = training_parser(__doc__, models=False)
    parser.add_argument("--output", type=Path, default=Path("build/mined.npz"))
    parser.add_argument("--scenes", type=int, default=3000)
    options = parser.parse_args()
    lenient = replace(presets.default(), verifier=Verifier(0.2, 0.3, 0.3))
    pipeline = Pipeline(lenient, Expectation(prior_for("none")))
    samples = Samples(options.assets, options.train).draw(options.seed, options.scenes, 0, "mining")
    texts, strips = zip(
        *(s for x in samples if x.complete for s in strips_of(x, pipeline)), strict=True
    )
    widths = [strip.shape[1] for strip in strips]
    np.savez(options.output, texts=texts, widths=widths, pixels=np.concatenate(strips, 1))
    print(f"{options.output}: {len(texts)} strips, {texts.count('')} of them empty")


if __name__ == "__main__":
    main()
