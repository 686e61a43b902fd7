"""Commands from GPIO buttons, keys in a terminal, and a socket that only its user can open."""

import os
import select
import socket
import stat
import sys
import tempfile
import termios
import threading
import tty
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, cast, get_args

from edgeread.errors import DeviceError, reason
from edgeread.settings import Buttons, Command

Obey = Callable[[Command], None]
KEYS: dict[str, Command] = {
    " ": "read",
    "s": "stop",
    "r": "repeat",
    "l": "spell",
    "p": "pause",
    "m": "mode",
}
SYSTEM_SOCKET = Path("/run/edgeread/control")  # where the system unit's runtime directory puts it


def default_socket() -> Path:
    if "RUNTIME_DIRECTORY" in os.environ:
        return Path(os.environ["RUNTIME_DIRECTORY"], "control")
    if "XDG_RUNTIME_DIR" in os.environ:
        return Path(os.environ["XDG_RUNTIME_DIR"], "edgeread", "control")
    return Path(tempfile.gettempdir(), f"edgeread-{os.getuid()}", "control")


def send(command: Command, path: Path | None = None) -> None:
    """Give a command to a running `edgeread watch`."""
    path = path or next(filter(os.path.exists, (default_socket(), SYSTEM_SOCKET)), default_socket())
    try:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
            channel.settimeout(2)
            channel.sendto(command.encode(), str(path))
    except OSError as error:
        raise DeviceError(
            f"{path}: no edgeread watch can be reached there: {reason(error)}"
        ) from None


@contextmanager
def _serving(source: Any, handle: Callable[[], bool]) -> Iterator[None]:
    """Call `handle` on a thread whenever the source is readable, until it returns False."""
    waker, woken = socket.socketpair()

    def serve() -> None:
        while woken not in select.select([source, woken], [], [])[0] and handle():
            pass

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        yield
    finally:
        waker.close()
        thread.join()
        woken.close()


def _bind(channel: socket.socket, path: Path) -> None:
    path.parent.mkdir(0o700, exist_ok=True)
    folder = path.parent.stat()
    if folder.st_uid not in (os.getuid(), 0):
        raise DeviceError(f"{path.parent}: belongs to another user")
    if path.is_socket():
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as probe:
            if not probe.connect_ex(str(path)):
                raise DeviceError(f"{path}: another edgeread watch is listening there")
        path.unlink()
    os.fchmod(channel.fileno(), stat.S_IRUSR | stat.S_IWUSR)  # Linux gives the file this mode
    channel.bind(str(path))


@contextmanager
def control_socket(path: Path, obey: Obey) -> Iterator[None]:
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
        try:
            _bind(channel, path)
        except OSError as error:
            raise DeviceError(f"{path}: {reason(error)}") from None

        def handle() -> bool:
            name = channel.recv(64).decode(errors="replace").strip()
            if name in get_args(Command):
                obey(cast(Command, name))
            return True

        try:
            with _serving(channel, handle):
                yield
        finally:
            path.unlink(missing_ok=True)
            if path == default_socket():
                with suppress(OSError):
                    path.parent.rmdir()


@contextmanager
def keys(obey: Obey) -> Iterator[None]:
    """Single keys, if standard input is a terminal that this process may read."""
    with ExitStack() as stack:
        with suppress(OSError, AttributeError, ValueError):  # no terminal, or no standard input
            terminal = sys.stdin.fileno()
            if os.tcgetpgrp(terminal) == os.getpgrp():
                stack.callback(
                    termios.tcsetattr, terminal, termios.TCSADRAIN, termios.tcgetattr(terminal)
                )
                tty.setcbreak(terminal)

                def handle() -> bool:
                    key = os.read(terminal, 1).decode(errors="replace").lower()
                    if key in KEYS:
                        obey(KEYS[key])
                    return bool(key)

                stack.enter_context(_serving(terminal, handle))
        yield


@contextmanager
def buttons(pins: Buttons, obey: Obey) -> Iterator[None]:
    """Push buttons between their pins and ground."""
    with ExitStack() as stack:
        for name, pin in vars(pins).items():
            if pin is None:
                continue
            try:
                import gpiozero

                button = stack.enter_context(gpiozero.Button(pin, bounce_time=0.05))
            except Exception as error:  # gpiozero is missing, or one of its back ends failed
                raise DeviceError(f"buttons.{name} on pin {pin}: {reason(error)}") from None
            button.when_pressed = partial(obey, cast(Command, name))
        yield
