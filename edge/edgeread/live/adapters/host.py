"""The machine that the daemon runs on: systemd's watchdog and sandbox, and the temperature."""

import errno
import math
import os
import socket
import time
from contextlib import suppress
from pathlib import Path

COOLING = 5.0  # degrees below the limit at which the machine counts as cool again


def network_fault() -> str:
    """Why this process can't use the network, if its sandbox forbids that."""
    try:
        socket.socket(socket.AF_INET).close()
    except OSError as error:
        if error.errno == errno.EAFNOSUPPORT:
            return "this service may not use the network; allow it with `install.sh --network`"
    return ""


class Systemd:
    """sd_notify. Without systemd it does nothing."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = "\0" + address[1:] if address.startswith("@") else address
        self._period = int(os.environ.get("WATCHDOG_USEC") or 0) / 3e6 or math.inf
        self._fed = time.monotonic()

    def notify(self, state: str) -> None:
        if self._address:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel, suppress(OSError):
                channel.sendto(state.encode(), socket.MSG_DONTWAIT, self._address)

    def feed(self) -> None:
        if time.monotonic() - self._fed >= self._period:
            self._fed = time.monotonic()
            self.notify("WATCHDOG=1")


class Thermometer:
    def __init__(self, path: Path, limit: float) -> None:
        self._path, self._limit = path, limit
        self._checked, self._hot = -math.inf, False

    def hot(self, now: float) -> bool:
        if now - self._checked >= 2:
            self._checked = now
            with suppress(OSError, ValueError):  # many machines have no such file
                self._hot = int(self._path.read_text()) / 1000 >= self._limit - COOLING * self._hot
        return self._hot
