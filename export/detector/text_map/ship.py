"""The text map as ONNX models: in floating point, and with 8-bit weights and activations."""

import random
import tempfile
import warnings
from pathlib import Path

import onnx
import torch
from onnxruntime import quantization

from edgeread.core.arrays import Floats
from edgeread.detection.text_map import INPUTS
from export.detector.text_map.examples import Example, batch_of
from export.detector.text_map.network import Network
from export.training import onnx_forms

PERCENTILE = 99.999  # of each layer's activations that its range holds; outliers would waste steps


class _Crops(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, examples: list[Example]) -> None:
        self._crops = iter(batch_of(random.Random(0), examples).inputs)

    def get_next(self) -> dict[str, Floats] | None:
        crop = next(self._crops, None)
        return None if crop is None else {"planes": crop[None]}


def _export(network: Network, path: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.eval(),
            (torch.zeros(1, 1, 64, 64),),
            path,
            input_names=["planes"],
            output_names=["cells"],
            dynamic_axes={"planes": {2: "rows", 3: "columns"}},
            opset_version=onnx_forms.OPSETS[""],
            dynamo=False,
        )


def ship(network: Network, examples: list[Example], folder: Path) -> None:
    """Write both forms. In the 8-bit one, the first convolution and the head stay as they are."""
    with tempfile.TemporaryDirectory() as scratch:
        _export(network, path := Path(scratch, "text-map.onnx"))
        model = onnx.load(path)
        inner = [node.name for node in model.graph.node[2:]]
        quantization.quantize_static(
            path,
            path,
            _Crops(examples),
            nodes_to_quantize=[name for name in inner if name.count("/") > 1 or name == "/Add"],
            per_channel=True,
            reduce_range=True,  # x86 processors without VNNI would overflow on all eight bits
            activation_type=quantization.QuantType.QUInt8,
            calibrate_method=quantization.CalibrationMethod.Percentile,
            extra_options={"CalibPercentile": PERCENTILE},
        )
        onnx_forms.save(onnx.load(path), folder / "text-map.int8.onnx", "text-map", INPUTS)
    onnx_forms.halve_weights(model)
    onnx_forms.save(model, folder / "text-map.onnx", "text-map", INPUTS)
