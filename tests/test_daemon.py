"""The daemon as a service: systemd, its sandbox and its installer."""

import json
import os
import pty
import signal
import socket
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest

from edgeread import DeviceError, Settings
from edgeread.cli import service
from edgeread.settings import MqttSettings, ReaderSettings
from scenes import EDGEREAD, LIBRARY, ROOT, edgeread, needs, write_video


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
