"""Score a preset on the meaning scenes: does each sentence, row or sign arrive whole?"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2

from edgeread import Reader, Watcher
from export.measure import meaning
from export.measure.meaning import Token, Verdict
from export.measure.trials.cases import GROUPS, Case, Kind, draw
from export.measure.trials.filming import write_clip

COLUMNS = (*(verdict.name.lower() for verdict in Verdict), "repeats")
Counts = dict[Kind, int]  # of the scenes to draw


def heard(reader: Reader, case: Case) -> tuple[list[Token], int]:
    """What a listener gets from a photo or a clip, and how many lines are said again."""
    if case.fps is None:
        [photo] = case.frames
        return meaning.heard_in_reading(reader.read(photo)), 0
    with TemporaryDirectory() as folder:
        clip = Path(folder, "clip.mp4")
        write_clip(clip, case.frames, case.fps)
        return meaning.heard_in_events(Watcher(clip, reader=reader))


def measure(
    reader: Reader, kind: Kind, count: int, seed: int = 0, show_misses: bool = False
) -> dict[str, float]:
    """The number of units in `count` scenes, and each of COLUMNS as a percentage of it."""
    tally: Counter[str] = Counter()
    for number in range(count):
        case = draw(kind, number, seed)
        tokens, repeats = heard(reader, case)
        verdicts = meaning.verdicts(case.units, tokens)
        tally.update(verdict.name.lower() for verdict in verdicts)
        tally.update(units=len(verdicts), repeats=repeats)
        if show_misses and max(verdicts) != Verdict.RIGHT:
            said = " ".join(f"{text}(?)" if doubtful else text for text, doubtful in tokens)
            print(f"printed: {' | '.join(case.units)}\n  heard: {said}", file=sys.stderr)
    shares = {name: round(100 * tally[name] / tally["units"], 1) for name in COLUMNS}
    return {"units": tally["units"], **shares}


def report(parser: argparse.ArgumentParser, chosen: Callable[[argparse.Namespace], Counts]) -> None:
    """Add the usual options, and print a row for each kind of scene that they choose."""
    parser.add_argument("--preset", default="default")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print each scene that isn't right")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    reader = Reader(options.preset)
    print(f"{'':10}", *(f"{name:>10}" for name in ("units", *COLUMNS)))
    for kind, count in chosen(options).items():
        row = measure(reader, kind, count, options.seed, options.misses)
        print(f"{kind.__name__:10}", *(f"{n:10}" for n in row.values()), flush=True)


def _named(options: argparse.Namespace) -> Counts:
    return {
        kind: count
        for group, kinds in GROUPS.items()
        for kind, count in kinds.items()
        if group in options.only or kind.__name__ in options.only
    }


def main() -> None:
    names = [*GROUPS, *(kind.__name__ for kinds in GROUPS.values() for kind in kinds)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", default=names, choices=names, help="groups or kinds")
    report(parser, _named)


if __name__ == "__main__":
    main()
