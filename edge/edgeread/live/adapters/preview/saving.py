"""Regions written into a settings file, whose other settings and comments stay as they are."""

import os
import stat
import tempfile
from collections.abc import MutableMapping, Sequence
from contextlib import suppress
from dataclasses import MISSING, fields, is_dataclass
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import AoT, Comment, Table

from edgeread.errors import SettingsError, reason
from edgeread.settings import Region, Settings, read_text


def as_table(section: Any) -> dict[str, Any]:
    """The settings of a section that differ from their defaults."""
    table = {}
    for field in fields(section):
        value = getattr(section, field.name)
        if field.default is MISSING or value != field.default:
            plain = list(value) if isinstance(value, tuple) else value
            table[field.name] = as_table(value) if is_dataclass(value) else plain
    return table


def _update(table: MutableMapping[str, Any], wanted: dict[str, Any]) -> None:
    """Touch only what differs, so that the rest keeps its form and its comments."""
    for key in [key for key in table if key not in wanted]:
        del table[key]
    for key, value in wanted.items():
        if isinstance(value, dict):
            if key not in table:
                table[key] = tomlkit.inline_table()
            _update(table[key], value)
        elif table.get(key) != value:
            table[key] = value


def _comments(table: Table) -> list[Comment]:
    return [item for _, item in table.value.body if isinstance(item, Comment)]


def with_regions(text: str, regions: Sequence[Region]) -> str:
    document = tomlkit.parse(text)
    tables = document.get("regions")
    if not isinstance(tables, AoT):
        document.pop("regions", None)
        tables = tomlkit.aot()
    names = [region.name for region in regions]
    unused = [table for table in tables if table.get("name") not in names]
    for region in regions:
        same = [table for table in tables if table.get("name") == region.name]
        table = same[0] if same else unused.pop(0) if unused else tomlkit.table()  # or renamed
        _update(table, as_table(region))
        if not any(table is other for other in tables):
            tables.append(table)
    for table in unused:
        del tables[[other is table for other in tables].index(True)]
    if "regions" not in document and regions:
        document.append("regions", tables)
    # Comments after a table's last key count as its own, but may be about what follows.
    kept = [comment.as_string() for table in unused for comment in _comments(table)]
    return tomlkit.dumps(document) + "".join(kept)


def _replace(path: Path, text: str) -> None:
    """The file is either the old one or the new, even if the power fails."""
    status = path.stat()
    if not status.st_mode & stat.S_IWUSR or not os.access(path, os.W_OK):
        raise PermissionError("it is read-only")
    newline = "\r\n" if b"\r\n" in path.read_bytes() else "\n"
    descriptor, name = tempfile.mkstemp(prefix=f".{path.name}.", dir=path.parent)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8", newline=newline) as file:
            file.write(text)
            file.flush()
            with suppress(PermissionError):  # only root can give a file away
                os.fchown(descriptor, status.st_uid, status.st_gid)
            os.fchmod(descriptor, stat.S_IMODE(status.st_mode))
            os.fsync(descriptor)
        Path(name).replace(path)
    finally:
        Path(name).unlink(missing_ok=True)


def save(path: Path, regions: Sequence[Region]) -> None:
    """Raises SettingsError, and leaves the file as it was, if that can't be done."""
    Settings.load(path)  # it may have been edited, and spoilt, meanwhile
    text = with_regions(read_text(path), regions)
    if set(Settings.parse(text, path).regions) != set(regions):
        raise SettingsError(f"{path}: its regions are written in a form that can't be changed")
    try:
        _replace(path.resolve(), text)
    except OSError as error:
        raise SettingsError(f"{path}: {reason(error)}") from None
