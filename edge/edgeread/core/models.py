"""ONNX models, checked against the code that feeds them."""

import os
import platform
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from edgeread.core.arrays import Floats
from edgeread.core.paths import MODELS
from edgeread.errors import ModelError, reason

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it only takes effect before the import

import onnxruntime

FORMAT = "1"


def _why_refused(error: Exception) -> str:
    if re.search(r"Unsupported model IR version|official support|NOT_IMPLEMENTED", str(error)):
        version = onnxruntime.__version__
        return f"too new for ONNX Runtime {version}: pip install --upgrade onnxruntime"
    if isinstance(error, MemoryError) or "bad_alloc" in str(error):
        return "too large for the memory available"
    return "damaged, or not an ONNX model"


class Model:
    """One session on one thread; callers get their parallelism by sharing it between threads."""

    def __init__(self, path: Path) -> None:
        self.path = path
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every input size
        options.log_severity_level = 4
        try:
            content = path.read_bytes()
        except OSError as error:
            raise ModelError(f"{path}: {reason(error)}") from error
        try:
            self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
            first = self._session.get_inputs()[0]
            self._input, self.input_shape = first.name, first.shape
        except Exception as error:  # ONNX Runtime's exceptions share no narrower base
            raise ModelError(f"{path}: {_why_refused(error)}") from error
        self.metadata: dict[str, str] = self._session.get_modelmeta().custom_metadata_map
        self.kind = self.metadata.get("edgeread.kind")

    def __reduce__(self) -> tuple[type["Model"], tuple[Path]]:
        return Model, (self.path.absolute(),)

    def require(self, kind: str, inputs: Sequence[str]) -> "Model":
        """Refuse a model of another kind or format, or one trained on other inputs."""
        for key, wanted in {"kind": kind, "format": FORMAT, "inputs": " ".join(inputs)}.items():
            found = self.metadata.get(f"edgeread.{key}")
            if found != wanted:
                raise ModelError(
                    f"{self.path}: doesn't fit this edgeread, which needs {key} {wanted!r}, "
                    f"not {found!r}"
                )
        return self

    def run(self, batch: Floats) -> list[Floats]:
        try:
            return list(self._session.run(None, {self._input: np.asarray(batch, np.float32)}))
        except Exception as error:
            raise ModelError(f"{self.path}: failed to run: {reason(error)}") from error

    def probability(self, rows: Floats) -> Floats:
        """A binary classifier's probability of the positive class for each row."""
        return self.run(rows)[-1][:, -1] if len(rows) else np.empty(0, np.float32)


def multiplies_bytes_quickly() -> bool:
    """Whether 8-bit weights pay. An ARM core needs dot-product instructions: a Pi 5, not a 4."""
    return platform.machine() == "x86_64" or " asimddp" in Path("/proc/cpuinfo").read_text()


@cache
def fastest_form(name: str, folder: Path = MODELS) -> Model:
    """A model with 8-bit weights, if it has such a form and that is faster on this processor."""
    quantised = folder / f"{name}.int8.onnx"
    pays = quantised.exists() and multiplies_bytes_quickly()
    return Model(quantised if pays else folder / f"{name}.onnx")


@cache
def shipped(kind: str, inputs: tuple[str, ...], folder: Path = MODELS) -> Model:
    """A stage's model, loaded once for all the readers of a process."""
    return fastest_form(kind, folder).require(kind, inputs)
