"""The live loop with all that its settings attach: buttons, the control socket and MQTT."""

from collections.abc import Generator
from contextlib import ExitStack, closing

from edgeread.errors import DeviceError
from edgeread.live.adapters import controls
from edgeread.live.adapters.mqtt import Publisher
from edgeread.live.events import Event
from edgeread.live.watcher import Watcher


def serve(watcher: Watcher) -> Generator[Event, None, None]:
    """The watcher's events, also published. A recording at full speed takes no commands."""
    settings = watcher.settings
    with ExitStack() as stack:
        if watcher.live:
            stack.enter_context(
                controls.buttons(settings.buttons, watcher.command, watcher.speaker.prompt)
            )
            stack.enter_context(controls.keys(watcher.command))
            path = settings.watch.socket or controls.default_socket()
            try:
                stack.enter_context(controls.control_socket(path, watcher.command))
            except DeviceError as error:  # a second camera on one machine still works
                watcher.faults.append(f"no control socket: {error}")
        publisher = None
        if settings.mqtt.host:
            names = [region.name for region in settings.regions]
            try:
                publisher = Publisher(settings.mqtt, names, watcher.faults.append)
                stack.callback(publisher.close)
            except DeviceError as error:  # a wearer still needs the reader
                watcher.faults.append(str(error))
        for event in stack.enter_context(closing(iter(watcher))):
            if publisher:
                publisher.publish(event)
            yield event
