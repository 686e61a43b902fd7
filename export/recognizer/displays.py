"""Make the display recognizer from the line recognizer, by training it on drawn instruments."""

import random
import string
from pathlib import Path

import numpy as np
import torch

from edgeread.live.meters.numerals import ROLLING
from edgeread.live.meters.recognizer import evened
from edgeread.results import GAP
from export.datasets import load_photos
from export.recognizer import replay
from export.recognizer.batches import Batches
from export.recognizer.checkpoint import COMMITTED, Checkpoint
from export.recognizer.loop import Schedule, train
from export.recognizer.network import BASIC_KINDS
from export.recognizer.recipes import Recipe
from export.recognizer.ship import ship
from export.recognizer.student import widened
from export.recognizer.train import FROZEN, PROCESSOR, REPLAY_DELAY, existing
from export.synth.camera import Backgrounds
from export.synth.faces import Faces
from export.synth.fonts import Catalogue
from export.synth.strips import Strip
from export.training.options import training_parser

RECIPE = Recipe(f"{string.digits}.,-:{ROLLING}{GAP}", BASIC_KINDS, (), {"faces": 1}, frozenset())
EVENED_SHARE = 0.55  # of the strips; a display is read both as it is and evened
RATES = 0.0018, 0.0


def trained(start: Checkpoint, faces: Faces, steps: int, seed: int, output: Path) -> Checkpoint:
    def lesson(rng: random.Random) -> Strip:
        strip = faces.strip(rng)
        if rng.random() > EVENED_SHARE:
            return strip
        return strip._replace(pixels=evened(strip.pixels.astype(np.float32)))

    cpu = torch.device("cpu")
    fresh = replay.drawn(Batches(RECIPE, {"faces": lesson}), seed, PROCESSOR.pixels, 0)
    shown = replay.replayed(fresh, PROCESSOR.showings, REPLAY_DELAY, seed, cpu)
    start = start._replace(network=widened(start.network, RECIPE.alphabet, RECIPE.kinds))
    schedule = Schedule(steps, RATES, PROCESSOR.batches, FROZEN, PROCESSOR.steps_a_minute)
    return train(start, shown, schedule, cpu, output)


def main() -> None:
    parser = training_parser(__doc__)
    parser.add_argument("--resume", type=existing, default=COMMITTED)
    parser.add_argument("--steps", type=int, default=3000)
    parser.add_argument("--output", type=Path, default=Path("build/displays.pt"))
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    photos = load_photos(options.train / "icdar2013") + load_photos(options.train / "icdar2015")
    faces = Faces(Catalogue(options.assets, decorative=True), Backgrounds(photos))
    options.output.parent.mkdir(parents=True, exist_ok=True)
    saved = trained(
        Checkpoint.load(options.resume), faces, options.steps, options.seed, options.output
    )
    ship(saved, options.models / "displays.onnx")


if __name__ == "__main__":
    main()
