"""Settings, grouped by concern, and their TOML file. docs/pi.md lists every key."""

import difflib
import re
import tomllib
import types
from dataclasses import dataclass, field, fields, is_dataclass
from math import ceil
from pathlib import Path
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

from edgeread.errors import SettingsError, reason

Command = Literal[
    "read", "stop", "next", "back", "repeat", "spell", "pause",
    "total", "date", "expiry", "mode", "continuous", "on-demand",
]  # fmt: skip
EngineName = Literal["espeak-ng", "speech-dispatcher", "piper", "none"]
Language = Literal[
    "any", "en", "es", "fr", "de", "ru", "uk", "bg", "sr", "el", "tr", "vi", "ro", "none"
]
ToldLanguage = Literal[
    "en", "es", "fr", "de", "ru", "uk", "bg", "sr", "el", "tr", "vi", "ro",
    "zh", "ja", "ko", "ar", "hi", "th",
]  # fmt: skip
PackName = Literal["chinese", "korean", "arabic", "devanagari", "thai"]
PresetName = Literal["default", "thorough", "neumann-matas", "yang"]
NAME = re.compile(r"[\w-]+")  # safe in an MQTT topic
Pixels = TypeVar("Pixels", bound=Any)  # an array; this module loads no NumPy


def read_text(path: Path) -> str:
    """A settings file, or a file that settings name.

    It is UTF-8, with or without a byte-order mark, and with any line ends.
    """
    try:
        text = path.read_text("utf-8-sig")
    except OSError as error:
        raise SettingsError(f"{path}: {reason(error)}") from error
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise SettingsError(f"{path}: not UTF-8 text; save it as UTF-8")
    return text


def within(default: Any, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


@dataclass(frozen=True)
class ReaderSettings:
    preset: PresetName = "default"
    threads: int = within(1, 1, 256)
    language: Language = "any"
    lexicon: Path | None = None
    strict: bool = False
    recognizer: Path | None = None


@dataclass(frozen=True)
class CameraSettings:
    source: str = "picamera"
    rotation: Literal[0, 90, 180, 270] = 0
    width: int = within(1280, 64, 4096)
    height: int = within(720, 64, 4096)
    fps: float = within(15.0, 0.1, 120)
    stall_seconds: float = within(3.0, 0.01, 600)


@dataclass(frozen=True)
class SpeechSettings:
    engine: EngineName = "espeak-ng"
    command: str | None = None
    voice: str | None = None
    rate: int = within(175, 80, 450)
    device: str | None = None
    hang_seconds: float = within(8.0, 0.01, 600)
    translate_command: str | None = None
    own_languages: tuple[ToldLanguage, ...] = ()  # text in these isn't translated
    translate_seconds: float = within(10.0, 0.01, 600)
    wake_seconds: float | None = within(None, 0, 5)


@dataclass(frozen=True)
class WatchSettings:
    mode: Literal["continuous", "on-demand"] = "continuous"
    guidance: bool = True
    forget_seconds: float = within(10.0, 0, 10**7)
    stale_seconds: float = within(5.0, 0, 10**7)
    hot_celsius: float = within(75.0, 0, 200)
    thermometer: Path = Path("/sys/class/thermal/thermal_zone0/temp")
    socket: Path | None = None


@dataclass(frozen=True)
class Buttons:
    """BCM pin numbers."""

    read: int | None = within(None, 0, 27)
    stop: int | None = within(None, 0, 27)
    repeat: int | None = within(None, 0, 27)
    spell: int | None = within(None, 0, 27)
    pause: int | None = within(None, 0, 27)
    mode: int | None = within(None, 0, 27)
    next: int | None = within(None, 0, 27)
    back: int | None = within(None, 0, 27)
    total: int | None = within(None, 0, 27)
    date: int | None = within(None, 0, 27)
    expiry: int | None = within(None, 0, 27)
    pair: tuple[int, ...] | None = None  # two buttons that give every command, by holding

    def __post_init__(self) -> None:
        if self.pair is not None and [0 <= pin <= 27 for pin in self.pair] != [True, True]:
            raise SettingsError("buttons.pair must be two pins from 0 to 27")


@dataclass(frozen=True)
class MqttSettings:
    host: str | None = None
    port: int | None = within(None, 1, 65535)
    name: str | None = None
    topic: str = "edgeread"
    username: str | None = None
    password_file: Path | None = None
    tls: bool = False
    ca_file: Path | None = None
    discovery: bool = True

    def __post_init__(self) -> None:
        if self.name is not None and not NAME.fullmatch(self.name):
            raise SettingsError("mqtt.name may hold only letters, digits, - and _")
        if not all(map(NAME.fullmatch, self.topic.split("/"))):
            raise SettingsError("mqtt.topic may hold only letters, digits, -, _ and /")
        if self.password_file and not self.username:
            raise SettingsError("mqtt.password_file needs mqtt.username")
        if not self.host and any(getattr(self, f.name) != f.default for f in fields(self)):
            raise SettingsError("mqtt.host is missing")


@dataclass(frozen=True)
class NumberSettings:
    """What is known of a display's number. A reading that breaks a rule gives no value."""

    digits: int | None = within(None, 1, 15)  # all of them, with leading zeros and decimals
    decimals: int | None = within(None, 0, 15)
    unit: str | None = None
    min: float | None = within(None, -1e15, 1e15)
    max: float | None = within(None, -1e15, 1e15)
    max_rate: float | None = within(None, 0, 1e15)  # of change, a minute
    never_falls: bool = False
    interval_seconds: float = within(0.5, 0, 86400)
    device_class: str | None = None  # Home Assistant's, where the unit doesn't tell it

    def __post_init__(self) -> None:
        if self.digits is not None and (self.decimals or 0) > self.digits:
            raise SettingsError("regions.number.digits counts the decimals too")
        if self.min is not None and self.max is not None and self.min > self.max:
            raise SettingsError("regions.number.min is above its max")


@dataclass(frozen=True)
class Region:
    name: str = ""
    box: tuple[float, ...] = (0.0, 0.0, 1.0, 1.0)  # left, top, right, bottom, as shares
    characters: str | None = None
    angle: float = within(0.0, -180, 180)  # degrees clockwise, about the box's middle
    number: NumberSettings | None = None

    def __post_init__(self) -> None:
        if not NAME.fullmatch(self.name):
            raise SettingsError(
                "regions.name is needed, and may hold only letters, digits, - and _"
            )
        box = self.box
        if len(box) != 4 or not (0 <= box[0] < box[2] <= 1 and 0 <= box[1] < box[3] <= 1):
            raise SettingsError(
                f"regions.box of {self.name} must be left, top, right, bottom, from 0 to 1"
            )
        if self.angle and not self.number:
            raise SettingsError(
                f"regions.angle of {self.name} needs regions.number; text is read at any angle"
            )

    def bounds(self, width: int, height: int) -> tuple[int, int, int, int]:
        """The box, unturned, in the pixels of a picture of that size."""
        left, top, right, bottom = self.box
        return int(left * width), int(top * height), ceil(right * width), ceil(bottom * height)

    def cropped(self, pixels: Pixels) -> Pixels:
        left, top, right, bottom = self.bounds(pixels.shape[1], pixels.shape[0])
        part: Pixels = pixels[top:bottom, left:right]
        return part


@dataclass(frozen=True)
class Settings:
    reader: ReaderSettings = field(default_factory=ReaderSettings)
    camera: CameraSettings = field(default_factory=CameraSettings)
    speech: SpeechSettings = field(default_factory=SpeechSettings)
    watch: WatchSettings = field(default_factory=WatchSettings)
    buttons: Buttons = field(default_factory=Buttons)
    mqtt: MqttSettings = field(default_factory=MqttSettings)
    regions: tuple[Region, ...] = ()

    def __post_init__(self) -> None:
        if len({region.name for region in self.regions}) < len(self.regions):
            raise SettingsError("two regions have the same name")

    @classmethod
    def load(cls, path: str | Path) -> "Settings":
        return cls.parse(read_text(Path(path)), path)

    @classmethod
    def parse(cls, text: str, path: str | Path) -> "Settings":
        """Relative paths start from the folder of the file that the text is from."""
        try:
            settings: Settings = _convert(cls, tomllib.loads(text), "", Path(path).parent)
        except (tomllib.TOMLDecodeError, SettingsError) as error:
            raise SettingsError(f"{path}: {error}") from None
        return settings


def regions_from(tables: object) -> tuple[Region, ...]:
    """From a list of tables such as a settings file holds."""
    settings: Settings = _convert(Settings, {"regions": tables}, "", Path())
    return settings.regions


_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


def _section(kind: Any, table: dict[str, Any], prefix: str, folder: Path) -> Any:
    hints, ranges = get_type_hints(kind), {f.name: f.metadata.get("range") for f in fields(kind)}
    values = {}
    for key, value in table.items():
        if key not in hints:
            close = difflib.get_close_matches(key, hints, 1)
            raise SettingsError(
                f"unknown key {prefix}{key}" + (f"; is it {close[0]}?" if close else "")
            )
        values[key] = _convert(hints[key], value, prefix + key, folder)
        if (limits := ranges[key]) and not limits[0] <= value <= limits[1]:
            raise SettingsError(
                f"{prefix}{key} must be from {limits[0]} to {limits[1]}, not {value}"
            )
    return kind(**values)


def _convert(kind: Any, value: Any, key: str, folder: Path) -> Any:
    origin, options = get_origin(kind), get_args(kind)
    if origin in (Union, types.UnionType):
        return _convert(options[0], value, key, folder)
    if is_dataclass(kind):
        wanted = f"a table, as in [{key}]"
        if isinstance(value, dict):
            return _section(kind, value, key and key + ".", folder)
    elif origin is tuple:
        wanted = f"a list of tables, as in [[{key}]]" if is_dataclass(options[0]) else "a list"
        if isinstance(value, list):
            return tuple(_convert(options[0], item, key, folder) for item in value)
    elif origin is Literal:
        wanted = "one of " + ", ".join(map(repr, options))
        if value in options and type(value) is type(options[0]):
            return value
    elif kind is Path:
        return folder / Path(_convert(str, value, key, folder)).expanduser()
    else:
        wanted = _KINDS[kind]
        if type(value) is kind or (kind is float and type(value) is int):
            return value
    raise SettingsError(f"{key} must be {wanted}, not {value!r}")
