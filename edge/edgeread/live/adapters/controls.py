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
from itertools import cycle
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
    "n": "next",
    "b": "back",
    "t": "total",
    "d": "date",
    "e": "expiry",
}
# For each button of a pair: what a tap does, then what it offers in turn while it is held.
MENUS: tuple[tuple[Command, ...], ...] = (
    ("next", "read", "total", "date", "expiry", "mode"),
    ("back", "pause", "repeat", "spell", "stop"),
)
HOLD_SECONDS = 1.2  # long enough to hear a command's name and let go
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


class _Menu:
    """A button that names commands while it is held, and gives the last one named when let go."""

    def __init__(self, commands: tuple[Command, ...], obey: Obey, name: Obey) -> None:
        self._offers = cycle(commands[1:])
        self._commands, self._obey, self._name = commands, obey, name
        self._chosen: Command | None = None

    def press(self) -> None:
        self._chosen, self._offers = self._commands[0], cycle(self._commands[1:])

    def hold(self) -> None:
        if self._chosen:
            self._chosen = next(self._offers)
            self._name(self._chosen)

    def release(self) -> None:
        chosen, self._chosen = self._chosen, None
        if chosen:
            self._obey(chosen)


def _button(key: str, pin: int) -> Any:
    try:
        import gpiozero

        return gpiozero.Button(pin, bounce_time=0.05, hold_time=HOLD_SECONDS, hold_repeat=True)
    except Exception as error:  # gpiozero is missing, or one of its back ends failed
        raise DeviceError(f"buttons.{key} on pin {pin}: {reason(error)}") from None


@contextmanager
def buttons(pins: Buttons, obey: Obey, name: Obey) -> Iterator[None]:
    """Push buttons between their pins and ground. `name` tells the user what a hold would do."""
    with ExitStack() as stack:
        for key, pin in vars(pins).items():
            if isinstance(pin, int):
                button = stack.enter_context(_button(key, pin))
                button.when_pressed = partial(obey, cast(Command, key))
        for pin, commands in zip(pins.pair or (), MENUS, strict=False):
            button, menu = stack.enter_context(_button("pair", pin)), _Menu(commands, obey, name)
            button.when_pressed, button.when_held = menu.press, menu.hold
            button.when_released = menu.release
        yield
