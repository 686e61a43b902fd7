"""`edgeread watch`."""

import argparse
import json
import threading
from contextlib import closing

from edgeread.cli import complain, on_stop_signals
from edgeread.cli.arguments import settings_of
from edgeread.live.daemon import Preview, serve
from edgeread.live.events import Event, TextEvent, ValueEvent
from edgeread.live.watcher import Watcher


def _line(event: Event, style: str) -> str | None:
    """What standard output gets."""
    if style == "json":
        return json.dumps(event.to_dict(), ensure_ascii=False)
    if isinstance(event, TextEvent):
        return event.translation or (event.sentence if style == "sentences" else event.text)
    if isinstance(event, ValueEvent):
        return f"{event.region}: {event.text or f'no value, {event.reason}'}"
    return None


def _announce(address: str) -> None:
    complain(f"the preview is at {address}")


def run(options: argparse.Namespace) -> int:
    preview = None
    if options.preview:
        host, port = options.preview
        preview = Preview(host, port, options.config, _announce)
    watcher = Watcher(settings=settings_of(options), realtime=options.realtime or bool(preview))
    failed, stopped = False, threading.Event()

    def stop(*_: object) -> None:
        stopped.set()
        watcher.close()

    with on_stop_signals(stop), closing(serve(watcher, preview)) as events:
        for event in events:
            failed |= event.kind == "error"
            if event.kind == "error" or (event.message and options.format != "json"):
                complain(event.message)
            if (line := _line(event, options.format)) is not None:
                print(line, flush=True)
    return int(failed and not stopped.is_set())  # a daemon that rode out its faults stops cleanly
