"""The text map's network, and its loss."""

import torch
from torch import nn
from torch.nn import functional

from export.detector.text_map.examples import Batch
from export.training.blocks import Block

FIELDS = 6  # text, log2 of the height, the doubled angle (2), the offset (2)
TYPICAL = (-3.0, 3.5, 0, 0, 0, 0)  # what an untrained network says
SPREAD = (2.0, 1, 1, 1, 2, 2)


class Network(nn.Module):
    """The pixels of cells (plane, row, column, 16) to their fields (plane, row, column, FIELDS).

    The head works at every eighth pixel and answers for four cells, which is much cheaper than
    going back up to every fourth.
    """

    def __init__(self) -> None:
        super().__init__()
        self.fine = nn.Sequential(
            Block(16, 32, (2, 2), padding=(1, 1)),
            Block(32, 32, (3, 3), (2, 2), padding=(0, 0)),
            Block(32, 32, (3, 3)),
            Block(32, 32, (3, 3)),
        )
        self.coarse = nn.Sequential(
            Block(32, 64, (3, 3), (2, 2)),
            Block(64, 64, (3, 3)),
            Block(64, 64, (3, 3)),
            nn.Conv2d(64, 32, 1),
            nn.Upsample(scale_factor=2),
        )
        self.joint = nn.Sequential(Block(32, 48, (3, 3)), Block(48, 48, (1, 1)))
        self.head = nn.Linear(48, 4 * FIELDS)

    def forward(self, planes: torch.Tensor) -> torch.Tensor:
        fine = self.fine(planes.permute(0, 3, 1, 2))
        features = self.joint(fine + self.coarse(fine)).permute(0, 2, 3, 1)
        with torch.autocast("cpu", enabled=False):
            weight = self.head.weight * torch.tensor(SPREAD * 4)[:, None]
            bias = self.head.bias + torch.tensor(TYPICAL * 4)
            blocks = functional.linear(features.float(), weight, bias)
        count, rows, columns = blocks.shape[:3]
        cells = blocks.reshape(count, rows, columns, 2, 2 * FIELDS).transpose(2, 3)
        return cells.reshape(count, 2 * rows, 2 * columns, FIELDS)


def losses(cells: torch.Tensor, batch: Batch) -> torch.Tensor:
    """For text, height, angle and offset."""
    _, text, text_weight, geometry, geometry_weight = map(torch.from_numpy, batch)
    logit = cells[..., 0]
    hardness = 0.25 + (logit.detach().sigmoid() - text).abs()
    entropy = functional.binary_cross_entropy_with_logits(logit, text, reduction="none")
    on_text = geometry_weight > 0
    found, wanted, weight = cells[on_text], geometry[on_text], geometry_weight[on_text]
    errors = functional.smooth_l1_loss(found[:, 1:], wanted, reduction="none", beta=0.05)
    parts = (
        2 * entropy * hardness * text_weight,
        weight * errors[:, 0],
        weight * errors[:, 1:3].sum(1) * 0.5,
        weight * errors[:, 3:].sum(1) * 2 / wanted[:, 0].exp2().clamp(min=6),
    )
    return torch.stack([part.sum() for part in parts]) * (10 / text.numel())
