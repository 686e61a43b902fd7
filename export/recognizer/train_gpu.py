"""Train line recognizers on a GPU. Given several, the others also imitate the first."""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from time import monotonic

import torch
from tqdm import tqdm

from export.optimizer import Optimizer
from export.options import training_parser
from export.recognizer.batches import Batches
from export.recognizer.checkpoint import Checkpoint
from export.recognizer.network import SHAPES
from export.recognizer.objective import imitation, loss_of, outputs_of, settle
from export.recognizer.replay import Replay

PIECES = 3  # to a batch: about 1,500 strips
WARM_UP = 200  # steps


def train(
    starts: Sequence[Checkpoint], paths: Sequence[Path], replay: Replay, seconds: float, rate: float
) -> None:
    """The rate falls linearly to nothing. The checkpoints are saved every minute."""
    networks = [start.network.to(replay.device) for start in starts]
    optimizers = [Optimizer(network) for network in networks]
    losses, step, strips = torch.zeros(len(networks), device=replay.device), 0, 0
    began = monotonic()
    for minute in (bar := tqdm(range(1, int(-(-seconds // 60)) + 1), unit="minute")):
        while (spent := monotonic() - began) < min(60 * minute, seconds):
            batch, step, now = replay.batch(PIECES), step + 1, rate * (1 - spent / seconds)
            for network in networks:
                settle(network, now)
                network.zero_grad()
            outputs = [outputs_of(network, batch) for network in networks]
            own = torch.stack([loss_of(output, batch) for output in outputs])
            imitated = sum(imitation(output, outputs[0], batch) for output in outputs[1:])
            torch.autograd.backward(own.sum() + imitated)
            for optimizer in optimizers:
                optimizer.step(now * min(step / WARM_UP, 1))
            losses.lerp_(own.detach(), 1 / min(step, 300))
            strips += len(batch.kinds)
        for start, path in zip(starts, paths, strict=True):
            total = start.gpu_seconds + spent
            start._replace(strips=start.strips + strips, gpu_seconds=total).save(path)
        means = " ".join(f"{loss:.4f}" for loss in losses.tolist())
        bar.set_postfix_str(f"{strips / 1e6:.1f}M strips of {replay.drawn / 1e6:.1f}M, {means}")


def main() -> None:
    parser = training_parser(__doc__, models=False)
    parser.add_argument(
        "starts",
        type=Path,
        nargs="+",
        help=f"checkpoints, or shapes to start afresh: {', '.join(SHAPES)}",
    )
    parser.add_argument("--mined", type=Path, default=Path("build/mined.npz"))
    parser.add_argument("--output", type=Path, default=Path("build"), help="a folder")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--rate", type=float, default=0.014)
    parser.add_argument("--device", type=torch.device, default="cuda")
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    starts = list(map(Checkpoint.start, options.starts))
    paths = [options.output / f"{start.stem}.pt" for start in options.starts]
    batches = Batches(options.assets, options.train, options.mined)
    workers = max(len(os.sched_getaffinity(0)) - 2, 1)
    seed = options.seed + starts[0].strips
    with closing(Replay(batches, seed, workers, options.device)) as replay:
        train(starts, paths, replay, 60 * options.minutes, options.rate)


if __name__ == "__main__":
    main()
