"""The command line's grammar and help, and how its options override the settings."""

import argparse
from collections.abc import Callable, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import get_args

from edgeread.errors import SettingsError
from edgeread.settings import Command, EngineName, Language, PackName, PresetName, Settings

EXAMPLES = {
    "read": """\
  edgeread read sign.jpg --speak
  edgeread read photos/ --format json > text.jsonl
  edgeread read menu.jpg --format sentences --translate-command 'apertium -u spa-eng'
  edgeread read receipt.pdf --find total
  edgeread read sign.jpg --draw boxes.png""",
    "watch": """\
  edgeread watch
  edgeread watch walk.mp4 --format json --speech none
  edgeread watch /dev/video0 --speech-command 'festival --tts'
  edgeread watch --config /etc/edgeread.toml --preview 0.0.0.0:8080

keys: space reads now, s stops, n goes to the next sentence, b goes back, r repeats, l spells,
p pauses, t says the total, d the date, e the expiry date, m changes the mode""",
    "control": "  edgeread control repeat\n  sudo edgeread control on-demand",
    "scripts": """\
  edgeread scripts list
  edgeread scripts add korean
  edgeread scripts add chinese --from PP-OCRv6_rec_small.onnx""",
    "doctor": "  edgeread doctor\n  edgeread doctor --config /etc/edgeread.toml --draw view.jpg",
}


def _between(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low} to {high}")
        return int(text)

    return number


def _address(text: str) -> tuple[str, int]:
    host, _, port = text.rpartition(":")
    if not port.isdecimal() or int(port) > 65535:
        raise argparse.ArgumentTypeError("must be a port, or a host and a port, as in 0.0.0.0:8080")
    return host.strip("[]") or "127.0.0.1", int(port)


def _shared(parser: argparse.ArgumentParser) -> None:
    """Options that stand for a setting have its section and key as their destination."""
    add = parser.add_argument_group("reading").add_argument
    add("--preset", dest="reader.preset", choices=get_args(PresetName), help="the method")
    add(
        "--threads",
        dest="reader.threads",
        type=_between(1, 256),
        metavar="N",
        help="cores to use (default: all for a batch, otherwise 1)",
    )
    add(
        "--language",
        dest="reader.language",
        choices=get_args(Language),
        help="the prior that settles doubtful letters (default: any)",
    )
    add(
        "--lexicon",
        dest="reader.lexicon",
        type=Path,
        metavar="FILE",
        help="expected words, in UTF-8; near misses become them",
    )
    add(
        "--strict",
        dest="reader.strict",
        action="store_true",
        default=None,
        help="drop words that aren't in the lexicon",
    )
    add(
        "--recognizer",
        dest="reader.recognizer",
        type=Path,
        metavar="PATH",
        help="another recognition model: an ONNX file, or a PaddleOCR folder",
    )
    add = parser.add_argument_group("speech and translation").add_argument
    add(
        "--speech",
        dest="speech.engine",
        choices=get_args(EngineName),
        help="the engine (default: espeak-ng)",
    )
    add(
        "--speech-command",
        dest="speech.command",
        metavar="CMD",
        help="a shell command that says its standard input, in place of the engine",
    )
    add(
        "--voice", dest="speech.voice", metavar="NAME", help="for piper, the path of its .onnx file"
    )
    add(
        "--rate",
        dest="speech.rate",
        type=_between(80, 450),
        metavar="WPM",
        help="words a minute (default: 175)",
    )
    add("--audio-device", dest="speech.device", metavar="NAME", help="as `aplay -L` lists it")
    add("--translate-command", dest="speech.translate_command", metavar="CMD",
        help="a shell command that translates its standard input; run for each block")  # fmt: skip


def _scripts(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="show the packs, and which are installed")
    add = actions.add_parser("add", help="download a pack, check it and install it")
    add.add_argument("name", choices=get_args(PackName))
    add.add_argument("--from", dest="source", metavar="FILE", help="a copy, or a mirror's address")
    remove = actions.add_parser("remove", help="delete a pack")
    remove.add_argument("name", choices=get_args(PackName))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "edgeread",
        description="Read the text in photos and video, offline, and say it.",
        epilog="examples:\n  edgeread read sign.jpg\n  edgeread watch\n  edgeread read --help\n\n"
        "exit status: 0 on success (even with no text), 1 if anything failed, 2 on wrong usage",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version="edgeread 0.1.0")
    verbs = parser.add_subparsers(dest="verb", required=True, title="commands")

    def verb(name: str, purpose: str) -> argparse.ArgumentParser:
        epilog, style = f"examples:\n{EXAMPLES[name]}", argparse.RawDescriptionHelpFormatter
        own = verbs.add_parser(
            name, help=purpose, description=purpose, epilog=epilog, formatter_class=style
        )
        own.add_argument(
            "--config", type=Path, metavar="FILE", help="a TOML file of settings; options win"
        )
        return own

    read = verb("read", "print the text of images")
    add = read.add_argument
    add(
        "images",
        nargs="+",
        metavar="IMAGE",
        help="an image, a PDF, a folder, or - for standard input",
    )
    add(
        "--format",
        choices=("text", "json", "tsv", "sentences"),
        default="text",
        help="lines, JSON Lines, Tesseract's table, or a block a line (default: text)",
    )
    add("--find", metavar="WHAT", help="give only the total, date or expiry, or lines with words")
    add("--draw", type=Path, metavar="PATH", help="save the image with boxes; a folder for several")
    add("--explain", type=Path, metavar="DIR", help="save a picture of each stage")
    add("--speak", action="store_true", help="say the text; --speech and --speech-command imply it")
    add("--progress", choices=("bar", "plain", "none"), default="bar",
        help="of a batch, on a terminal only; plain suits screen readers")  # fmt: skip
    _shared(read)

    watch = verb("watch", "follow a camera or a video, and say each text once")
    add = watch.add_argument
    add(
        "camera.source",
        nargs="?",
        metavar="SOURCE",
        help="picamera (the default), /dev/videoN, a stream address, a video or a folder of frames",
    )
    add(
        "--format",
        choices=("text", "json", "sentences"),
        default="text",
        help="lines, every event as JSON Lines, or a block a line (default: text)",
    )
    add("--realtime", action="store_true", help="pace a file like a camera")
    add(
        "--preview",
        type=_address,
        nargs="?",
        const=("127.0.0.1", 8080),
        metavar="[HOST:]PORT",
        help="serve a page for aiming and regions (default: 127.0.0.1:8080); implies --realtime",
    )
    add("--no-guidance", dest="watch.guidance", action="store_false", default=None,
        help="give no hints on aiming")  # fmt: skip
    _shared(watch)

    control = verb("control", "give a command to a running `edgeread watch`")
    control.add_argument("command", choices=get_args(Command), help="pause and mode are toggles")
    _scripts(verb("scripts", "list, add or remove the recognizers for further scripts"))
    doctor = verb("doctor", "check the models, camera, sound and broker, and say how to mend them")
    doctor.add_argument(
        "--draw", type=Path, metavar="FILE", help="save a frame with the regions and their readings"
    )
    return parser


def parse(arguments: Sequence[str] | None) -> argparse.Namespace:
    return _parser().parse_args(arguments)


def settings_of(options: argparse.Namespace) -> Settings:
    settings = Settings.load(options.config) if options.config else Settings()
    given = {key: value for key, value in vars(options).items() if value is not None}
    if "speech.engine" in given:  # an engine named here beats a command in the file, and so on
        given.setdefault("speech.command", None)
    elif "speech.command" in given:
        given["speech.engine"] = "espeak-ng"
    for section in fields(settings):
        prefix = f"{section.name}."
        if own := {
            key.removeprefix(prefix): value
            for key, value in given.items()
            if key.startswith(prefix)
        }:
            settings = replace(
                settings, **{section.name: replace(getattr(settings, section.name), **own)}
            )
    if settings.reader.strict and not settings.reader.lexicon:
        raise SettingsError("strict needs a lexicon")
    return settings
