"""`edgeread scripts`: list, add and remove the packs. Only `add` uses the network."""

import argparse
import difflib
import hashlib
import os
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from edgeread.core.bands import Bands
from edgeread.core.models import Model
from edgeread.errors import DeviceError, InputError, ModelError, reason
from edgeread.inputs import images
from edgeread.language.prior import prior_for
from edgeread.layout.blocks import arrange
from edgeread.layout.gaps import as_parts
from edgeread.recognition import packs, selection
from edgeread.recognition.interface import Expectation
from edgeread.recognition.packs import PACKS, Pack
from edgeread.recognition.paddle import PaddleRecognizer
from edgeread.scene import Scene

SAMPLES = Path(__file__).with_name("samples")
SAMPLE_MARGIN = 40  # pixels of paper round the line, so that it doesn't count as cut off
LIKENESS = 0.8  # of what is read to the sample: a slip may pass, a wrong order or alphabet can't
MOST_BYTES = 100_000_000  # several times any pack, so that an endless answer can't fill the memory
CHUNK = 1 << 16
PATIENCE = 30  # seconds for which a server may be silent


def _downloaded(address: str) -> Iterator[bytes]:
    try:
        import requests
        from tqdm import tqdm
    except ImportError:
        raise DeviceError(
            f"a download needs pip install 'edgeread[scripts]'; or fetch {address} and use --from"
        ) from None
    try:
        with requests.get(address, stream=True, timeout=PATIENCE) as answer:
            if not answer.ok:
                raise InputError(f"{address}: the server answered {answer.status_code}")
            length = answer.headers.get("Content-Length", "")
            total = int(length) if length.isdecimal() else None
            with tqdm(total=total, unit="B", unit_scale=True, disable=None, leave=False) as bar:
                for chunk in answer.iter_content(CHUNK):
                    bar.update(len(chunk))
                    yield chunk
    except requests.RequestException as error:
        raise InputError(f"{address}: the download failed ({type(error).__name__})") from error


def _copied(name: str) -> Iterator[bytes]:
    try:
        with Path(name).open("rb") as file:
            yield from iter(partial(file.read, CHUNK), b"")
    except OSError as error:
        raise InputError(f"{name}: {reason(error)}") from error


def _verified(pack: Pack, source: str, chunks: Iterable[bytes]) -> bytearray:
    """It stays in memory until it has passed every check, so an interruption leaves nothing."""
    content = bytearray()
    for chunk in chunks:
        content += chunk
        if len(content) > MOST_BYTES:
            break
    if hashlib.sha256(content).hexdigest() != pack.sha256:
        wanted = pack.file.rpartition("/")[2]
        raise ModelError(f"{source}: its SHA-256 isn't that of the {pack.name} pack, {wanted}")
    return content


def read_sample(pack: Pack, model: Model) -> str:
    """What a model makes of the pack's built-in line of print."""
    page = next(images.pages(SAMPLES / f"{pack.name}.png"))
    size, middle = (page.width, page.height), page.height / 2
    ends = (SAMPLE_MARGIN, middle), (page.width - SAMPLE_MARGIN, middle)
    line = Bands.of(*ends, page.height - 2 * SAMPLE_MARGIN, score=1)
    recognizer = PaddleRecognizer(model, pack.stretch)
    transcript = recognizer(Scene(page.pixels), line, Expectation(prior_for("none")))
    blocks = arrange(as_parts(selection.placed([transcript]), 1, size, size))
    return " ".join(block.text for block in blocks)


def _test(pack: Pack, content: bytearray) -> None:
    with open(os.memfd_create(pack.name), "wb") as file:  # noqa: PTH123 (it has no path)
        file.write(content)
        file.flush()
        path = Path(f"/proc/self/fd/{file.fileno()}")
        try:
            text = read_sample(pack, Model(path))
        except ModelError as error:
            cause = str(error).removeprefix(f"{path}: ")
            raise ModelError(
                f"the {pack.name} pack wasn't added: {cause}; a newer onnxruntime may open it"
            ) from None
    read, wanted = ("".join(each.split()) for each in (text, pack.sample))
    if difflib.SequenceMatcher(None, read, wanted).ratio() < LIKENESS:
        raise ModelError(f"the {pack.name} pack wasn't added: it read {pack.sample!r} as {text!r}")


def _store(content: bytearray, path: Path) -> None:
    """Whole or not at all, even if the power fails."""
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_suffix(".part")
    try:
        with unfinished.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    except OSError as error:
        raise ModelError(f"{path}: {reason(error)}") from error
    finally:
        unfinished.unlink(missing_ok=True)


def add(pack: Pack, source: str | None) -> None:
    source = f"{packs.HUB}/{pack.file}" if source is None else source
    remote = source.startswith(("https://", "http://"))
    content = _verified(pack, source, _downloaded(source) if remote else _copied(source))
    _test(pack, content)
    _store(content, pack.own_path)
    print(f"{pack.name}: read its sample, and is now in {pack.own_path}", file=sys.stderr)


def remove(pack: Pack) -> None:
    if pack.path is None:
        raise ModelError(f"the {pack.name} pack isn't installed")
    pack.path.unlink()


def run(options: argparse.Namespace) -> int:
    if options.action == "add":
        add(PACKS[options.name], options.source)
    elif options.action == "remove":
        remove(PACKS[options.name])
    else:
        for pack in PACKS.values():
            print(f"{pack.name:12}{'installed' if pack.path else 'available':11}{pack.title}")
    return 0
