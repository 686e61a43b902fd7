"""Settings, controls, MQTT and systemd."""

import errno
import json
import os
import pty
import queue
import re
import signal
import socket
import stat
import subprocess
import tempfile
import threading
from contextlib import closing, suppress
from dataclasses import fields
from pathlib import Path
from typing import get_args

import gpiozero
import numpy as np
import pytest
from gpiozero.pins.mock import MockFactory

from edgeread import DeviceError, Settings, SettingsError, Watcher
from edgeread.cli import service
from edgeread.live.adapters import controls
from edgeread.live.adapters.mqtt import Publisher, check_broker
from edgeread.live.capture.feeds import Recording
from edgeread.live.capture.video import Frame
from edgeread.live.daemon import serve
from edgeread.live.events import TextEvent
from edgeread.settings import Buttons, Command, MqttSettings, ReaderSettings, Region, SpeechSettings
from export.measure.services import broker, free_port, wait_until
from scenes import EDGEREAD, LIBRARY, ROOT, edgeread, listener, needs, until, write_video


def test_the_sample_settings_name_every_key_with_its_default(tmp_path):
    sample = (ROOT / "device/edgeread.toml").read_text()
    assert Settings.load(ROOT / "device/edgeread.toml") == Settings()
    (tmp_path / "all.toml").write_text(re.sub(r"(?m)^# (?=\w+ = |\[\[)", "", sample))
    full = Settings.load(tmp_path / "all.toml")
    assert full.reader.lexicon == tmp_path / "words.txt"
    for section in ("reader", "camera", "speech", "watch", "buttons", "mqtt"):
        for field in fields(getattr(full, section)):
            value = getattr(getattr(full, section), field.name)
            assert f"# {field.name} = " in sample
            assert value == field.default or field.default is None


def test_settings_as_windows_saves_them(tmp_path):
    (tmp_path / "s.toml").write_bytes(
        b'\xef\xbb\xbf\r\n [speech] \r\n\r\n\trate=200  \r\nvoice = "fr"'
    )
    speech = Settings.load(tmp_path / "s.toml").speech
    assert (speech.rate, speech.voice) == (200, "fr")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[speech]\nrat = 1", "speech.rat; is it rate"),
        ("[speach]", "speach"),
        ("[speech]\nrate = 9000", "speech.rate must be from 80"),
        ('[speech]\nrate = "200"', "speech.rate must be a whole number"),
        ("[camera]\nrotation = false", "camera.rotation"),
        ("[camera]\nfps = nan", "camera.fps"),
        ("speech = 1", "speech must be a table"),
        ('[regions]\nname = "a"', r"\[\[regions\]\]"),
        ('[[regions]]\nname = "a/#"', "regions.name"),
        ('[[regions]]\nname = "a"\nbox = [0, 0, 640, 480]', "regions.box"),
        ('[mqtt]\nhost = "h"\npassword = "p"', "is it password_file"),
        ('[mqtt]\nname = "n"', "mqtt.host"),
        ("[speech", "line 1|end of document"),
    ],
)
def test_a_wrong_key_or_value_is_named(tmp_path, text, message):
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(SettingsError, match=f"s.toml: .*(?:{message})"):
        Settings.load(tmp_path / "s.toml")


def test_buttons(monkeypatch):
    monkeypatch.setattr(gpiozero.Device, "pin_factory", MockFactory())
    pressed = []
    with controls.buttons(Buttons(read=17, stop=27), pressed.append, print):
        for pin in (27, 17):
            gpiozero.Device.pin_factory.pin(pin).drive_low()
    assert pressed == ["stop", "read"]
    with (
        pytest.raises(DeviceError, match=r"buttons\.stop"),
        controls.buttons(Buttons(read=5, stop=5), print, print),
    ):
        pass


def test_two_buttons_give_every_command_by_holding(monkeypatch):
    monkeypatch.setattr(gpiozero.Device, "pin_factory", MockFactory())
    monkeypatch.setattr(controls, "HOLD_SECONDS", 0.05)
    given, names = [], queue.Queue()
    with controls.buttons(Buttons(pair=(17, 27)), given.append, names.put):
        for number, menu in zip((17, 27), controls.MENUS, strict=True):
            pin = gpiozero.Device.pin_factory.pin(number)
            for holds in range(len(menu)):
                pin.drive_low()
                heard = [names.get(timeout=5) for _ in range(holds)]
                pin.drive_high()
                heard += [names.get() for _ in range(names.qsize())]
                assert given[-1] == (heard[-1] if heard else menu[0])
    every = set(get_args(Command)) - {"continuous", "on-demand"}
    assert {*controls.MENUS[0], *controls.MENUS[1]} == set(controls.KEYS.values()) == every
    assert len(given) == len(every)


def test_the_daemon_under_systemd_with_keys_and_its_socket(photo, tmp_path):
    clip, (keyboard, terminal) = write_video(tmp_path / "long.mp4", [photo] * 600), pty.openpty()
    with (
        tempfile.TemporaryDirectory() as runtime,
        socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd,
    ):
        systemd.bind(f"{runtime}/notify")
        systemd.settimeout(30)
        environment = os.environ | {
            "XDG_RUNTIME_DIR": runtime,
            "NOTIFY_SOCKET": f"{runtime}/notify",
            "WATCHDOG_USEC": "1500000",
        }
        command = [
            "setsid",
            "--ctty",
            *EDGEREAD,
            "watch",
            clip,
            "--realtime",
            "--speech",
            "none",
            "--format",
            "json",
        ]
        with subprocess.Popen(
            command, stdin=terminal, stdout=-1, stderr=-1, env=environment
        ) as daemon:
            lines = map(json.loads, daemon.stdout)
            assert [systemd.recv(99), systemd.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
            assert [next(lines)["message"], next(lines)["text"]] == ["ready", LIBRARY]
            assert stat.S_IMODE(Path(runtime, "edgeread/control").stat().st_mode) == 0o600
            assert edgeread("control", "repeat", env=environment).returncode == 0
            assert next(lines)["repeat"]
            os.write(keyboard, b"p")
            assert next(lines)["message"] == "paused"
            daemon.send_signal(signal.SIGTERM)
            assert (daemon.wait(20), daemon.stderr.read()) == (0, b"")
        assert b"STOPPING=1" in iter(lambda: systemd.recv(99), b"")
        assert edgeread("control", "stop", env=environment).returncode == 1
        assert not Path(runtime, "edgeread").exists()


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


def test_doctor_knows_what_the_service_is_denied(monkeypatch):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for key, value in {
            "SETTINGS": folder / "s.toml",
            "UNIT": folder / "unit",
            "USER": "nobody",
            "PRIVATE": (),
        }.items():
            monkeypatch.setattr(service, key, value)
        (folder / "home").mkdir(0o700)
        for path in ("s.toml", "home/words.txt"):
            (folder / path).touch(0o644)
        folder.chmod(0o755)
        settings = Settings(ReaderSettings(lexicon=folder / "home/words.txt"))
        with pytest.raises(DeviceError, match=r"can't read .*words"):
            service.check(settings)
        (folder / "home").chmod(0o755)
        service.check(settings)
        with pytest.raises(DeviceError, match="network"):
            service.check(Settings(mqtt=MqttSettings("127.0.0.1")))


@needs("systemd-analyze")
@pytest.mark.parametrize("name", ["edgeread.service", "edgeread-user.service"])
def test_units_verify_and_keep_text_out_of_the_journal(name, tmp_path):
    unit = (ROOT / "device" / name).read_text()
    (tmp_path / name).write_text(unit.replace("/opt/edgeread/bin/edgeread", "/bin/true"))
    command = [
        "systemd-analyze",
        "verify",
        "--recursive-errors=no",
        *["--user"] * ("user" in name),
        tmp_path / name,
    ]
    result = subprocess.run(
        command,
        capture_output=True,
        text=True,
        env=os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)},
        check=False,
    )
    assert result.returncode == 0, result.stderr
    assert {"StandardOutput=null", "StandardError=journal"} <= set(unit.splitlines())
    assert "ProtectHome=yes" not in unit


@pytest.mark.parametrize(
    ("arguments", "system", "unit"),
    [
        ([], "bookworm", "system"),
        (["--network"], "trixie", "system"),
        (["--user", "ada"], "trixie", "user"),
        (["--user", "ada"], "bookworm", "user"),
        ([], "bullseye", None),
    ],
)
def test_the_installer_stages_its_files_and_keeps_settings(tmp_path, arguments, system, unit):
    """The system's own commands are replaced by ones that only log."""
    tools, log = tmp_path / "usr/bin", tmp_path / "log"
    for folder in (tools, tmp_path / "etc", tmp_path / "opt/edgeread/bin"):
        folder.mkdir(parents=True)
    answers = {
        "id": "0",
        "dpkg": "arm64",
        "../../opt/edgeread/bin/python": "1.24.2",
        "../../opt/edgeread/bin/pip": "",
    }
    for name in (
        *answers,
        "apt-get",
        "python3",
        "systemctl",
        "useradd",
        "usermod",
        "loginctl",
        "runuser",
    ):
        (tools / name).write_text(
            f'#!/bin/sh\necho "${{0##*/}} $*" >> {log}\necho {answers.get(name, "")}\n'
        )
        (tools / name).chmod(0o755)
    (tmp_path / "etc/os-release").write_text(f"VERSION_CODENAME={system}\n")
    (tmp_path / "etc/edgeread.toml").write_text("# mine")
    earlier = tmp_path / "home/bo/.config/systemd/user/default.target.wants/edgeread.service"
    if unit:
        earlier.parent.mkdir(parents=True)
        earlier.symlink_to("/etc/systemd/user/edgeread.service")
        for kind in ("system", "user"):
            (tmp_path / "etc/systemd" / kind).mkdir(parents=True)
            (tmp_path / "etc/systemd" / kind / "edgeread.service").touch()
    environment = {"PATH": f"{tools}:/usr/bin:/bin", "DESTDIR": str(tmp_path)}
    result = subprocess.run(
        [ROOT / "device/install.sh", *arguments], env=environment, capture_output=True, check=False
    )
    assert (result.returncode == 0) == ("apt-get install" in log.read_text()) == bool(unit)
    assert (tmp_path / "etc/edgeread.toml").read_text() == "# mine"
    assert [p.parent.name for p in tmp_path.rglob("edgeread.service")] == [unit] * bool(unit)
    assert (
        ("numpy==1.24.2" in log.read_text())
        == ("restart edgeread" in log.read_text())
        == bool(unit)
    )
    assert bool(list(tmp_path.rglob("network.conf"))) == ("--network" in arguments)
    seatless = {"bookworm": "80-edgeread.lua", "trixie": "80-edgeread.conf"}.get(system)
    assert [p.name for p in tmp_path.rglob("80-edgeread.*")] == [seatless] * (unit == "user")
    if unit:
        steps = [
            "disable --now edgeread",
            "stop edgeread",
            "pip install",
            "doctor",
            "restart edgeread",
        ]
        places = [log.read_text().index(step) for step in steps]
        assert (places, earlier.is_symlink()) == (sorted(places), False)
