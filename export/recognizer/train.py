"""Train a line recognizer on the processor, resuming from a checkpoint."""

import argparse
import os
from pathlib import Path
from typing import NamedTuple

import torch

from export.datasets import load_crops
from export.recognizer import replay
from export.recognizer.batches import Batches, load_lessons
from export.recognizer.checkpoint import COMMITTED, Checkpoint
from export.recognizer.loop import FIXED_BELOW, Schedule, train
from export.recognizer.network import Network
from export.recognizer.objective import accuracy
from export.recognizer.recipes import RECIPES
from export.recognizer.student import deepened, widened
from export.training.options import training_parser

FROZEN = 3  # layers, when refining: they find strokes, which all print shares, and cost the most
REPLAY_DELAY = 500  # batches


class Machine(NamedTuple):
    """What suits the hardware."""

    device: str
    pixels: int  # the summed width of a batch
    batches: int  # to a step
    showings: int  # of each batch
    drawing: float  # the share of the workers that draw strips; the rest run the network
    workers: int
    steps_a_minute: int  # nominal: it turns --minutes into steps, whatever the real speed
    minutes: float
    rates: tuple[float, float]


PROCESSOR = Machine("cpu", 10_000, 2, 2, 1 / 3, 1, 400, 60, (0.0003, 0))
GPU = Machine("cuda", 80_000, 3, 8, 0.9, os.cpu_count() or 1, 2000, 20, (0.014, 0))


def existing(name: str) -> Path:
    if not Path(name).is_file():
        raise argparse.ArgumentTypeError(f"there is no file {name}")
    return Path(name)


def parser_for(machine: Machine, description: str | None) -> argparse.ArgumentParser:
    parser = training_parser(description, models=False)
    parser.add_argument("--recipe", choices=RECIPES, default="latin", help="what it is to read")
    parser.add_argument("--mined", type=existing, default="build/mined.npz", help="from `mine`")
    parser.add_argument("--output", type=Path, default=Path("build/recognizer.pt"))
    parser.add_argument("--check", type=existing, help="zipped word crops to report accuracy on")
    start = parser.add_mutually_exclusive_group()
    start.add_argument("--resume", type=existing, default=COMMITTED)
    start.add_argument("--afresh", action="store_true", help="start from an untrained network")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--steps", type=int)
    length.add_argument(
        "--minutes",
        type=float,
        default=machine.minutes,
        help=f"of {machine.steps_a_minute} steps each",
    )
    parser.add_argument("--rates", type=float, nargs=2, default=machine.rates, help="first, last")
    parser.add_argument("--workers", type=int, default=machine.workers, help="cores to use")
    parser.add_argument("--device", type=torch.device, default=machine.device)
    return parser


def schedule_of(machine: Machine, options: argparse.Namespace) -> Schedule:
    steps = options.steps or max(round(options.minutes * machine.steps_a_minute), 1)
    first, last = options.rates
    frozen = FROZEN if first <= FIXED_BELOW and not options.afresh else 0
    return Schedule(steps, (first, last), machine.batches, frozen, machine.steps_a_minute)


def run(machine: Machine, options: argparse.Namespace) -> Checkpoint:
    drawers = int(options.workers * machine.drawing)
    torch.set_num_threads(max(options.workers - drawers, 1))
    torch.manual_seed(options.seed)
    recipe = RECIPES[options.recipe]
    schedule, teacher = schedule_of(machine, options), None
    if options.afresh:
        start = Checkpoint(Network(alphabet=recipe.alphabet, kinds=recipe.kinds))
    else:
        start = Checkpoint.load(options.resume)
        if schedule.frozen and recipe.alphabet.startswith(start.network.alphabet):
            teacher = start.network
    network = deepened(widened(start.network, recipe.alphabet, recipe.kinds), recipe.added)
    start = start._replace(network=network)
    options.output.parent.mkdir(parents=True, exist_ok=True)
    batches = Batches(recipe, load_lessons(recipe, options.assets, options.train, options.mined))
    seed = options.seed + start.strips  # so that a resumed run sees new strips
    fresh = replay.drawn(batches, seed, machine.pixels, drawers)
    shown = replay.replayed(fresh, machine.showings, REPLAY_DELAY, seed, options.device)
    return train(start, shown, schedule, options.device, options.output, teacher)


def main(machine: Machine = PROCESSOR, description: str | None = __doc__) -> None:
    options = parser_for(machine, description).parse_args()
    saved = run(machine, options)
    print(f"{options.output}: {saved}")
    if options.check:
        print(f"{options.check}: {accuracy(saved.network, load_crops(options.check)):.1f}% right")


if __name__ == "__main__":
    main()
