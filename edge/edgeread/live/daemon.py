"""The live loop with all that can be attached to it: buttons, its socket, MQTT and the preview."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from edgeread.errors import DeviceError, SettingsError
from edgeread.live.adapters import controls
from edgeread.live.adapters.mqtt import Publisher
from edgeread.live.events import Event
from edgeread.live.watcher import Watcher
from edgeread.settings import Region


class Preview(NamedTuple):
    host: str
    port: int
    config: Path | None  # the file that the page saves regions in
    announce: Callable[[str], object]  # takes the page's address


def _attach_controls(watcher: Watcher, stack: ExitStack) -> None:
    settings = watcher.settings
    stack.enter_context(controls.buttons(settings.buttons, watcher.command, watcher.speaker.prompt))
    stack.enter_context(controls.keys(watcher.command))
    path = settings.watch.socket or controls.default_socket()
    try:
        stack.enter_context(controls.control_socket(path, watcher.command))
    except DeviceError as error:  # a second camera on one machine still works
        watcher.faults.append(f"no control socket: {error}")


def _attach_publisher(watcher: Watcher, stack: ExitStack) -> Publisher | None:
    settings = watcher.settings
    if not settings.mqtt.host:
        return None
    try:
        publisher = Publisher(settings.mqtt, settings.regions, watcher.faults.append)
    except DeviceError as error:  # a wearer still needs the reader
        watcher.faults.append(str(error))
        return None
    return stack.enter_context(closing(publisher))


def _attach_preview(
    watcher: Watcher, preview: Preview, publisher: Publisher | None, stack: ExitStack
) -> Callable[[Event], None]:
    try:
        from edgeread.live.adapters.preview.server import serving
        from edgeread.live.adapters.preview.studio import Studio
    except ImportError:
        raise SettingsError(
            "the preview needs the extra: pip install 'edgeread[preview]'"
        ) from None

    def commit(regions: Sequence[Region], on_trial: set[str]) -> None:
        if publisher:
            publisher.set_regions(regions, on_trial)

    studio = Studio(watcher, preview.config, commit)
    address = stack.enter_context(serving(studio, watcher.command, preview.host, preview.port))
    preview.announce(address)
    return studio.note


def serve(watcher: Watcher, preview: Preview | None = None) -> Generator[Event, None, None]:
    """The watcher's events, also published. A recording at full speed takes no commands."""
    with ExitStack() as stack:
        if watcher.live:
            _attach_controls(watcher, stack)
        publisher = _attach_publisher(watcher, stack)
        listeners: list[Callable[[Event], None]] = [publisher.publish] if publisher else []
        if preview:
            listeners.append(_attach_preview(watcher, preview, publisher, stack))
        for event in stack.enter_context(closing(iter(watcher))):
            for listener in listeners:
                listener(event)
            yield event
