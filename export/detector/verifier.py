"""Train the verifier CNN on the strips of the detector's own candidates."""

from pathlib import Path

import numpy as np
import torch
from torch import nn
from torch.nn import functional
from tqdm import trange

from edgeread.core.arrays import Floats, Indices
from edgeread.core.bands import Bands, dot
from edgeread.detection import verifier
from edgeread.detection.grouping import Chains, Constraints
from edgeread.detection.letters import Cascade
from edgeread.detection.merging import unrepeated
from edgeread.scene import View
from export.detector.samples import Sample, Samples
from export.training import onnx_forms
from export.training.blocks import Block, to_onnx
from export.training.optimizer import Optimizer, has_bfloat16
from export.training.options import training_parser

WINDOW, WINDOWS = 64, 40  # a batch: columns of a window, and windows


class Network(nn.Module):
    """Strips (strip, 1, 20, width) to (strip, width / 4, 3): probability, top and bottom."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            Block(1, 16, (4, 4), (2, 2)),
            Block(16, 32, (3, 3), (2, 2)),
            Block(32, 32, (3, 3), (2, 1)),
            Block(32, 32, (3, 3)),
            Block(32, 64, (3, 1)),
            *(Block(64, 64, (1, 3), dilation=dilation) for dilation in (1, 2, 1)),
        )
        self.head = nn.Linear(64, 3)

    def forward(self, strips: torch.Tensor) -> torch.Tensor:
        raw = self.head(self.layers(strips).squeeze(2).transpose(1, 2)).float()
        chance = raw[..., :1] if self.training else raw[..., :1].sigmoid()
        return torch.cat([chance, raw[..., 1:] / 4 + torch.tensor([0.25, 0.75])], 2)


def column_places(widths: Indices) -> tuple[Indices, Indices, Indices]:
    """For each output column of packed strips: its strip, its place there, and the last place."""
    counts = (widths + verifier.GAP) // verifier.STRIDE
    owner = np.repeat(np.arange(len(widths)), counts)
    place = np.arange(len(owner)) - (np.cumsum(counts) - counts)[owner]
    return owner, place, widths[owner] // verifier.STRIDE - 1


def targets(sample: Sample, views: Bands, widths: Indices) -> Floats:
    """For each column: 1 for text, 0 for none, and the text's top and bottom. NaN is unknown."""
    owner, place, last = column_places(widths)
    result = np.full((len(owner), 3), np.nan, np.float32)
    result[:, 0] = 0 if sample.complete else np.nan
    where = views[owner].points((place + 0.5) / (last + 1), 0.5)
    word, column = sample.words.near(where, reach=1.6)
    words, own = sample.words[word], views[owner[column]]
    along = words.locate(where[column])[0]
    middle = own.locate(words.points(along, 0.5))[1]
    size = words.height_at(along.clip(0, 1)) / own.height
    aspect = words.aspect
    beyond = np.abs(along - 0.5) * aspect - aspect.clip(0.8) / 2  # a lone 1 gets two columns too
    parallel = dot(words.direction, own.direction) > 0.85
    off = np.abs(middle - 0.5)
    doubtful = (beyond < 0.2) & (off < 0.22 + size / 4) & (size > 0.2) & (size < 1.5)
    result[column[doubtful], 0] = np.nan
    good = (beyond < 0.05) & (off < 0.27) & (size > 0.28) & (size < 1.1) & parallel
    good = np.flatnonzero(good & sample.readable[word])
    good = good[np.argsort(-off[good])]  # the nearest word is written last
    result[column[good]] = np.stack([np.ones_like(size), middle - size / 2, middle + size / 2], 1)[
        good
    ]
    text = (result[:, 0] == 1) & (place <= last)
    index = np.arange(len(text))
    before = np.maximum.accumulate(np.where(text, index, -99))
    after = np.minimum.accumulate(np.where(text, index, 10**9)[::-1])[::-1]
    result[
        (after - before <= 4) & (index - before <= place) & (after - index <= last - place), 0
    ] = 1
    result[place > last] = np.nan
    if sample.ink is None:
        result[np.random.default_rng(len(text)).random(len(text)) < 0.5, 1:] = np.nan  # loose boxes
    return result


def jittered(rng: np.random.Generator, lines: Bands, amount: float) -> Bands:
    result, size = lines.copy(), lines.height[:, None]
    shifts = amount * size * (rng.normal(0, 0.08, (len(lines), 4)) + rng.normal(0, 0.1, size.shape))
    result.start[:] += shifts[:, :2]
    result.end[:] += shifts[:, 2:]
    result.end_heights[:] *= 2 ** rng.normal(-0.08 * amount, 0.2 * amount, size.shape)
    return result


def strips_of(sample: Sample, rng: np.random.Generator, models: Path) -> tuple[Floats, Floats]:
    """Packed strips of real candidates, and of labelled words as a later round would see them."""
    plane = sample.scene.plane(View(zoom=0.45 if rng.random() < 0.15 else 1))
    chains = Chains(least_single=0.25, constraints=Constraints(models=models))
    found = unrepeated(plane.to_scene(chains(Cascade(models=models)(plane))))
    found = jittered(rng, found[rng.permutation(len(found))[: 45 if sample.complete else 0]], 0.3)
    words = sample.words[sample.readable & (sample.words.height > 5)]
    inside = np.abs(words.centre / (sample.scene.width, sample.scene.height) - 0.5) < 0.5
    words = jittered(rng, words[rng.permutation(np.flatnonzero(inside.all(1)))[:8]], 1)
    lines = Bands.joined([found, words])
    views = lines.padded(along=rng.choice([1.0, 1.0, 1.2, 2]), across=verifier.SURROUND)
    widths = verifier.strip_widths(views)
    pixels = sample.scene.cut(views, verifier.ROWS, widths, verifier.GAP)[0]
    return pixels.astype(np.float16), targets(sample, views, widths)


def loss_of(outputs: torch.Tensor, wanted: torch.Tensor) -> torch.Tensor:
    known = wanted.isfinite()
    chance = functional.binary_cross_entropy_with_logits(
        outputs[..., 0][known[..., 0]], wanted[..., 0][known[..., 0]]
    )
    edges = outputs[..., 1:][known[..., 1:]], wanted[..., 1:][known[..., 1:]]
    return chance + 3 * functional.smooth_l1_loss(*edges, beta=0.02)


def fit(
    network: Network, pixels: torch.Tensor, wanted: torch.Tensor, steps: int, rate: float = 0.012
) -> Network:
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimizer, average = Optimizer(network), 0.0
    views = pixels.unfold(1, WINDOW * verifier.STRIDE, verifier.STRIDE).transpose(0, 1)
    answers = wanted.unfold(0, WINDOW, 1).transpose(1, 2)
    for step in (bar := trange(steps, desc="verifier", mininterval=5)):
        starts = torch.randint(len(views), (WINDOWS,))
        signs = torch.randint(2, (WINDOWS, 1, 1, 1)) * 2.0 - 1
        strips = (views[starts][:, None] * signs).contiguous(memory_format=torch.channels_last)
        with torch.autocast("cpu", enabled=has_bfloat16()):
            loss = loss_of(network(strips), answers[starts])
        network.zero_grad()
        torch.autograd.backward(loss)
        optimizer.step(rate * min(step / 100, 1) * (1 - step / steps))
        average += (loss.item() - average) / min(step + 1, 200)
        bar.set_postfix_str(f"loss {average:.3f}", refresh=False)
    return network


def main() -> None:
    parser = training_parser(__doc__)
    parser.add_argument("--scenes", type=int, default=8000)
    parser.add_argument("--steps", type=int, default=16000)
    options = parser.parse_args()
    torch.set_num_threads(1)
    torch.manual_seed(options.seed)
    rng = np.random.default_rng(options.seed)
    samples = Samples(options.assets, options.train).draw(
        options.seed, options.scenes, 0.35, "strips"
    )
    pixels, wanted = zip(*(strips_of(s, rng, options.models) for s in samples), strict=True)
    data = torch.from_numpy(np.concatenate(pixels, 1)), torch.from_numpy(np.concatenate(wanted))
    network = fit(Network(), *data, options.steps)
    model = to_onnx(network, torch.zeros(1, 1, verifier.ROWS, 64), ["columns"])
    onnx_forms.save(model, options.models / "verifier.onnx", "verifier", verifier.INPUTS)


if __name__ == "__main__":
    main()
