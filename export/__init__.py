"""Training, ONNX export, evaluation and benchmarks. Run from the repository root."""

import os

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
