"""What the page shows and does, apart from HTTP. Nothing is computed until a viewer asks."""

import io
import itertools
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from edgeread.core.arrays import Bytes
from edgeread.errors import SettingsError
from edgeread.live.adapters.preview import saving
from edgeread.live.events import Event, ValueEvent
from edgeread.live.tracking.motion import Thumbnail
from edgeread.live.watcher import Watcher
from edgeread.settings import Region, regions_from

RECENT_EVENTS = 30
PICTURE_SIDE = 960  # pixels: enough to place a box, and quick to encode on a Pi
BLURRED, SHARP = 1 / 16, 1 / 4  # `Thumbnail.sharpness` of a smooth slope, and of perfect edges
BURNT = 250  # the grey level from which a pixel shows nothing

# Takes the regions that the file holds, and the names of those that are being tried otherwise.
Commit = Callable[[Sequence[Region], set[str]], None]


def _quality(pixels: Bytes) -> dict[str, int]:
    """In percent."""
    thumbnail = Thumbnail(pixels)
    shares = {
        "sharpness": np.clip((thumbnail.sharpness - BLURRED) / (SHARP - BLURRED), 0, 1),
        "brightness": thumbnail.brightness / 255,
        "glare": (thumbnail.pixels >= BURNT).mean(),
    }
    return {name: round(100 * float(share)) for name, share in shares.items()}


class Studio:
    """Regions that are being edited are read at once, but count as real only when saved."""

    def __init__(self, watcher: Watcher, config: Path | None, commit: Commit) -> None:
        self._watcher, self._config, self._commit = watcher, config, commit
        self._saved = self._regions = watcher.settings.regions
        self._events: deque[tuple[int, Event]] = deque(maxlen=RECENT_EVENTS)
        self._values: dict[str, ValueEvent] = {}
        self._numbers = itertools.count(1)

    def note(self, event: Event) -> None:
        self._events.append((next(self._numbers), event))
        if isinstance(event, ValueEvent):
            self._values[event.region] = event

    def picture(self) -> bytes | None:
        """The newest frame as a JPEG."""
        frame, file = self._watcher.frame, io.BytesIO()
        if frame is None:
            return None
        pixels = frame.colour() if frame.colour else frame.pixels
        image = Image.fromarray(pixels[:, :, 0] if pixels.shape[2:] == (1,) else pixels)
        image.thumbnail((PICTURE_SIDE, PICTURE_SIDE), Image.Resampling.BILINEAR)
        image.save(file, "JPEG", quality=80)
        return file.getvalue()

    def state(self) -> dict[str, Any]:
        frame, observers = self._watcher.frame, self._watcher.observers.values()
        state: dict[str, Any] = {
            "events": [event.to_dict() | {"number": n} for n, event in self._events.copy()],
            "values": {name: event.to_dict() for name, event in self._values.copy().items()},
            "lines": [
                {"text": line.text, "box": line.box}
                for observer in observers
                for line in observer.in_view
            ],
        }
        if frame:
            subject = self._regions[0].cropped(frame.pixels) if self._regions else frame.pixels
            state |= {"size": frame.pixels.shape[1::-1], "quality": _quality(subject)}
        return state

    def regions(self) -> dict[str, Any]:
        tables = [saving.as_table(region) | {"box": region.box} for region in self._regions]
        return {"regions": tables, "saved": self._regions == self._saved}

    def _announce(self) -> None:
        changed = set(self._saved) ^ set(self._regions)
        self._commit(self._saved, {region.name for region in changed})

    def try_regions(self, tables: object) -> None:
        """Raises SettingsError if they are wrong."""
        before, self._regions = self._regions, regions_from(tables)
        for region in set(before) - set(self._regions):
            self._values.pop(region.name, None)
        self._announce()
        self._watcher.set_regions(self._regions)

    def save(self) -> dict[str, str]:
        """A `message`, and the `text` to paste if the file can't be written."""
        try:
            if self._config is None:
                raise SettingsError("edgeread was started without --config")
            saving.save(self._config, self._regions)
        except SettingsError as error:
            text = saving.with_regions("", self._regions)
            return {"message": f"Not saved: {error}. Put this in your settings.", "text": text}
        self._saved = self._regions
        self._announce()
        return {"message": f"Saved in {self._config}."}
