"""Time and memory through each interface, on small, large and hostile inputs."""

import argparse
import os
import shutil
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from edgeread import Reader, presets
from edgeread.core.arrays import Bytes
from edgeread.live.capture.video import Frame
from export import demo
from export.measure.live import load
from export.measure.readers import tiny_models


def command(*arguments: str | Path, runs: int = 3) -> str:
    """The best wall time from process start, and the peak memory, of `edgeread read`."""
    measure = (
        "import os, sys; child = os.spawnv(os.P_NOWAIT, sys.executable, sys.argv[1:]); "
        "print(os.wait4(child, 0)[2].ru_maxrss, file=sys.stderr)"
    )
    times = []
    for _ in range(runs):  # a small parent, since a child's peak starts from its parent's size
        line = [
            sys.executable,
            "-Sc",
            measure,
            sys.executable,
            "-m",
            "edgeread",
            "read",
            *arguments,
        ]
        start = time.perf_counter()
        result = subprocess.run(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
        times.append(time.perf_counter() - start)
    return f"{min(times):.2f} s, {int(result.stderr.split()[-1]) / 1024:.0f} MB"


def call(reader: Reader, pixels: Bytes, runs: int = 9) -> str:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        reading = reader.read(pixels)
        times.append(time.perf_counter() - start)
    return f"{1000 * np.median(times):.1f} ms, {len(reading.words)} words"


def loop(reader: Reader, width: int, height: int) -> str:
    """The live loop's share of a core on the demo's walk."""
    frames = (
        Frame(number / demo.FPS, np.asarray(frame.convert("L").resize((width, height))))
        for number, frame in enumerate(demo.walk())
    )
    return "{cores:.3f} of a core, {texts} texts".format(**load(frames, reader))


def scene(width: int, height: int) -> Bytes:
    return np.asarray(demo.filmed(demo.street(), 0, 0).resize((width, height)))


def dense_page(count: int) -> Bytes:
    across = round((count / 6) ** 0.5)
    words = np.random.default_rng(0).choice(
        "each single word must come back from this very long page".split(),
        (count // across, across),
    )
    image = Image.new("L", (72 * across + 120, 30 * len(words) + 120), 235)
    ImageDraw.Draw(image).text(
        (50, 50), "\n".join(map(" ".join, words)), 20, ImageFont.load_default(24), spacing=6
    )
    return np.asarray(image)


def textures(height: int, width: int) -> dict[str, Bytes]:
    ys, xs = np.ogrid[:height, :width]
    patterns = {
        "noise": np.random.default_rng(0).integers(0, 256, (height, width)),
        "checkerboard 1": (ys + xs) % 2 * 255,
        "checkerboard 12": (ys // 12 + xs // 12) % 2 * 255,
        "grid 9": ((ys % 9 > 1) & (xs % 9 > 1)) * 255,
        "grid 20": ((ys % 20 > 2) & (xs % 20 > 2)) * 255,
    }
    return {name: pattern.astype(np.uint8) for name, pattern in patterns.items()}


def every_preset(saved: Callable[[Bytes, str], Path]) -> None:
    inputs = {str(size): scene(*size) for size in ((320, 240), (1280, 720), (4000, 3000))}
    for name in presets.PRESETS:
        reader = Reader(name)
        for label, pixels in (inputs | {"500 words": dense_page(500)}).items():
            run = command(saved(pixels, "jpg"), "--preset", name)
            print(name, label, call(reader, pixels, 5), run, sep=" | ", flush=True)
        for size in ((640, 400), (1920, 1200)):
            print(name, f"live {size}", loop(reader, *size), sep=" | ", flush=True)


def everyday(folder: Path, saved: Callable[[Bytes, str], Path]) -> None:
    frame, rng = scene(1280, 720), np.random.default_rng(0)
    lexicon = folder / "lexicon.txt"
    lexicon.write_text(
        "\n".join(
            "".join(rng.choice(list(string.ascii_lowercase), 3 + n % 9)) for n in range(90_000)
        )
    )
    print(
        "90,000-word lexicon",
        call(Reader(lexicon=lexicon), frame),
        command(saved(frame, "jpg"), "--lexicon", lexicon),
        sep=" | ",
    )
    for turns in (1, 2):
        print(f"turned {90 * turns}", call(Reader(), np.rot90(frame, turns)), sep=" | ")
    threaded = (call(Reader(threads=n), dense_page(500), 5) for n in (1, 2))
    print("500 words, 1 and 2 threads", *threaded, sep=" | ")
    (peer := folder / "peer").mkdir()
    for name in ("tiny/rec/rec.onnx", "ppocrv6_tiny_dict.txt"):
        shutil.copy(tiny_models() / name, peer)
    print(
        "PP-OCRv6 tiny's recognizer",
        call(Reader(recognizer=peer), frame),
        command(saved(frame, "jpg"), "--recognizer", peer),
        sep=" | ",
    )
    page = saved(dense_page(500), "png")
    print(
        "500 words by format",
        *(
            f"{f} {command(page, '--format', f, runs=1)}"
            for f in ("text", "json", "tsv", "sentences")
        ),
        sep=" | ",
    )
    print(
        f"1,000 files on {os.cpu_count()} cores",
        command(*[saved(frame, "jpg")] * 1000, runs=1),
        sep=" | ",
    )


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    with tempfile.TemporaryDirectory() as folder:

        def saved(pixels: Bytes, suffix: str) -> Path:
            Image.fromarray(pixels).save(path := Path(folder, f"input.{suffix}"), compress_level=1)
            return path

        every_preset(saved)
        everyday(Path(folder), saved)
        for inputs in (
            textures(720, 1280) | {"page": dense_page(5000)},
            textures(2277, 4048) | {"page": dense_page(50_000)},
        ):
            for name, pixels in inputs.items():
                timing = [call(Reader(), pixels, 3)] if name != "page" else []
                print(
                    name,
                    pixels.shape,
                    *timing,
                    command(saved(pixels, "png"), runs=1),
                    sep=" | ",
                    flush=True,
                )


if __name__ == "__main__":
    main()
