"""`edgeread watch`."""

import argparse
import json
import threading
from contextlib import closing

from edgeread.cli import complain, on_stop_signals
from edgeread.cli.arguments import settings_of
from edgeread.live.daemon import serve
from edgeread.live.events import TextEvent
from edgeread.live.watcher import Watcher


def run(options: argparse.Namespace) -> int:
    watcher = Watcher(settings=settings_of(options), realtime=options.realtime)
    failed, stopped = False, threading.Event()

    def stop(*_: object) -> None:
        stopped.set()
        watcher.close()

    with on_stop_signals(stop), closing(serve(watcher)) as events:
        for event in events:
            failed |= event.kind == "error"
            if event.kind == "error" or (event.message and options.format != "json"):
                complain(event.message)
            if options.format == "json":
                print(json.dumps(event.to_dict(), ensure_ascii=False), flush=True)
            elif isinstance(event, TextEvent):
                original = event.sentence if options.format == "sentences" else event.text
                print(event.translation or original, flush=True)
    return int(failed and not stopped.is_set())  # a daemon that rode out its faults stops cleanly
