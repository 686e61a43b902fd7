"""`edgeread control`."""

import argparse

from edgeread.cli.arguments import settings_of
from edgeread.live.adapters.controls import send


def run(options: argparse.Namespace) -> int:
    send(options.command, settings_of(options).watch.socket)
    return 0
