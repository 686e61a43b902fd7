"""Generate the test scenes, and score a preset or a peer on each kind."""

import argparse
import json
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from tqdm import trange

from edgeread import Reading
from export.measure import readers
from export.measure.scoring import spoken_form
from export.measure.trials.kinds import Kinds

Score = Callable[[list[str], Reading], tuple[float, float]]


def exact(lines: list[str], reading: Reading) -> tuple[float, float]:
    """The text is there with every mark and space."""
    return f" {' '.join(lines)} " in f" {' '.join(reading.text.split())} ", 1


def words(lines: list[str], reading: Reading) -> tuple[float, float]:
    wanted = Counter(map(spoken_form, " ".join(lines).split()))
    read = Counter(spoken_form(word.text) for word in reading.words)
    return (wanted & read).total(), wanted.total()


def silent(lines: list[str], reading: Reading) -> tuple[float, float]:
    return not reading.words, 1


# Each kind's number of scenes, and what counts as right.
KINDS: dict[str, tuple[int, Score]] = {
    "numbers": (1000, exact), "lone": (200, exact), "segments": (100, exact), "dots": (100, exact),
    "accents": (200, exact), "polarities": (70, words), "equal_brightness": (70, words),
    "shadow_or_glare": (70, words), "bottle": (200, words),
    "small_print": (100, words), "one_word": (70, words), "other_script": (200, silent),
}  # fmt: skip


def generate(folder: Path, assets: Path, backgrounds: Path, seed: int) -> None:
    kinds = Kinds(assets, sorted(backgrounds.iterdir()), seed)
    for kind, (count, _) in KINDS.items():
        if (folder / kind / "truth.json").exists():
            continue
        (folder / kind).mkdir(parents=True, exist_ok=True)
        kinds.rng.seed(seed + zlib.crc32(kind.encode()))
        truth = {}
        for number in trange(count, desc=kind, leave=False):
            pixels, truth[f"{number}.jpg"] = getattr(kinds, kind)()
            Image.fromarray(pixels).save(folder / kind / f"{number}.jpg", quality=85)
        (folder / kind / "truth.json").write_text(json.dumps(truth))


def measure(read: readers.Read, folder: Path, kind: str, show: bool) -> dict[str, float]:
    totals: defaultdict[str, float] = defaultdict(float)
    for name, lines in json.loads((folder / kind / "truth.json").read_text()).items():
        reading, ms = readers.timed(read, np.asarray(Image.open(folder / kind / name)))
        right, out_of = KINDS[kind][1](lines, reading)
        flagged = any(word.doubtful for word in reading.words)
        said = any(map(str.isdigit, reading.text))
        counts = {
            "right": right,
            "flagged": flagged,
            "wrong unflagged": said and not right and not flagged,
        }
        for key, value in {
            **counts,
            "reported": reading.unknown_script,
            "of": out_of,
            "ms": ms,
        }.items():
            totals[key] += value
        if show and right < out_of:
            print(name, lines, [(word.text, word.confidence) for word in reading.words])
    extra = {"numbers": ["flagged", "wrong unflagged"], "other_script": ["reported"]}.get(kind, [])
    figures = {key: round(100 * totals[key] / totals["of"], 1) for key in ("right", *extra)}
    return figures | {"ms": round(totals["ms"] / KINDS[kind][0], 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("backgrounds", type=Path, help="a folder of photos without text")
    parser.add_argument("--readers", nargs="+", default=["default"], choices=readers.NAMES)
    parser.add_argument("--kinds", nargs="+", default=list(KINDS), choices=KINDS)
    parser.add_argument("--assets", type=Path, default=Path("build/assets"))
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print each scene that is misread")
    options = parser.parse_args()
    cv2.setNumThreads(0)
    folder = Path(f"build/trials/{options.seed}")
    generate(folder, options.assets, options.backgrounds, options.seed)
    for name in options.readers:
        read = readers.named(name)
        for kind in options.kinds:
            print(name, kind, measure(read, folder, kind, options.misses), flush=True)


if __name__ == "__main__":
    main()
