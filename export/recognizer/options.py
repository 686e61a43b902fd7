"""The options of both of the recognizer's trainers."""

import argparse
from pathlib import Path

import torch

from export.recognizer.checkpoint import COMMITTED
from export.training.options import training_parser


def recognizer_parser(description: str | None, minutes: float) -> argparse.ArgumentParser:
    """Also keeps PyTorch to one thread: workers use the other cores."""
    torch.set_num_threads(1)
    parser = training_parser(description, models=False)
    parser.add_argument("--mined", type=Path, default=Path("build/mined.npz"))
    parser.add_argument("--resume", type=Path, default=COMMITTED, help="if it exists")
    parser.add_argument("--output", type=Path, default=Path("build/recognizer.pt"))
    parser.add_argument("--minutes", type=float, default=minutes)
    return parser
