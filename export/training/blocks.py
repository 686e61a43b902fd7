"""The convolutional block that all the networks are made of, and their export to ONNX."""

import io
import warnings

import onnx
import torch
from torch import nn

from export.training.onnx_forms import OPSETS, halve_weights

Pair = tuple[int, int]


class Block(nn.Module):
    """Convolution, batch normalisation and ReLU; residual when the shape allows."""

    def __init__(
        self,
        before: int,
        after: int,
        kernel: Pair,
        stride: Pair = (1, 1),
        dilation: int = 1,
        padding: Pair | None = None,
    ) -> None:
        super().__init__()
        rows, columns = kernel
        padding = padding or (0 if columns == 1 else (rows - 1) // 2, (columns - 1) // 2 * dilation)
        self.convolution = nn.Conv2d(
            before, after, kernel, stride, padding, (1, dilation), bias=False
        )
        self.normalise = nn.BatchNorm2d(after, momentum=0.03)
        self.residual = before == after and stride == (1, 1)
        nn.init.constant_(self.normalise.weight, 0.4 if self.residual else 1)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        y = self.normalise(self.convolution(x))
        return torch.relu_(y + x if self.residual else y)


def to_onnx(network: nn.Module, example: torch.Tensor, outputs: list[str]) -> onnx.ModelProto:
    """The network with free batch size and width, its normalisation folded and weights halved."""
    file = io.BytesIO()
    axes = {"strips": {0: "count", 3: "width"}} | {
        name: {0: "count", 1: "columns"} for name in outputs
    }
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (example,),
            file,  # type: ignore[arg-type]
            input_names=["strips"],
            output_names=outputs,
            dynamic_axes=axes,
            opset_version=OPSETS[""],
            dynamo=False,
        )
    model = onnx.load_from_string(file.getvalue())
    halve_weights(model)
    return model
