"""Networks with 8-bit weights and activations, for processors that multiply those faster."""

import copy
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from onnxruntime import quantization
from torch.nn import functional

from edgeread.core.arrays import Floats
from edgeread.core.models import Model

PERCENTILE = 99.993  # of each layer's activations that its range holds; outliers would waste steps
STEPS = 64  # of a weight, each way: x86 processors without VNNI would overflow on all eight bits
DAMPING = 0.01  # of the inputs' mean square, added to each so that their moments can be inverted


class _Examples(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, name: str, examples: Sequence[Floats]) -> None:
        self._feeds = ({name: example} for example in examples)

    def get_next(self) -> dict[str, Floats] | None:
        return next(self._feeds, None)


def rounded(weights: Floats, moments: Floats) -> Floats:
    """Each row in whole steps, with each weight's error made up for by the weights after it.

    `moments` are the second moments of the inputs. This is the GPTQ of Frantar et al. (2023). A
    row's largest weight stays as it is, since the quantiser takes the row's step from it.
    """
    damped = moments + DAMPING * moments.diagonal().mean() * np.eye(len(moments))
    spread = np.linalg.cholesky(np.linalg.inv(damped)).T
    largest, steps = np.abs(weights).argmax(1), np.abs(weights).max(1).clip(1e-12) / STEPS
    result = weights.astype(float)
    for n, shares in enumerate(spread):
        nearest = (result[:, n] / steps).round().clip(-STEPS, STEPS) * steps
        nearest = np.where(largest == n, weights[:, n], nearest)
        result[:, n:] -= np.outer(result[:, n] - nearest, shares[n:] / shares[n])
    return result.astype(np.float32)


def _moments(layer: onnx.NodeProto, inputs: Sequence[Floats]) -> Floats:
    """Of the windows that a convolution sees."""
    given = {field.name: tuple(field.ints) for field in layer.attribute}
    geometry = given["kernel_shape"], given["dilations"], given["pads"][:2], given["strides"]
    windows = functional.unfold(torch.from_numpy(np.concatenate(inputs)), *geometry)
    rows = windows.transpose(1, 2).flatten(0, 1)
    return np.asarray((rows.T @ rows).numpy(), float)


def _round_layers(
    model: onnx.ModelProto, nodes: list[str], examples: Sequence[Floats], scratch: Path
) -> None:
    layers = [node for node in model.graph.node if node.op_type == "Conv" and node.name in nodes]
    probe = copy.deepcopy(model)
    del probe.graph.output[:]
    probe.graph.output.extend(onnx.ValueInfoProto(name=layer.input[0]) for layer in layers)
    onnx.save(probe, scratch)
    inputs = zip(*map(Model(scratch).run, examples), strict=True)
    tensors = {tensor.name: tensor for tensor in model.graph.initializer}
    for layer, own in zip(layers, inputs, strict=True):
        weights = numpy_helper.to_array(tensors[name := layer.input[1]])
        rows = rounded(weights.reshape(len(weights), -1), _moments(layer, own))
        tensors[name].CopyFrom(numpy_helper.from_array(rows.reshape(weights.shape), name))


def quantised(
    model: onnx.ModelProto, nodes: list[str], examples: Sequence[Floats]
) -> onnx.ModelProto:
    """A copy with these nodes in 8 bits, fitted to some inputs of one shape."""
    model = copy.deepcopy(model)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "model.onnx")
        _round_layers(model, nodes, examples, path)
        onnx.save(model, path)
        quantization.quantize_static(
            path,
            path,
            _Examples(model.graph.input[0].name, examples),
            nodes_to_quantize=nodes,
            per_channel=True,
            reduce_range=True,
            activation_type=quantization.QuantType.QUInt8,
            calibrate_method=quantization.CalibrationMethod.Percentile,
            extra_options={"CalibPercentile": PERCENTILE},
        )
        return onnx.load(path)
