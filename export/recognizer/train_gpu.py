"""Train the line recognizer on a GPU, while the processor's cores draw its strips."""

import math
import os
from contextlib import closing
from pathlib import Path
from time import monotonic

import torch
from tqdm import trange

from export.recognizer.batches import Batches
from export.recognizer.checkpoint import Checkpoint
from export.recognizer.objective import loss_of, settle
from export.recognizer.options import recognizer_parser
from export.recognizer.replay import Replay
from export.training.optimizer import Optimizer

PIECES = 3  # to a batch: about 1,500 strips
WARM_UP = 200  # steps


def train(start: Checkpoint, path: Path, replay: Replay, seconds: float, rate: float) -> None:
    """The rate falls linearly to nothing. The checkpoint is saved every minute."""
    network = start.network.to(replay.device)
    # A one-channel input leaves the first layer's output in a layout that is slow to normalise.
    network.get_submodule("layers.0.convolution").register_forward_hook(
        lambda _, __, output: output.contiguous(memory_format=torch.channels_last)
    )
    optimizer, mean = Optimizer(network), torch.zeros((), device=replay.device)
    began, step, strips = monotonic(), 0, start.strips
    for minute in (bar := trange(1, math.ceil(seconds / 60) + 1, unit="minute")):
        while (spent := monotonic() - began) < min(60 * minute, seconds):
            batch, step, now = replay.batch(PIECES), step + 1, rate * (1 - spent / seconds)
            settle(network, now)
            network.zero_grad()
            torch.autograd.backward(loss := loss_of(network, batch))
            optimizer.step(now * min(step / WARM_UP, 1))
            mean.lerp_(loss.detach(), 1 / min(step, 300))
            strips += len(batch.kinds)
        saved = start._replace(strips=strips, gpu_seconds=start.gpu_seconds + spent)
        saved.save(path)
        bar.set_postfix_str(f"{saved}, {replay.drawn / 1e6:.1f}M drawn, loss {mean:.3f}")


def main() -> None:
    parser = recognizer_parser(__doc__, 20)
    parser.add_argument("--rate", type=float, default=0.014, help="the first")
    parser.add_argument("--device", type=torch.device, default="cuda")
    options = parser.parse_args()
    torch.manual_seed(options.seed)
    start = Checkpoint.start(options.resume)
    batches = Batches(options.assets, options.train, options.mined)
    workers = max(len(os.sched_getaffinity(0)) - 2, 1)
    with closing(Replay(batches, options.seed + start.strips, workers, options.device)) as replay:
        train(start, options.output, replay, 60 * options.minutes, options.rate)


if __name__ == "__main__":
    main()
