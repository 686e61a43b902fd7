"""Train the line recognizer, resuming from a checkpoint.

Workers are processes that update one shared set of weights without waiting for each other, so
a core that is taken for other work slows only its own worker.
"""

import argparse
import copy
import time
from pathlib import Path

import cv2
import torch
import torch.multiprocessing as mp
from torch.nn import functional
from tqdm import tqdm

from export.datasets import Crop, load_crops
from export.optimizer import Optimizer, has_bfloat16
from export.options import training_parser
from export.recognizer.batches import Batch, Batches
from export.recognizer.network import OUTPUTS, Network, standardise
from export.synth.fonts import ALPHABET
from export.synth.strips import STRIP_HEIGHT, Kind

COMMITTED = Path(__file__).parents[1] / "weights/recognizer.pt"
MAX_STALENESS = 4  # a gradient that this many updates have overtaken is dropped
AVERAGE_STEPS = 400


def loss_of(network: Network, batch: Batch) -> torch.Tensor:
    strips = standardise(batch.pixels).contiguous(memory_format=torch.channels_last)
    with torch.autocast("cpu", enabled=has_bfloat16()):
        outputs = network(strips)
    characters, edges, kinds = outputs.float().split(OUTPUTS, 2)
    count, columns, _ = characters.shape
    text = functional.ctc_loss(
        characters.log_softmax(2).transpose(0, 1),
        batch.codes,
        torch.full((count,), columns),
        batch.lengths,
        reduction="none",
        zero_infinity=True,
    )
    known = batch.edges.isfinite()
    geometry = functional.smooth_l1_loss(
        edges[known], batch.edges[known], beta=0.03, reduction="sum"
    )
    kind = functional.cross_entropy(kinds.mean(1), batch.kinds, reduction="sum")
    total: torch.Tensor = text[batch.kinds == Kind.UPRIGHT].sum() + 0.25 * geometry + 1.5 * kind
    return total.mul(3 / (count * columns))


@torch.no_grad()
def accuracy(network: Network, crops: list[Crop]) -> float:
    """Percent of crops read right by greedy decoding, ignoring case and punctuation."""
    right = 0
    for text, pixels, _ in crops:
        width = max(round(pixels.shape[1] / pixels.shape[0] * STRIP_HEIGHT / 4) * 4, 32)
        strip = cv2.resize(pixels, (width, STRIP_HEIGHT), interpolation=cv2.INTER_AREA)
        codes = network(standardise(torch.from_numpy(strip)[None, None]))[
            0, :, : OUTPUTS[0]
        ].argmax(1)
        read = "".join(ALPHABET[code - 1] for code in codes.unique_consecutive() if code)
        right += [*filter(str.isalnum, read.lower())] == [*filter(str.isalnum, text.lower())]
    return 100 * right / len(crops)


class Run:
    """One stretch of training, whose learning rate falls linearly between two values."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.network = Network()
        self.totals = torch.zeros(4, dtype=torch.float64).share_memory_()
        if options.resume.exists():
            saved = torch.load(options.resume)
            self.network.load_state_dict(saved["weights"])
            self.totals[1:3] = torch.tensor([saved["strips"], saved["core_seconds"]])
        for weight in self.network.parameters():
            if weight.ndim == 4:
                weight.data = weight.data.contiguous(memory_format=torch.channels_last)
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
        for batch in self.batches.stream(seed):
            if self.progress() >= 1:
                return
            step = int(self.totals[0])
            self.network.zero_grad()
            loss = loss_of(self.network, batch)
            torch.autograd.backward(loss)
            if self.totals[0] - step > MAX_STALENESS or not loss.isfinite():
                continue
            self.optimizer.step((first + (last - first) * self.progress()) * min(step / 100, 1))
            for mean, value in zip(average, shared, strict=True):
                if step % 4 == 0 and mean.is_floating_point():
                    mean.lerp_(value, 4 / min(AVERAGE_STEPS, 4 + step / 4))
            spent, clock = time.process_time() - clock, time.process_time()
            change = (loss.item() - float(self.totals[3])) / 300
            self.totals += torch.tensor([1, len(batch.kinds), spent, change])

    def save(self) -> None:
        state = self.average.state_dict()
        weights = {k: v.half() if v.is_floating_point() else v for k, v in state.items()}
        _, strips, seconds, _ = self.totals.tolist()
        partial = self.options.output.with_suffix(".partial")
        torch.save({"weights": weights, "strips": int(strips), "core_seconds": seconds}, partial)
        partial.replace(self.options.output)


def main() -> None:
    parser = training_parser(__doc__, models=False)
    parser.add_argument("--mined", type=Path, default=Path("build/mined.npz"))
    parser.add_argument("--resume", type=Path, default=COMMITTED, help="if it exists")
    parser.add_argument("--output", type=Path, default=Path("build/recognizer.pt"))
    parser.add_argument("--check", type=Path, help="zipped word crops to report accuracy on")
    parser.add_argument("--minutes", type=float, default=60)
    parser.add_argument("--rates", type=float, nargs=2, default=(0.006, 0.0002), help="first, last")
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    torch.set_num_threads(1)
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
                run.save()
            _, strips, seconds, loss = run.totals.tolist()
            status = f"{strips / 1e6:.2f}M strips, {seconds / 3600:.2f} core-hours, loss {loss:.3f}"
            bar.n = min(round(100 * run.progress()), 100)
            bar.set_postfix_str(
                status + (f", {accuracy(run.average, crops):.1f}%" if crops else "")
            )


if __name__ == "__main__":
    main()
