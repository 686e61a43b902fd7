"""Number regions, on photos of real displays and over a simulated day.

meters  Each display's labelled box, loosened by a fifth of its height, with its count of digits.
        The labels have no point, so the digits are compared.
pumps   The whole frame, with no rule. The labels are whole litres, so within one is right.
day     A drum meter and an LCD, read once a minute. A minute is readable unless it is dark, or
        glare burns out part of the digits. A rolling last drum may be read as either digit.
"""

import argparse
import json
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from tqdm import tqdm

from edgeread import Settings, Watcher
from edgeread.inputs import images
from edgeread.live.capture.feeds import Recording
from edgeread.live.capture.video import Frame, Frames
from edgeread.live.events import ValueEvent
from edgeread.live.meters.gauge import Gauge
from edgeread.live.meters.numerals import Numeral
from edgeread.settings import NumberSettings, Region, SpeechSettings
from export.datasets import load_photos
from export.measure import instruments
from export.measure.instruments import Conditions, Glare

MINUTES = 24 * 60
FRAMES_A_MINUTE, FPS = 12, 15  # the rest of each minute is left out, since nothing looks at it
WATER = NumberSettings(7, 2, "m³", max_rate=0.1, never_falls=True, interval_seconds=60)
POWER = NumberSettings(6, 1, "kWh", max_rate=0.5, never_falls=True, interval_seconds=60)
DARKEST = 0.08  # of full light: below it, the digits are within a few grey levels of the noise
BURNT_OUT = {"water": 170, "power": 150}  # glare that leaves under a third of the ink's contrast


def _read(path: Path, region: Region) -> Numeral | None:
    verdict, _ = Gauge(region).read([Frame(0, next(images.pages(path)).pixels)])
    return verdict if isinstance(verdict, Numeral) else None


def meters(folder: Path) -> Iterator[str]:
    for photo in load_photos(folder):
        (label,), page = photo.labels, next(images.pages(photo.path))
        low, high = label.quad.min(0), label.quad.max(0)
        margin = (high[1] - low[1]) / 5
        box = (np.array([low - margin, high + margin]) / (page.width, page.height)).clip(0, 1)
        rules = NumberSettings(digits=len(label.text))
        read = _read(photo.path, Region("meter", tuple(box.ravel().tolist()), number=rules))
        yield "null" if read is None else "right" if read.digits == label.text else "wrong"


def pumps(folder: Path) -> Iterator[str]:
    values = json.loads((folder / "values.json").read_text())
    for path in images.in_folder(folder / "images"):
        read = _read(path, Region("pump", number=NumberSettings()))
        litres = float(values[path.stem]["litres"])
        yield "null" if read is None else "right" if abs(read.number - litres) < 1 else "wrong"


class Minute(NamedTuple):
    water: float
    power: float
    conditions: Conditions
    flickers: bool
    hand_passes: bool

    def readable(self, region: Region) -> bool:
        glare = region.cropped(instruments.cover(self.conditions)[0])[14:-14, 10:-10]
        return self.conditions.light >= DARKEST and bool(glare.max() < BURNT_OUT[region.name])

    def shows(self, event: ValueEvent) -> bool:
        if event.region == "water":
            return event.value is not None and abs(event.value - self.water) < 0.01
        return event.value == round(self.power, 1)


def day(seed: int, minutes: int) -> list[Minute]:
    """Night at both ends, sun across each meter in turn, a failing lamp, and a nudge at noon."""
    rng, result = np.random.default_rng(seed), []
    water, power = 528 + 2 * rng.random(), 4270 + 20 * rng.random()
    for number in range(minutes):
        hour = 24 * number / minutes
        water += rng.uniform(0, 0.04) * (rng.random() < 0.3)
        power += rng.uniform(0, 0.12)
        light = float(np.interp(hour, (2, 3, 7, 18, 22, 23), (0.01, 0.15, 1, 1, 0.15, 0.01)))
        glare = None
        for start, left, y in ((9, 0, 95), (14, 240, 258)):
            if start <= hour < start + 2:
                strength = 330 * np.sin((hour - start) / 2 * np.pi)
                glare = Glare(left + 200 * (hour - start), y, 45, float(strength))
        conditions = Conditions(light, glare, nudge=(34, -22, 2.0) if hour >= 12 else (0, 0, 0))
        result.append(Minute(water, power, conditions, 18 <= hour < 21, rng.random() < 0.04))
    return result


def _film(minutes: list[Minute], seed: int) -> Frames:
    rng = np.random.default_rng(seed)
    for number, minute in enumerate(tqdm(minutes, "day", mininterval=20)):
        wall, start = instruments.wall(minute.water, f"{minute.power:07.1f}"), rng.uniform(-0.3, 1)
        expose = cache(partial(instruments.exposed, wall))
        for step in range(FRAMES_A_MINUTE):
            conditions = minute.conditions
            if minute.flickers:
                conditions = replace(conditions, light=conditions.light * rng.uniform(0.35, 1.1))
            if minute.hand_passes:
                conditions = replace(conditions, hand=start + 0.08 * step)
            yield Frame(60 * number + step / FPS, instruments.noisy(expose(conditions), rng))


def simulated(seed: int, count: int, rules: bool = True) -> dict[str, Counter[str]]:
    """For each meter, its readable minutes by what they gave, and all its wrong values."""
    minutes, plain = day(seed, count), NumberSettings(interval_seconds=60)
    regions = (
        instruments.water_region(WATER if rules else replace(plain, decimals=2)),
        instruments.power_region(POWER if rules else plain),
    )
    settings = Settings(speech=SpeechSettings("none"), regions=regions)
    tallies, given = {region.name: Counter(wrong=0) for region in regions}, set()
    for event in Watcher(Recording(_film(minutes, seed)), settings):
        if isinstance(event, ValueEvent) and event.value is not None:
            number = int(event.time // 60)
            tallies[event.region]["wrong"] += not minutes[number].shows(event)
            given.add((event.region, number))
    for region in regions:
        for number in (n for n, minute in enumerate(minutes) if minute.readable(region)):
            tallies[region.name]["readable"] += 1
            tallies[region.name]["of them with a value"] += (region.name, number) in given
    return tallies


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("dev", type=Path, nargs="?", help="a folder with meters/ and pumps/")
    parser.add_argument(
        "--minutes", type=int, default=MINUTES, help="into which the day is pressed"
    )
    parser.add_argument("--no-rules", action="store_true", help="only the drums' decimals are set")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for measure in (meters, pumps) if options.dev else ():
        start = time.process_time()
        tally = Counter(measure(options.dev / measure.__name__))
        each = 1000 * (time.process_time() - start) / tally.total()
        print(f"{measure.__name__}: {dict(tally)}, {each:.0f} ms a photo", flush=True)
    if options.minutes:
        for name, tally in simulated(options.seed, options.minutes, not options.no_rules).items():
            print(f"{name}: {dict(tally)}")


if __name__ == "__main__":
    main()
