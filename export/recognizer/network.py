"""The line recognizer: a fully convolutional network that scores every fourth column."""

import math
from collections.abc import Sequence

import torch
from torch import nn

from export.synth.fonts import ALPHABET
from export.synth.strips import Kind
from export.training.blocks import Block, Pair

STRIDE = 4
REACH = 24  # how far, in pixels, a column is asked to see a word's end
OUTPUTS = (1 + len(ALPHABET), 4, len(Kind))  # the blank and the characters, edges, kind
Layer = tuple[int, Pair, Pair, int]  # channels, kernel, stride, dilation
SHAPE: list[Layer] = [
    (16, (4, 4), (2, 2), 1),
    (32, (3, 3), (2, 2), 1),
    (32, (3, 3), (1, 1), 1),
    (64, (3, 4), (2, 2), 1),
    (64, (3, 3), (1, 1), 1),
    (128, (3, 3), (2, 1), 1),
    (128, (3, 3), (1, 1), 1),
    (192, (2, 1), (1, 1), 1),
    (192, (1, 3), (1, 1), 1),
    (192, (1, 3), (1, 1), 2),
    (192, (1, 3), (1, 1), 1),
]


class Network(nn.Module):
    """Standardised strips (strip, 1, 32, width) to raw outputs (strip, width / 4, channel).

    Layers that step eight pixels cost half as much, and the head then scores two columns a step.
    """

    def __init__(self, shape: Sequence[Layer] = SHAPE) -> None:
        super().__init__()
        self.shape = list(shape)
        inputs = [1, *(layer[0] for layer in shape)]
        self.layers = nn.Sequential(*(Block(inputs[n], *layer) for n, layer in enumerate(shape)))
        columns = math.prod(layer[2][1] for layer in shape) // STRIDE
        self.head = nn.Linear(inputs[-1], columns * sum(OUTPUTS))
        for weight in self.parameters():
            if weight.ndim == 4:
                weight.data = weight.data.contiguous(memory_format=torch.channels_last)

    def forward(self, strips: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = self.head(self.layers(strips).squeeze(2).transpose(1, 2))
        return outputs.reshape(strips.shape[0], -1, sum(OUTPUTS))


def standardise(pixels: torch.Tensor) -> torch.Tensor:
    """Zero mean and about unit spread for each strip; the constant keeps flat noise small."""
    centred = pixels.float() - pixels.float().mean((2, 3), keepdim=True)
    return centred / (centred.square().mean((2, 3), keepdim=True) + 9).sqrt()
