"""Other programs, which get text on standard input only and can be killed from any thread."""

import os
import signal
import subprocess
from collections.abc import Sequence
from contextlib import suppress

from edgeread.errors import DeviceError, reason


def kill(process: "subprocess.Popen[bytes]") -> None:
    """End a process that leads its own session, and all that it started."""
    if process.returncode is None:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)


def shell(command: str) -> list[str]:
    return ["/bin/sh", "-c", command]


class Cancelled(Exception):
    """The job was stopped on purpose."""


class Job:
    """Runs programs one after another until it is cancelled."""

    def __init__(self) -> None:
        self.cancelled = False
        self._process: subprocess.Popen[bytes] | None = None

    def run(
        self,
        name: str,
        command: Sequence[str],
        data: bytes,
        capture: bool = True,
        timeout: float | None = None,
    ) -> bytes:
        """A program's output. Uncaptured output goes to standard error, never among the results."""
        if self.cancelled:
            raise Cancelled
        output = subprocess.PIPE if capture else 2
        try:
            process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=output, stderr=output, start_new_session=True
            )
        except OSError as error:
            raise DeviceError(f"{name} can't be started: {reason(error)}") from error
        self._process = process
        with process:
            if self.cancelled:  # while it was starting
                kill(process)
            try:
                result, complaint = process.communicate(data, timeout)
            except subprocess.TimeoutExpired:
                raise DeviceError(f"{name} gave no answer in {timeout:g} s") from None
            finally:
                kill(process)
        if self.cancelled:
            raise Cancelled
        if process.returncode:
            # What a user's own command prints may quote the text, so it stays out of the log.
            said = (complaint or b"").decode(errors="replace").strip().splitlines()
            detail = f": {said[-1]}" if said and command[0] != "/bin/sh" else ""
            raise DeviceError(f"{name} failed with status {process.returncode}{detail}")
        return result or b""

    def cancel(self) -> None:
        self.cancelled = True
        if self._process:
            kill(self._process)
