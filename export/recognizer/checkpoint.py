"""A recognizer's shape and weights on disk, with how much training they have had."""

from pathlib import Path
from typing import NamedTuple

import torch

from export.recognizer.network import Layer, Network

COMMITTED = Path(__file__).parents[1] / "weights/recognizer.pt"
UNNAMED_SHAPE: list[Layer] = [  # of every checkpoint that doesn't hold its own
    (16, (4, 4), (2, 2), 1),
    (48, (3, 3), (2, 2), 1),
    (48, (3, 3), (1, 1), 1),
    (96, (3, 3), (2, 1), 1),
    (96, (3, 3), (1, 1), 1),
    (192, (4, 1), (1, 1), 1),
    *((192, (1, 3), (1, 1), dilation) for dilation in (1, 2, 4, 1)),
]


class Checkpoint(NamedTuple):
    network: Network
    strips: int = 0
    core_seconds: float = 0
    gpu_seconds: float = 0

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        saved = torch.load(path, "cpu")
        network = Network(saved.pop("shape", UNNAMED_SHAPE))
        network.load_state_dict(saved.pop("weights"))
        return cls(network, **saved)

    @classmethod
    def start(cls, path: Path) -> "Checkpoint":
        """A saved checkpoint, or an untrained network if there is no such file."""
        return cls.load(path) if path.exists() else cls(Network())

    def save(self, path: Path) -> None:
        state = self.network.state_dict()
        weights = {k: (v.half() if v.is_floating_point() else v).cpu() for k, v in state.items()}
        effort = {name: getattr(self, name) for name in self._fields[1:]}
        partial = path.with_suffix(".partial")
        torch.save({"shape": self.network.shape, "weights": weights, **effort}, partial)
        partial.replace(path)

    def __str__(self) -> str:
        return (
            f"{self.strips / 1e6:.2f}M strips, {self.core_seconds / 3600:.2f} core-hours, "
            f"{self.gpu_seconds / 60:.0f} GPU minutes"
        )
