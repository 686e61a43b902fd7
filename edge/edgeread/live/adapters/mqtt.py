"""Events to an MQTT broker, with availability and Home Assistant discovery."""

import json
import re
import secrets
import socket
import threading
import time
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import quote

from edgeread.errors import DeviceError, SettingsError, reason
from edgeread.live.adapters.host import network_fault
from edgeread.live.events import Event, TextEvent
from edgeread.settings import MqttSettings, read_text

BACKLOG = 200  # events kept while the broker is away
STATE_LENGTH = 255  # Home Assistant refuses longer states; the attributes hold the whole text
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
    """Topics come from the settings alone. Text travels inside JSON and is never retained."""

    def __init__(
        self, settings: MqttSettings, regions: Sequence[str], report: Callable[[str], None]
    ) -> None:
        self._settings, self._regions, self._report = settings, regions, report
        self._name = settings.name or re.sub(r"[^\w-]", "_", socket.gethostname(), flags=re.ASCII)
        self._base = f"{settings.topic}/{self._name}"
        self._availability, self._roll_call = f"{self._base}/availability", f"{self._base}/instance"
        self._instance = secrets.token_hex(8).encode()
        self._known = {self._instance}
        self._connection = Connection(settings, lambda fault: report(f"{fault}; still trying"))
        self._client = self._connection.client
        self._client.will_set(self._availability, "offline", 1, retain=True)
        self._client.on_message = self._heard
        self._connection.open(self._greet)

    def _text_topic(self, region: str | None) -> str:
        return f"{self._base}/text" + (f"/{region}" if region else "")

    def _greet(self) -> None:
        # At QoS 0 these pass even when the backlog is full.
        for region in (self._regions or [""]) if self._settings.discovery else ():
            # Home Assistant takes only ASCII here.
            sensor = quote(f"edgeread_{self._name}_{region or 'text'}").replace("%", "")
            config = {
                "name": region or "Text",
                "unique_id": sensor,
                "state_topic": self._text_topic(region),
                "value_template": f"{{{{ value_json.text[:{STATE_LENGTH}] }}}}",
                "json_attributes_topic": self._text_topic(region),
                "availability_topic": self._availability,
                "device": {
                    "identifiers": [f"edgeread_{self._name}"],
                    "name": f"edgeread {self._name}",
                },
            }
            self._client.publish(
                f"homeassistant/sensor/{sensor}/config", json.dumps(config), retain=True
            )
        self._client.publish(self._availability, "online", retain=True)
        self._client.subscribe([(self._availability, 0), (self._roll_call, 0)])
        self._client.publish(self._roll_call, self._instance)

    def _heard(self, _client: Any, _data: Any, message: Any) -> None:
        """A namesake that stops, or the will of this reader's last run, must not sign it off."""
        if self._connection.closing:
            return
        if message.topic == self._availability and message.payload == b"offline":
            self._client.publish(self._availability, "online", retain=True)
        elif message.topic == self._roll_call and message.payload not in self._known:
            self._known.add(message.payload)
            self._client.publish(self._roll_call, self._instance)
            self._report(f"another edgeread publishes as {self._name}; give each its own mqtt.name")

    def publish(self, event: Event) -> None:
        topic = f"{self._base}/{event.kind}"
        if isinstance(event, TextEvent):
            topic = self._text_topic(event.region)
        self._client.publish(topic, json.dumps(event.to_dict()), 1)

    def close(self) -> None:
        """Give the backlog a moment to leave, then sign off."""
        self._connection.settled.wait(PATIENCE)
        self._connection.closing = True
        farewell = self._client.publish(self._availability, "offline", 1, retain=True)
        if farewell.rc == 0:
            farewell.wait_for_publish(PATIENCE)
        self._connection.close()
