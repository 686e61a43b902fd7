"""Where the package keeps its data."""

from pathlib import Path

MODELS = Path(__file__).parents[1] / "models"
