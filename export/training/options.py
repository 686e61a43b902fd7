"""The options that every training command takes."""

import argparse
from pathlib import Path

import cv2

from edgeread.core.paths import MODELS


def training_parser(description: str | None, models: bool = True) -> argparse.ArgumentParser:
    """Also keeps OpenCV to one thread, which is faster on small images and safe to fork."""
    cv2.setNumThreads(0)
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("train", type=Path, help="the folder of public training sets")
    parser.add_argument("--assets", type=Path, default=Path("build/assets"), help="fonts and words")
    parser.add_argument("--seed", type=int, default=0)
    if models:
        parser.add_argument("--models", type=Path, default=MODELS, help="the folder to write to")
    return parser
