"""Lexicon and settings files, as text."""

from pathlib import Path

from edgeread.errors import SettingsError, reason


def read_text(path: Path) -> str:
    """UTF-8, with or without a byte-order mark, and with any line ends."""
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise SettingsError(f"{path}: {reason(error)}") from error
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise SettingsError(f"{path}: not UTF-8 text; save it as UTF-8")
    return text
