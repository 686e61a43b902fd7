"""Train the line recognizer, resuming from a checkpoint.

Workers are processes that update one shared set of weights without waiting for each other, so
a core that is taken for other work slows only its own worker.
"""

import argparse
import copy
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path

import torch
import torch.multiprocessing as mp
from tqdm import tqdm

from export.datasets import load_crops
from export.recognizer.batches import Batch, Batches
from export.recognizer.checkpoint import Checkpoint
from export.recognizer.objective import accuracy, loss_of, settle
from export.recognizer.options import recognizer_parser
from export.training.optimizer import Optimizer

BATCH_PIXELS = 7200  # the summed width of a batch
REPLAY_DELAY = 500  # batches
MAX_STALENESS = 4  # a gradient that this many updates have overtaken is dropped
AVERAGE_STEPS = 400


def with_negatives(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Each batch comes again later as its negative, which halves the cost of drawing."""
    negatives: deque[Batch] = deque()
    for batch in batches:
        negatives.append(batch._replace(pixels=255 - batch.pixels))
        yield batch
        if len(negatives) > REPLAY_DELAY:
            yield negatives.popleft()


class Run:
    """One stretch of training, whose learning rate falls linearly between two values."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.resumed = Checkpoint.start(options.resume)
        self.network = self.resumed.network
        totals = [0, self.resumed.strips, self.resumed.core_seconds, 0]
        self.totals = torch.tensor(totals, dtype=torch.float64).share_memory_()
        self.average = copy.deepcopy(self.network).eval().share_memory()
        self.optimizer = Optimizer(self.network.share_memory())
        self.batches = Batches(options.assets, options.train, options.mined)
        self.start = time.monotonic()

    def progress(self) -> float:
        return float((time.monotonic() - self.start) / (60 * self.options.minutes))

    def work(self, seed: int) -> None:
        """Update the shared weights. The totals are steps, strips, core seconds and loss."""
        first, last = self.options.rates
        shared = list(self.network.state_dict().values())
        average = list(self.average.state_dict().values())
        clock = time.process_time()
        for batch in with_negatives(self.batches.stream(seed, BATCH_PIXELS)):
            if self.progress() >= 1:
                return
            step, rate = int(self.totals[0]), first + (last - first) * self.progress()
            settle(self.network, rate)
            self.network.zero_grad()
            loss = loss_of(self.network, batch)
            torch.autograd.backward(loss)
            if self.totals[0] - step > MAX_STALENESS or not loss.isfinite():
                continue
            self.optimizer.step(rate * min(step / 100, 1))
            for mean, value in zip(average, shared, strict=True):
                if step % 4 == 0 and mean.is_floating_point():
                    mean.lerp_(value, 4 / min(AVERAGE_STEPS, 4 + step / 4))
            spent, clock = time.process_time() - clock, time.process_time()
            change = (loss.item() - float(self.totals[3])) / 300
            self.totals += torch.tensor([1, len(batch.kinds), spent, change])

    def checkpoint(self) -> Checkpoint:
        _, strips, seconds, _ = self.totals.tolist()
        return self.resumed._replace(network=self.average, strips=int(strips), core_seconds=seconds)


def main() -> None:
    parser = recognizer_parser(__doc__, 60)
    parser.add_argument("--check", type=Path, help="zipped word crops to report accuracy on")
    parser.add_argument("--rates", type=float, nargs=2, default=(0.0001, 0), help="first, last")
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    crops = load_crops(options.check) if options.check else []
    run = Run(options)
    seeds = [options.seed + int(run.totals[1]) + n for n in range(options.workers)]
    workers = [mp.Process(target=run.work, args=(seed,), daemon=True) for seed in seeds]
    for worker in workers:
        worker.start()
    with tqdm(total=100, bar_format="{l_bar}{bar}| {elapsed}{postfix}") as bar:
        while alive := [worker for worker in workers if worker.is_alive()]:
            try:
                alive[0].join(min(240, 15 * options.minutes))
            finally:  # on Ctrl-C too
                run.checkpoint().save(options.output)
            status = f"{run.checkpoint()}, loss {run.totals[3]:.3f}"
            bar.n = min(round(100 * run.progress()), 100)
            bar.set_postfix_str(
                status + (f", {accuracy(run.average, crops):.1f}%" if crops else "")
            )


if __name__ == "__main__":
    main()
