"""How scikit-learn's nearest-neighbour search is written as ONNX."""

from typing import Any

import numpy as np
from skl2onnx import update_registered_converter
from skl2onnx.algebra import onnx_ops as ops
from skl2onnx.common.data_types import FloatTensorType
from sklearn.neighbors import KNeighborsClassifier

from edgeread.papers.neumann_matas.knn import NEIGHBOURS
from export.training import onnx_forms

QUANTUM = 1 / 40  # features are stored as bytes, in steps of this size


class Neighbours(KNeighborsClassifier):  # type: ignore[misc]
    """Exports as the distances and classes of the nearest templates, not as a vote."""


def _outputs(scope: Any, model: Any, inputs: Any, custom_parsers: Any = None) -> Any:
    operator = scope.declare_local_operator("EdgereadNeighbours", model)
    operator.inputs = inputs
    for name in ("distances", "classes"):
        output = scope.declare_local_variable(name, FloatTensorType([None, NEIGHBOURS]))
        operator.outputs.append(output)
    return operator.outputs


def _convert(scope: Any, operator: Any, container: Any) -> None:
    """Distances as one Gemm and a TopK: |x - t|^2 = |x|^2 - 2 x.t + |t|^2."""
    knn, [rows], (distances_out, classes_out) = (
        operator.raw_operator,
        operator.inputs,
        operator.outputs,
    )
    version = {"op_version": onnx_forms.OPSETS[""]}
    templates = knn._fit_X
    stored = ops.OnnxCast((templates / QUANTUM).round().astype(np.uint8).T, to=1, **version)
    template_squares = (templates**2).sum(1).astype(np.float32)
    partial = ops.OnnxGemm(rows, stored, template_squares, alpha=-2 * QUANTUM, **version)
    nearest = ops.OnnxTopK(partial, np.array([knn.n_neighbors]), largest=0, **version)
    values, indices = nearest[0], nearest[1]
    row_squares = ops.OnnxReduceSumSquare_13(rows, axes=[1], **version)
    squares = ops.OnnxRelu(ops.OnnxAdd(values, row_squares, **version), **version)
    distances = ops.OnnxSqrt(squares, output_names=[distances_out], **version)
    labels = knn._y.astype(np.float32)
    classes = ops.OnnxGather(labels, indices, output_names=[classes_out], **version)
    distances.add_to(scope, container)
    classes.add_to(scope, container)


update_registered_converter(
    Neighbours, "EdgereadNeighbours", lambda _: None, _convert, parser=_outputs
)
