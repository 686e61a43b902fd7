"""A recognizer with 8-bit weights and activations, for processors that multiply those faster."""

from collections.abc import Sequence
from pathlib import Path

import onnx
from onnx import numpy_helper

from edgeread.core.arrays import Bytes
from export.recognizer.cutting import standardised
from export.training.quantisation import quantised

PIECE = 96  # columns: the quantiser needs inputs of one shape


def _with_full_weights(model: onnx.ModelProto) -> onnx.ModelProto:
    """Undoes `halve_weights`, whose casts the quantiser can't see through."""
    weights = {tensor.name: tensor for tensor in model.graph.initializer}
    for node in [n for n in model.graph.node if n.op_type == "Cast" and n.input[0] in weights]:
        half = weights[node.input[0]]
        half.CopyFrom(
            numpy_helper.from_array(numpy_helper.to_array(half).astype("f4"), node.output[0])
        )
        model.graph.node.remove(node)
    return model


def quantise(source: Path, target: Path, strips: Sequence[Bytes]) -> None:
    """The first convolution and the head stay in floating point."""
    model = _with_full_weights(onnx.load(source))
    layers = [node.name for node in model.graph.node if node.op_type in ("Conv", "Add", "Relu")]
    inner = [name for name in layers[2:] if "head" not in name]
    long = (strip for strip in strips if strip.shape[1] >= PIECE)
    pieces = [standardised(strip[None], strip.shape[1])[None, ..., :PIECE] for strip in long]
    onnx.save(quantised(model, inner, pieces), target)
