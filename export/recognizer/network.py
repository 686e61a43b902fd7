"""The line recognizer: a fully convolutional network that scores every fourth column."""

import torch
from torch import nn

from export.blocks import Block
from export.synth.fonts import ALPHABET
from export.synth.strips import Kind

STRIDE = 4
REACH = 24  # how far, in pixels, a column is asked to see a word's end
OUTPUTS = (1 + len(ALPHABET), 4, len(Kind))  # the blank and the characters, edges, kind


class Network(nn.Module):
    """Standardised strips (strip, 1, 32, width) to raw outputs (strip, width / 4, channel)."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            Block(1, 16, (4, 4), (2, 2)),
            Block(16, 48, (3, 3), (2, 2)),
            Block(48, 48, (3, 3)),
            Block(48, 96, (3, 3), (2, 1)),
            Block(96, 96, (3, 3)),
            Block(96, 192, (4, 1)),
            *(Block(192, 192, (1, 3), dilation=dilation) for dilation in (1, 2, 4, 1)),
        )
        self.head = nn.Linear(192, sum(OUTPUTS))

    def forward(self, strips: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = self.head(self.layers(strips).squeeze(2).transpose(1, 2))
        return outputs


def standardise(pixels: torch.Tensor) -> torch.Tensor:
    """Zero mean and about unit spread for each strip; the constant keeps flat noise small."""
    centred = pixels.float() - pixels.float().mean((2, 3), keepdim=True)
    return centred / (centred.square().mean((2, 3), keepdim=True) + 9).sqrt()
