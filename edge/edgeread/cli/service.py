"""What the installed system service may do, which is less than whoever runs `doctor`."""

import grp
import pwd
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from edgeread.errors import DeviceError
from edgeread.settings import Settings

SETTINGS = Path("/etc/edgeread.toml")
UNIT = Path("/etc/systemd/system/edgeread.service")
USER = "edgeread"
PRIVATE = (Path("/tmp"), Path("/var/tmp"))  # the service has empty ones of its own
READ, SEARCH = 4, 1


def runs_from(config: Path | None) -> bool:
    return config is not None and config.resolve() == SETTINGS and UNIT.exists()


def _files(settings: Settings) -> Iterator[Path]:
    reader, mqtt, speech = settings.reader, settings.mqtt, settings.speech
    named = SETTINGS, reader.lexicon, reader.recognizer, mqtt.password_file, mqtt.ca_file
    yield from filter(None, named)
    if speech.engine == "piper" and speech.voice:
        yield from (Path(speech.voice), Path(f"{speech.voice}.json"))


def _allows(path: Path, right: int, user: pwd.struct_passwd) -> bool:
    status = path.stat()
    groups = {user.pw_gid, *(g.gr_gid for g in grp.getgrall() if user.pw_name in g.gr_mem)}
    shift = 6 if status.st_uid == user.pw_uid else 3 if status.st_gid in groups else 0
    return bool(status.st_mode >> shift & right)


def _readable(path: Path) -> bool:
    user, path = pwd.getpwnam(USER), path.resolve()
    with suppress(OSError):
        reachable = all(_allows(p, SEARCH, user) and p not in PRIVATE for p in path.parents)
        return reachable and _allows(path, READ, user)
    return False


def check(settings: Settings) -> None:
    """Raise DeviceError if the settings need something that the service is denied."""
    for path in _files(settings):
        if not _readable(path):
            raise DeviceError(f"its user, {USER}, can't read {path}")
    networked = settings.mqtt.host or "://" in settings.camera.source
    if networked and not UNIT.with_name(f"{UNIT.name}.d").joinpath("network.conf").exists():
        raise DeviceError("it may not use the network")
