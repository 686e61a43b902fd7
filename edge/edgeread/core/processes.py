"""Other programs, which get text on standard input only and can be killed from any thread."""

import os
import select
import shlex
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import IO

from edgeread.errors import DeviceError, reason

MOST_OUTPUT = 64 << 20  # bytes: about 25 minutes of speech
COMPLAINT_BYTES = 4096  # the end of a program's standard error, which is where it says why


def kill(process: "subprocess.Popen[bytes]") -> None:
    """End a process that leads its own session, and all that it started."""
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def shell(command: str, environment: Mapping[str, str] | None = None) -> list[str]:
    exports = [
        f"export {name}={shlex.quote(value)}; " for name, value in (environment or {}).items()
    ]
    return ["/bin/sh", "-c", "".join(exports) + command]


class Cancelled(Exception):
    """The job was stopped on purpose."""


class _Overflow(Exception):
    """A program printed more than it may."""


def _feed(pipe: IO[bytes], data: memoryview) -> memoryview:
    """Write what a ready pipe is sure to take, and return the rest."""
    try:
        return data[os.write(pipe.fileno(), data[: select.PIPE_BUF]) :]
    except BrokenPipeError:  # it needs no more, or its status will tell
        return data[:0]


def _exchange(
    process: "subprocess.Popen[bytes]", data: bytes, timeout: float | None, most: int
) -> tuple[bytes, bytes]:
    """As `Popen.communicate`, which would keep all that a runaway program prints."""
    assert process.stdin
    deadline = None if timeout is None else time.monotonic() + timeout

    def time_left() -> float | None:
        return None if deadline is None else max(deadline - time.monotonic(), 0)

    unsent, output, complaint = memoryview(data), bytearray(), b""
    pipes = [pipe for pipe in (process.stdout, process.stderr) if pipe]
    while pipes or not process.stdin.closed:
        writing = [] if process.stdin.closed else [process.stdin]
        readable, writable, _ = select.select(pipes, writing, [], time_left())
        if time_left() == 0:
            raise TimeoutError
        if writable and not (unsent := _feed(process.stdin, unsent)):
            process.stdin.close()
        for pipe in readable:
            chunk = os.read(pipe.fileno(), 1 << 16)
            if not chunk:
                pipes.remove(pipe)
            elif pipe is process.stdout:
                output += chunk
            else:
                complaint = (complaint + chunk)[-COMPLAINT_BYTES:]
        if len(output) > most:
            raise _Overflow
    process.wait(time_left())
    return bytes(output), complaint


class Job:
    """Runs programs one after another until it is cancelled."""

    def __init__(self) -> None:
        self._cancelled = threading.Event()
        self._starting = threading.RLock()  # so that no program starts after `cancel` returns
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def _start(self, name: str, command: Sequence[str], output: int) -> "subprocess.Popen[bytes]":
        with self._starting:
            if self.cancelled:
                raise Cancelled
            try:
                self._process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=output,
                    stderr=output,
                    start_new_session=True,
                )
            except OSError as error:
                raise DeviceError(f"{name} can't be started: {reason(error)}") from error
            return self._process

    def run(
        self,
        name: str,
        command: Sequence[str],
        data: bytes = b"",
        *,
        capture: bool = True,
        timeout: float | None = None,
        most: int = MOST_OUTPUT,
    ) -> bytes:
        """A program's output, of at most `most` bytes.

        Uncaptured output may quote the text, so it is shown on a terminal and never logged.
        """
        shown = 2 if os.isatty(2) else subprocess.DEVNULL
        with self._start(name, command, subprocess.PIPE if capture else shown) as process:
            try:
                output, complaint = _exchange(process, data, timeout, most)
            except (TimeoutError, subprocess.TimeoutExpired):
                raise DeviceError(f"{name} gave no answer in {timeout:g} s") from None
            except _Overflow:
                raise DeviceError(f"{name} printed without end") from None
            finally:
                kill(process)
        if self.cancelled:
            raise Cancelled
        if process.returncode:
            # What a user's own command prints may quote the text, so it stays out of the log.
            said = complaint.decode(errors="replace").strip().splitlines()
            detail = f": {said[-1]}" if said and command[0] != "/bin/sh" else ""
            raise DeviceError(f"{name} failed with status {process.returncode}{detail}")
        return output

    def sleep(self, seconds: float) -> None:
        """Wait, but no longer than until the job is cancelled."""
        self._cancelled.wait(seconds)

    def cancel(self) -> None:
        with self._starting:
            self._cancelled.set()
            if self._process:
                kill(self._process)
