"""The line recognizer: a fully convolutional network that scores every fourth column."""

import math
from collections.abc import Sequence

import torch
from torch import nn

from export.synth.alphabets import BASIC
from export.training.blocks import Block, Pair

STRIDE = 4
REACH = 24  # how far, in pixels, a column is asked to see a word's end
EDGES = 4  # the way to a word's two ends, and its top and bottom
BASIC_KINDS = 3  # those of a checkpoint that doesn't say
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

    def __init__(
        self, shape: Sequence[Layer] = SHAPE, alphabet: str = BASIC, kinds: int = BASIC_KINDS
    ) -> None:
        super().__init__()
        self.shape, self.alphabet, self.kinds = list(shape), alphabet, kinds
        self.outputs = [1 + len(alphabet), EDGES, kinds]  # class 0 is CTC's blank
        inputs = [1, *(layer[0] for layer in shape)]
        self.layers = nn.Sequential(*(Block(inputs[n], *layer) for n, layer in enumerate(shape)))
        self.columns = math.prod(layer[2][1] for layer in shape) // STRIDE
        self.head = nn.Linear(inputs[-1], self.columns * sum(self.outputs))
        for weight in self.parameters():
            if weight.ndim == 4:
                weight.data = weight.data.contiguous(memory_format=torch.channels_last)

    def forward(self, strips: torch.Tensor) -> torch.Tensor:
        outputs: torch.Tensor = self.head(self.layers(strips).squeeze(2).transpose(1, 2))
        return outputs.reshape(strips.shape[0], -1, sum(self.outputs))
