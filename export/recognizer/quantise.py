"""A recognizer with 8-bit weights and activations, for processors that multiply those faster."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnxruntime import quantization

from edgeread.core.arrays import Bytes, Floats
from edgeread.core.bands import Bands
from edgeread.recognition.line_recognizer import ROWS
from edgeread.scene import Scene

PERCENTILE = 99.995  # of each layer's activations that its range holds; outliers would waste steps
PIECE = 64  # columns: the calibrator needs inputs of one shape


class _Pieces(quantization.CalibrationDataReader):  # type: ignore[misc]
    def __init__(self, strips: Sequence[Bytes]) -> None:
        self._pieces = (_standardised(s)[..., :PIECE] for s in strips if s.shape[1] >= PIECE)

    def get_next(self) -> dict[str, Floats] | None:
        piece = next(self._pieces, None)
        return None if piece is None else {"strips": piece}


def _standardised(strip: Bytes) -> Floats:
    width = strip.shape[1]
    whole = Bands.of((0, ROWS / 2), (width, ROWS / 2), ROWS)
    return Scene(strip).cut(whole, ROWS, np.array([width]))[0][None, None]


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
    with tempfile.TemporaryDirectory() as folder:
        onnx.save(model, full := Path(folder, "full.onnx"))
        quantization.quantize_static(
            full,
            target,
            _Pieces(strips),
            nodes_to_quantize=[name for name in layers[2:] if "head" not in name],
            per_channel=True,
            reduce_range=True,  # x86 processors without VNNI would overflow on all eight bits
            activation_type=quantization.QuantType.QUInt8,
            calibrate_method=quantization.CalibrationMethod.Percentile,
            extra_options={"CalibPercentile": PERCENTILE},
        )
