"""Events to an MQTT broker, with availability and Home Assistant discovery."""

import json
import re
import secrets
import socket
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any

from edgeread.errors import DeviceError, SettingsError, reason
from edgeread.live.adapters.home_assistant import Topics, configuration
from edgeread.live.adapters.host import network_fault
from edgeread.live.events import Event, TextEvent, ValueEvent
from edgeread.settings import MqttSettings, Region, read_text

BACKLOG = 200  # events kept while the broker is away
PATIENCE = 2.0  # seconds for the backlog to leave at the end
CHECK_SECONDS = 8.0  # longer than paho's own wait for a connection


class Connection:
    """A client that keeps trying, and reports each new reason why it isn't connected."""

    def __init__(self, settings: MqttSettings, report: Callable[[str], None]) -> None:
        try:
            from paho.mqtt import client, enums
        except ImportError:
            raise SettingsError("MQTT needs the extra: pip install 'edgeread[mqtt]'") from None
        self._settings, self._report, self._fault = settings, report, ""
        self._accepted = self.closing = False
        self.settled = threading.Event()  # set once the first attempt has ended, well or badly
        self.client = client.Client(enums.CallbackAPIVersion.VERSION2)
        self.client.max_queued_messages_set(BACKLOG)
        self.client.reconnect_delay_set(1, 15)
        if settings.username:
            file = settings.password_file
            password = read_text(file).strip("\n") if file else None
            self.client.username_pw_set(settings.username, password)
        self._secure = settings.tls or settings.ca_file is not None
        try:
            if self._secure:
                self.client.tls_set(str(settings.ca_file) if settings.ca_file else None)
        except OSError as error:
            raise SettingsError(f"{settings.ca_file}: {reason(error)}") from None

    def open(self, greet: Callable[[], None]) -> None:
        """`greet` is called on the client's thread each time that the broker accepts it."""
        host, port = self._settings.host, self._settings.port or (8883 if self._secure else 1883)
        assert host
        if fault := network_fault():
            raise DeviceError(f"the MQTT broker {host} can't be reached: {fault}")
        self._greet = greet
        self.client.on_connect, self.client.on_disconnect = self._answered, self._dropped
        self.client.on_connect_fail = lambda *_: self._settle("can't be reached, or isn't trusted")
        self.client.connect_async(host, port, 30)
        self.client.loop_start()

    def _settle(self, fault: str) -> None:
        if fault and fault != self._fault and not self.closing:
            self._report(f"the MQTT broker {self._settings.host} {fault}")
        self._fault = fault
        self.settled.set()

    def _answered(self, _client: Any, _data: Any, _flags: Any, outcome: Any, _more: Any) -> None:
        self._accepted = not outcome.is_failure
        if self._accepted:
            self._greet()
        self._settle("" if self._accepted else f"refused: {outcome}")

    def _dropped(self, *_: Any) -> None:
        if self._accepted:
            self._settle("closed the connection")
        elif not self._fault.startswith("refused"):
            self._settle("closed the connection without an answer; check mqtt.port and mqtt.tls")
        self._accepted = False

    def close(self) -> None:
        self.closing, connected = True, self.client.is_connected()
        self.client.disconnect()
        if connected:  # otherwise its thread may be deep in an attempt to connect
            self.client.loop_stop()


def check_broker(settings: MqttSettings) -> None:
    """Raise DeviceError unless the broker accepts a connection and keeps it. Nothing is sent."""
    faults: list[str] = []
    connection = Connection(settings, faults.append)
    connection.open(lambda: None)
    answered = connection.settled.wait(CHECK_SECONDS)
    time.sleep(0.5)  # some accept and then close
    connection.close()
    if faults or not answered:
        raise DeviceError(faults[0] if faults else f"the MQTT broker {settings.host} is silent")


class Publisher:
    """Topics come from the settings alone. Text travels inside JSON; only values are retained."""

    def __init__(
        self, settings: MqttSettings, regions: Sequence[Region], report: Callable[[str], None]
    ) -> None:
        name = settings.name or re.sub(r"[^\w-]", "_", socket.gethostname(), flags=re.ASCII)
        self._topics, self._discovery = Topics(settings.topic, name), settings.discovery
        self._availability = self._topics.of("availability")
        self._regions, self._on_trial, self._report = regions, set[str](), report
        self._instance = secrets.token_hex(8).encode()
        self._known = {self._instance}
        # Values wait here, not in the client, so that the last one retained is always the newest.
        self._unsent: deque[ValueEvent] = deque(maxlen=BACKLOG)
        self._latest: dict[str, ValueEvent] = {}
        self._lock = threading.RLock()
        self._connection = Connection(settings, lambda fault: report(f"{fault}; still trying"))
        self._client = self._connection.client
        self._client.will_set(self._availability, "offline", 1, retain=True)
        self._client.on_message = self._heard
        self._connection.open(self._greet)

    def _retain(self, topic: str, payload: str) -> None:
        """At QoS 0, which passes even when the backlog is full. Each greeting repeats these."""
        self._client.publish(topic, payload, retain=True)

    def _send_value(self, event: ValueEvent) -> None:
        self._retain(self._topics.of("value", event.region), json.dumps(event.to_dict()))
        state = "offline" if event.value is None else "online"
        self._retain(self._topics.of("readable", event.region), state)

    def _describe(self) -> None:
        """The sensors, and their values. A value from an earlier run counts for nothing."""
        regions: Sequence[Region | None] = self._regions or [None]
        for region in regions if self._discovery else ():
            topic = self._topics.discovery(region.name if region else None)
            self._retain(topic, json.dumps(configuration(self._topics, region)))
        waiting = {event.region for event in self._unsent}
        for name in (region.name for region in self._regions if region.number):
            if name not in self._latest or name in self._on_trial:
                self._retain(self._topics.of("readable", name), "offline")
            elif name not in waiting:
                self._send_value(self._latest[name])
        self._flush()

    def _flush(self) -> None:
        while self._unsent and self._client.is_connected():
            self._send_value(self._unsent.popleft())

    def _greet(self) -> None:
        with self._lock:
            self._describe()
        self._retain(self._availability, "online")
        self._client.subscribe([(self._availability, 0), (self._topics.of("instance"), 0)])
        self._client.publish(self._topics.of("instance"), self._instance)

    def _heard(self, _client: Any, _data: Any, message: Any) -> None:
        """A namesake that stops, or the will of this reader's last run, must not sign it off."""
        if self._connection.closing:
            return
        if message.topic == self._availability:
            if message.payload == b"offline":
                self._retain(self._availability, "online")
        elif message.payload not in self._known:
            self._known.add(message.payload)
            self._client.publish(message.topic, self._instance)
            name = self._topics.name
            self._report(f"another edgeread publishes as {name}; give each its own mqtt.name")

    def set_regions(self, regions: Sequence[Region], on_trial: set[str]) -> None:
        """Nothing is published of those on trial, whose boxes may be on any number meanwhile."""
        with self._lock:
            for name in {r.name for r in self._regions} - {r.name for r in regions}:
                kept = (self._topics.of(kind, name) for kind in ("value", "readable"))
                for topic in (self._topics.discovery(name), *kept):
                    self._retain(topic, "")  # which makes the broker forget it
            for name in on_trial - self._on_trial:
                self._latest.pop(name, None)
            self._regions, self._on_trial = regions, on_trial
            self._describe()

    def publish(self, event: Event) -> None:
        region = event.region if isinstance(event, TextEvent | ValueEvent) else None
        with self._lock:
            if isinstance(event, ValueEvent):
                self._latest[event.region] = event
            if region in self._on_trial:
                return
            if isinstance(event, ValueEvent):
                self._unsent.append(event)
                self._flush()
                return
        self._client.publish(self._topics.of(event.kind, region), json.dumps(event.to_dict()), 1)

    def close(self) -> None:
        """Give the backlog a moment to leave, then sign off."""
        self._connection.settled.wait(PATIENCE)
        self._connection.closing = True
        farewell = self._client.publish(self._availability, "offline", 1, retain=True)
        if farewell.rc == 0:
            farewell.wait_for_publish(PATIENCE)
        self._connection.close()
