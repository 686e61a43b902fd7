"""The text map as ONNX models: in floating point, and with 8-bit weights and activations."""

import io
import random
import warnings
from pathlib import Path

import onnx
import torch

from edgeread.detection.text_map import INPUTS
from export.detector.text_map.examples import Example, batch_of
from export.detector.text_map.network import Network
from export.training import onnx_forms
from export.training.quantisation import quantised

OUTER = ("/Transpose", "/Add")  # the nodes outside the blocks that are quantised too


def _exported(network: Network) -> onnx.ModelProto:
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (torch.zeros(1, 16, 16, 16),),
            file,  # type: ignore[arg-type]
            input_names=["planes"],
            output_names=["cells"],
            dynamic_axes={"planes": {1: "rows", 2: "columns"}},
            opset_version=onnx_forms.OPSETS[""],
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def ship(network: Network, examples: list[Example], folder: Path) -> None:
    """Write both forms. In the 8-bit one, the head stays as it is."""
    model, crops = _exported(network), batch_of(random.Random(0), examples).inputs
    inner = [n.name for n in model.graph.node if n.name.count("/") > 1 or n.name in OUTER]
    small = quantised(model, inner, list(crops[:, None]))
    onnx_forms.save(small, folder / "text-map.int8.onnx", "text-map", INPUTS)
    onnx_forms.halve_weights(model)
    onnx_forms.save(model, folder / "text-map.onnx", "text-map", INPUTS)
