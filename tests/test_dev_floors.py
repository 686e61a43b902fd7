"""Floors on real photos, a point or two under the figures in docs/results.md.

The photos aren't in the repository, so these tests run only when named:

    EDGEREAD_DEV=FOLDER pytest tests/test_dev_floors.py
"""

import os
from pathlib import Path

import pytest

from edgeread import Reader
from export.measure.evaluate import evaluate

DEV = Path(os.environ["EDGEREAD_DEV"])


@pytest.mark.parametrize(
    ("preset", "photos", "figure", "floor"),
    [
        ("default", "icdar2013", "f", 83.2),
        ("default", "svt", "r", 74.5),
        ("default", "icdar2015", "f", 69.0),
        ("thorough", "icdar2013", "f", 84.7),
        ("thorough", "svt", "r", 78.0),
        ("thorough", "icdar2015", "f", 71.5),
    ],
)
def test_words_are_read_in_real_photos(preset, photos, figure, floor):
    assert evaluate(Reader(preset).read, DEV / photos)["word"][figure] >= floor


@pytest.mark.parametrize("preset", ["default", "thorough"])
def test_photos_without_text_are_met_with_silence(preset):
    assert evaluate(Reader(preset).read, DEV / "no_text")["with_words"] <= 1
