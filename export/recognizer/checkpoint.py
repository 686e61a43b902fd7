"""A recognizer's shape and weights on disk, with how much training they have had."""

from pathlib import Path
from typing import NamedTuple

import torch

from export.recognizer.network import BASIC_KINDS, Network
from export.synth.alphabets import BASIC

COMMITTED = Path(__file__).parents[1] / "weights/recognizer.pt"


class Checkpoint(NamedTuple):
    network: Network
    strips: int = 0
    core_seconds: float = 0
    gpu_seconds: float = 0

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        saved = torch.load(path, "cpu")
        network = Network(
            saved.pop("shape"), saved.pop("alphabet", BASIC), saved.pop("kinds", BASIC_KINDS)
        )
        network.load_state_dict(saved.pop("weights"))
        return cls(network, **saved)

    def save(self, path: Path) -> None:
        state = self.network.state_dict()
        weights = {k: (v.half() if v.is_floating_point() else v).cpu() for k, v in state.items()}
        effort = {name: getattr(self, name) for name in self._fields[1:]}
        partial = path.with_suffix(".partial")
        design = {name: getattr(self.network, name) for name in ("shape", "alphabet", "kinds")}
        torch.save({**design, "weights": weights, **effort}, partial)
        partial.replace(path)

    def __str__(self) -> str:
        return (
            f"{self.strips / 1e6:.2f}M strips, {self.core_seconds / 3600:.2f} core-hours, "
            f"{self.gpu_seconds / 60:.0f} GPU minutes"
        )
