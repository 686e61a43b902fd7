"""The `edgeread` command. Results go to standard output and everything else to standard error."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from importlib import import_module

from edgeread.cli.arguments import parse
from edgeread.errors import EdgereadError, SettingsError, reason


def complain(message: object) -> None:
    """One line, whatever a file's name holds."""
    text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(message))
    print("\r\033[K" * _redraws() + f"edgeread: {text}", file=sys.stderr, flush=True)


def _redraws() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


def main(arguments: Sequence[str] | None = None) -> int:
    # NumPy does no large products here, and its BLAS would start a thread for every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    options = parse(arguments)
    try:
        return int(import_module(f"edgeread.cli.{options.verb}").run(options))
    except EdgereadError as error:
        complain(error)
        return 2 if isinstance(error, SettingsError) else 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the exit would fail to flush it again
        if isinstance(error, BrokenPipeError):
            return 128 + signal.SIGPIPE
        complain(f"{error.filename or 'standard output'}: {reason(error)}")
        return 1
