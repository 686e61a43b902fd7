"""What the recognizer is trained to do, and a quick check of how well it does it."""

import cv2
import torch
from torch import nn
from torch.nn import functional

from export.datasets import Crop
from export.recognizer.batches import Batch
from export.recognizer.network import OUTPUTS, Network, standardise
from export.synth.fonts import ALPHABET
from export.synth.poses import STRIP_HEIGHT
from export.synth.strips import Kind
from export.training.optimizer import has_bfloat16

SETTLE, FREEZE = 0.0028, 0.0017  # learning rates


def loss_of(network: Network, batch: Batch) -> torch.Tensor:
    strips = standardise(batch.pixels).contiguous(memory_format=torch.channels_last)
    with torch.autocast(strips.device.type, torch.bfloat16, has_bfloat16(strips.device)):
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
    errors = torch.where(batch.edges.isfinite(), edges - batch.edges.nan_to_num(), 0)
    geometry = functional.smooth_l1_loss(errors, 0 * errors.detach(), beta=0.03, reduction="sum")
    kind = functional.cross_entropy(kinds.mean(1), batch.kinds, reduction="sum")
    upright = (text * (batch.kinds == Kind.UPRIGHT)).sum()
    total: torch.Tensor = upright + 0.25 * geometry + 1.5 * kind
    return total.mul(3 / (count * columns))


def settle(network: Network, rate: float) -> None:
    """A batch holds one width, so its statistics are not those that reading uses.

    As the rate falls they are averaged over many batches and then frozen, and the weights adapt.
    """
    for module in network.modules():
        if isinstance(module, nn.BatchNorm2d):
            module.momentum = 0.03 if rate > SETTLE else 0.004
            module.train(rate > FREEZE)


@torch.no_grad()
def accuracy(network: Network, crops: list[Crop]) -> float:
    """Percent of crops read right by greedy decoding, ignoring case and punctuation."""
    right = 0
    for crop in crops:
        pixels = crop.pixels
        width = max(round(pixels.shape[1] / pixels.shape[0] * STRIP_HEIGHT / 8) * 8, 32)
        strip = cv2.resize(pixels, (width, STRIP_HEIGHT), interpolation=cv2.INTER_AREA)
        outputs = network(standardise(torch.from_numpy(strip)[None, None]))
        codes = outputs[0, :, : OUTPUTS[0]].argmax(1)
        read = "".join(ALPHABET[code - 1] for code in codes.unique_consecutive() if code)
        right += crop.says(read)
    return 100 * right / len(crops)
