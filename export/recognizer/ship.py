"""Export a checkpoint of the line recognizer to ONNX."""

import argparse
from pathlib import Path

import torch
from torch import nn

from edgeread.core.paths import MODELS
from edgeread.recognition import line_recognizer
from export.recognizer.checkpoint import COMMITTED, Checkpoint
from export.recognizer.network import Network
from export.synth.alphabets import LETTERS, LOOKALIKES, Kind, folded
from export.training import onnx_forms
from export.training.blocks import to_onnx


class Probabilities(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, strips: torch.Tensor) -> tuple[torch.Tensor, ...]:
        characters, edges, kinds = self.network(strips).split(self.network.outputs, 2)
        return characters.softmax(2), edges, kinds.mean(1).softmax(1)


def ship(saved: Checkpoint, path: Path) -> None:
    example = torch.zeros(1, 1, line_recognizer.ROWS, 64)
    model = to_onnx(Probabilities(saved.network), example, ["characters", "edges", "kinds"])
    alphabet, kinds = saved.network.alphabet, list(Kind)[: saved.network.kinds]
    facts = {"alphabet": alphabet, "kinds": " ".join(kind.name.lower() for kind in kinds)}
    if set(alphabet).issuperset(folded("".join(LETTERS))):
        facts["lookalikes"] = " ".join(LOOKALIKES)
    onnx_forms.save(model, path, "recognizer", line_recognizer.INPUTS, trained=str(saved), **facts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path, nargs="?", default=COMMITTED)
    parser.add_argument("--output", type=Path, default=MODELS / "recognizer.onnx")
    options = parser.parse_args()
    saved = Checkpoint.load(options.checkpoint)
    ship(saved, options.output)
    print(f"{options.output}: {saved}")


if __name__ == "__main__":
    main()
