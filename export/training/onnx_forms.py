"""Export to ONNX in the forms that run fastest, with the metadata that the runtime checks."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper
from skl2onnx import to_onnx, update_registered_converter
from skl2onnx.algebra import onnx_ops as ops
from skl2onnx.common.data_types import FloatTensorType
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC

from edgeread.core.models import FORMAT

OPSETS = {"": 17, "ai.onnx.ml": 3}
IR_VERSION = 8  # the oldest supported ONNX Runtime reads it


def adaboost(trees: int, depth: int, seed: int) -> Any:
    """Real AdaBoost: boosting of the exponential loss with real-valued leaves.

    Its probability, 1 / (1 + exp(-2 F)), is the paper's logistic correction.
    """
    return GradientBoostingClassifier(
        loss="exponential",
        n_estimators=trees,
        max_depth=depth,
        learning_rate=0.7,
        random_state=seed,
    )


class ProbableSvm(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """An RBF SVM whose margin is mapped to a probability by Platt's cross-validated sigmoid."""

    def __init__(self, cost: float, gamma: float) -> None:
        self.cost, self.gamma = cost, gamma

    def fit(self, rows: NDArray[Any], classes: NDArray[Any]) -> "ProbableSvm":
        self.svm_ = SVC(C=self.cost, gamma=self.gamma).fit(rows, classes)
        margins = cross_val_predict(self.svm_, rows, classes, cv=3, method="decision_function")
        self.sigmoid_ = LogisticRegression().fit(margins[:, None], classes)
        return self

    def transform(self, rows: NDArray[Any]) -> Any:
        return self.sigmoid_.predict_proba(self.svm_.decision_function(rows)[:, None])[:, 1:]


def _f32(values: Any) -> NDArray[np.float32]:
    return np.asarray(values, np.float32)


def _convert_svm(scope: Any, operator: Any, container: Any) -> None:
    """exp(-g |x - s|^2) as one Gemm: [x, |x|^2] against [2 g s, -g], plus -g |s|^2."""
    model, rows, version = operator.raw_operator, operator.inputs[0], {"op_version": OPSETS[""]}
    vectors, gamma = model.svm_.support_vectors_, model.gamma
    slope, offset = model.sigmoid_.coef_[0, 0], model.sigmoid_.intercept_
    squares = ops.OnnxReduceSumSquare_13(rows, axes=[1], **version)
    weights = np.vstack([2 * gamma * vectors.T, np.full(len(vectors), -gamma)])
    extended = ops.OnnxConcat(rows, squares, axis=1, **version)
    exponent = ops.OnnxGemm(extended, _f32(weights), _f32(-gamma * (vectors**2).sum(1)), **version)
    margin = ops.OnnxMatMul(
        ops.OnnxExp(exponent, **version), _f32(slope * model.svm_.dual_coef_.T), **version
    )
    logit = ops.OnnxAdd(margin, _f32(slope * model.svm_.intercept_ + offset), **version)
    ops.OnnxSigmoid(logit, output_names=operator.outputs[:1], **version).add_to(scope, container)


def _one_column(operator: Any) -> None:
    operator.outputs[0].type = FloatTensorType([None, 1])


update_registered_converter(ProbableSvm, "EdgereadProbableSvm", _one_column, _convert_svm)


def from_sklearn(estimator: Any, columns: int) -> onnx.ModelProto:
    options = {"zipmap": False} if isinstance(estimator, GradientBoostingClassifier) else None
    inputs = [("rows", FloatTensorType([None, columns]))]
    model: onnx.ModelProto = to_onnx(
        estimator, name="edgeread", initial_types=inputs, target_opset=OPSETS, options=options
    )
    return model


def halve_weights(model: onnx.ModelProto) -> None:
    """Store large weights as float16. ONNX Runtime casts them back once, when it loads."""
    for tensor in model.graph.initializer:
        if tensor.data_type == onnx.TensorProto.FLOAT and np.prod(tensor.dims) > 1000:
            name = tensor.name
            tensor.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(tensor).astype("f2"), name + ".half")
            )
            cast = helper.make_node("Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT)
            model.graph.node.insert(0, cast)


def save(model: onnx.ModelProto, path: Path, kind: str, inputs: Sequence[str], **more: str) -> None:
    facts = {"kind": kind, "format": FORMAT, "inputs": " ".join(inputs), **more}
    helper.set_model_props(model, {f"edgeread.{key}": value for key, value in facts.items()})
    model.ir_version = IR_VERSION
    onnx.checker.check_model(model)
    path.parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, path)
