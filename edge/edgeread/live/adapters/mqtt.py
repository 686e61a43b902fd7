"""Events to an MQTT broker, with availability and Home Assistant discovery."""

import json
import re
import socket
import time
from collections.abc import Callable, Sequence
from typing import Any
from urllib.parse import quote

from edgeread.errors import SettingsError, reason
from edgeread.live.events import Event, TextEvent
from edgeread.settings import MqttSettings, read_text

BACKLOG = 200  # events kept while the broker is away
STATE_LENGTH = 255  # Home Assistant refuses longer states; the attributes hold the whole text


class Publisher:
    """Topics come from the settings alone. Text travels inside JSON and is never retained."""

    def __init__(
        self, settings: MqttSettings, regions: Sequence[str], report: Callable[[str], None]
    ) -> None:
        try:
            from paho.mqtt import client, enums
        except ImportError:
            raise SettingsError("MQTT needs the extra: pip install 'edgeread[mqtt]'") from None
        assert settings.host
        self._report = report
        self._settings, self._regions, self._fault = settings, regions, ""
        self._name = settings.name or re.sub(r"[^\w-]", "_", socket.gethostname(), flags=re.ASCII)
        self._base = f"{settings.topic}/{self._name}"
        self._client = client.Client(enums.CallbackAPIVersion.VERSION2)
        self._client.max_queued_messages_set(BACKLOG)
        self._client.reconnect_delay_set(1, 15)
        self._client.will_set(f"{self._base}/availability", "offline", 1, retain=True)
        if settings.username:
            password = (
                read_text(settings.password_file).strip("\n") if settings.password_file else None
            )
            self._client.username_pw_set(settings.username, password)
        secure = settings.tls or settings.ca_file is not None
        try:
            if secure:
                self._client.tls_set(str(settings.ca_file) if settings.ca_file else None)
        except OSError as error:
            raise SettingsError(f"{settings.ca_file}: {reason(error)}") from None
        self._client.on_connect = self._connected
        self._client.on_connect_fail = lambda *_: self._complain(
            "can't be reached, or isn't trusted"
        )
        self._client.connect_async(settings.host, settings.port or (8883 if secure else 1883), 30)
        self._client.loop_start()

    def _complain(self, fault: str) -> None:
        if fault and fault != self._fault:
            self._report(f"the MQTT broker {self._settings.host} {fault}; still trying")
        self._fault = fault

    def _text_topic(self, region: str | None) -> str:
        return f"{self._base}/text" + (f"/{region}" if region else "")

    def _connected(self, client: Any, _data: Any, _flags: Any, outcome: Any, _more: Any) -> None:
        self._complain(f"refused: {outcome}" if outcome.is_failure else "")
        if outcome.is_failure:
            return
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
                "availability_topic": f"{self._base}/availability",
                "device": {
                    "identifiers": [f"edgeread_{self._name}"],
                    "name": f"edgeread {self._name}",
                },
            }
            client.publish(f"homeassistant/sensor/{sensor}/config", json.dumps(config), retain=True)
        client.publish(f"{self._base}/availability", "online", retain=True)

    def publish(self, event: Event) -> None:
        topic = f"{self._base}/{event.kind}"
        if isinstance(event, TextEvent):
            topic = self._text_topic(event.region)
        self._client.publish(topic, json.dumps(event.to_dict()), 1)

    def close(self) -> None:
        """Give the backlog two seconds to leave, then sign off."""
        deadline = time.monotonic() + 2
        while not self._client.is_connected() and not self._fault and time.monotonic() < deadline:
            time.sleep(0.02)
        farewell = self._client.publish(f"{self._base}/availability", "offline", 1, retain=True)
        if farewell.rc == 0:
            farewell.wait_for_publish(2)
        self._client.disconnect()
        if farewell.rc == 0:  # otherwise its thread may be deep in an attempt to connect
            self._client.loop_stop()
