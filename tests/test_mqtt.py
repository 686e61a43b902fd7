"""Publishing to real brokers, and to ones that misbehave."""

import errno
import json
import os
import socket
import subprocess
import threading
from contextlib import closing, suppress

import numpy as np
import pytest

from edgeread import DeviceError, Settings, Watcher
from edgeread.live.adapters.mqtt import Publisher, check_broker
from edgeread.live.capture.feeds import Recording
from edgeread.live.capture.video import Frame
from edgeread.live.daemon import serve
from edgeread.live.events import TextEvent
from edgeread.settings import MqttSettings, Region, SpeechSettings
from export.measure.services import broker, free_port, wait_until
from scenes import LIBRARY, edgeread, listener, needs, until, write_video


@needs("mosquitto", "mosquitto_passwd", "openssl")
def test_mqtt_with_tls_a_password_and_discovery(photo, tmp_path):
    port, subject = free_port(), "-subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    for command in (
        f"openssl req -x509 -newkey rsa:2048 -nodes -keyout key -out cert {subject}",
        "mosquitto_passwd -b -c users me pa$$",
    ):
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "password").write_bytes(b"pa$$\r\n")
    account = f'[mqtt]\nhost = "127.0.0.1"\nport = {port}\nname = "hall"\n'
    account += 'username = "me"\npassword_file = "password"\n'
    watch = (
        "watch",
        write_video(tmp_path / "a.mp4", [photo] * 9),
        "--speech",
        "none",
        "--config",
        tmp_path / "s.toml",
    )

    def log_in(client):
        client.tls_set(str(tmp_path / "cert"))
        client.username_pw_set("me", "pa$$")

    with broker(
        tmp_path,
        port,
        f"certfile {tmp_path}/cert\nkeyfile {tmp_path}/key\npassword_file {tmp_path}/users",
    ):
        with listener(port, log_in) as inbox:
            (tmp_path / "s.toml").write_text(account + "tls = true")
            untrusted = edgeread(*watch)
            assert (untrusted.returncode, inbox.empty(), "trusted" in untrusted.stderr) == (
                1,
                True,
                True,
            )
            (tmp_path / "s.toml").write_text(account + 'ca_file = "cert"')
            assert edgeread(*watch).returncode == 0
            seen = until(inbox, "edgeread/hall/availability", "offline")
        config = json.loads(seen["homeassistant/sensor/edgeread_hall_text/config"])
        assert json.loads(seen[config["state_topic"]])["text"] == LIBRARY
        assert config["availability_topic"] == "edgeread/hall/availability"
        with listener(port, log_in) as inbox:  # the text is not kept for later visitors
            kept = {inbox.get(timeout=30)[0] for _ in range(2)}
            assert kept == {
                config["availability_topic"],
                "homeassistant/sensor/edgeread_hall_text/config",
            }
        assert inbox.empty()


@needs("mosquitto")
def test_mqtt_waits_for_a_broker_and_returns_after_a_restart(tmp_path):
    port, faults = free_port(), []
    with closing(
        Publisher(MqttSettings("127.0.0.1", port, "hall"), [Region("meter")], faults.append)
    ) as publisher:
        wait_until(lambda: faults)
        for text in ("a/#+", "second"):
            with broker(tmp_path, port), listener(port) as inbox:
                until(inbox, "edgeread/hall/availability", "online")
                publisher.publish(
                    TextEvent(
                        0,
                        id=1,
                        box=(),
                        text=text,
                        confidence=1,
                        doubtful=(),
                        sentence=text,
                        spoken=text,
                        region="meter",
                    )
                )
                assert (
                    json.loads(
                        until(inbox, "edgeread/hall/text/meter")["edgeread/hall/text/meter"]
                    )["text"]
                    == text
                )


@pytest.mark.parametrize("answer", [b"", b"\x20\x02\x00\x00"], ids=["silently", "after CONNACK"])
def test_a_broker_that_accepts_and_then_closes_is_reported(answer):
    def hang_up(server):
        with suppress(OSError):
            while True:
                with server.accept()[0] as client:
                    client.recv(999)
                    client.sendall(answer)

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=hang_up, args=(server,), daemon=True).start()
        settings, faults = MqttSettings(*server.getsockname()), []
        with closing(Publisher(settings, [], faults.append)):
            wait_until(lambda: faults, 5)
        assert "closed the connection" in faults[0]
        with pytest.raises(DeviceError, match="closed the connection"):
            check_broker(settings)


@needs("mosquitto")
def test_a_namesake_is_reported_and_its_end_leaves_the_other_online(tmp_path):
    settings, first, second = MqttSettings("127.0.0.1", free_port(), "hall"), [], []
    with broker(tmp_path, settings.port), closing(Publisher(settings, [], first.append)):
        check_broker(settings)
        with listener(settings.port) as inbox:
            with closing(Publisher(settings, [], second.append)):
                wait_until(lambda: first and second, 5)
            until(inbox, "edgeread/hall/availability", "offline")
            until(inbox, "edgeread/hall/availability", "online")
    assert first == second == ["another edgeread publishes as hall; give each its own mqtt.name"]


def test_in_a_sandbox_without_the_network_it_reads_on_and_names_the_cause(photo, monkeypatch):
    class Restricted(socket.socket):  # as RestrictAddressFamilies makes it
        def __init__(self, family=socket.AF_INET, *more, **options):
            if family in (socket.AF_INET, socket.AF_INET6):
                raise OSError(errno.EAFNOSUPPORT, os.strerror(errno.EAFNOSUPPORT))
            super().__init__(family, *more, **options)

    settings = Settings(speech=SpeechSettings("none"), mqtt=MqttSettings("127.0.0.1", free_port()))
    monkeypatch.setattr(socket, "socket", Restricted)
    film = Recording(Frame(n / 15, np.asarray(photo)) for n in range(15))
    events = {event.kind: event for event in serve(Watcher(film, settings))}
    assert events["text"].text == LIBRARY
    assert "install.sh --network" in events["error"].message
