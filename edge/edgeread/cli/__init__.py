"""The `edgeread` command. Results go to standard output and everything else to standard error."""

import io
import os
import signal
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module

from edgeread.cli.arguments import parse
from edgeread.errors import EdgereadError, SettingsError, reason

STOP_SIGNALS = (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT)


def complain(message: object) -> None:
    """One line, whatever a file's name holds."""
    text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in str(message))
    with suppress(OSError):  # results are still wanted when nobody hears complaints
        print("\r\033[K" * _redraws() + f"edgeread: {text}", file=sys.stderr, flush=True)


def _redraws() -> bool:
    return sys.stderr.isatty() and os.environ.get("TERM") != "dumb"


@contextmanager
def on_stop_signals(handle: Callable[[int, object], None]) -> Iterator[None]:
    """Speech and translation run in sessions of their own, so only this process can end them."""
    heeded = [number for number in STOP_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, handle) for number in heeded}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _unwind(number: int, _frame: object) -> None:
    raise SystemExit(128 + number)


def _prepare_streams() -> None:
    """A closed stream gets /dev/null, or the next file to be opened would take its place."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115, PTH123 (it stays open)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def _report_bug(error: Exception) -> None:
    """Its message may quote recognised text, so a log gets only its kind and place."""
    traceback.print_tb(error.__traceback__)
    complain(f"internal error: {type(error).__name__}" + f": {error}" * sys.stderr.isatty())


def main(arguments: Sequence[str] | None = None) -> int:
    # NumPy does no large products here, and its BLAS would start a thread for every core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _prepare_streams()
    options = parse(arguments)
    try:
        with on_stop_signals(_unwind):
            return int(import_module(f"edgeread.cli.{options.verb}").run(options))
    except EdgereadError as error:
        complain(error)
        return 2 if isinstance(error, SettingsError) else 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except OSError as error:
        _report_system_error(error)
        return 128 + signal.SIGPIPE if isinstance(error, BrokenPipeError) else 1
    except Exception as error:
        _report_bug(error)
        return 1


def _report_system_error(error: OSError) -> None:
    """Standard output is blamed only if what waits for it still can't be written."""
    culprit = error.filename or "the system refused"
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # or the exit would fail to flush it again
        culprit = "standard output"
    if not isinstance(error, BrokenPipeError):
        complain(f"{culprit}: {reason(error)}")
