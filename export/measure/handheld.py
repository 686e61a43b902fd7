"""Film labelled photos with a simulated hand-held camera, and score what the live loop says."""

import argparse
import json
import random
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from edgeread import Event, Reader, Watcher
from export.datasets import UNREADABLE, Photo, load_photos
from export.measure.scoring import spoken_form
from export.measure.trials.filming import FPS, SWING, Hand, write_clip
from export.measure.trials.studio import Pixels

FRAME = (1280, 720)
SECONDS = 4  # for which each photo is shown
FILL = 0.88  # of the frame, which leaves room for the hand's motion
BLANK_EVERY = 4  # so many photos include one without text


def chosen_photos(dev: Path, count: int, seed: int) -> list[Photo]:
    rng = random.Random(seed)
    signs, blanks = (rng.sample(load_photos(dev / s), count) for s in ("icdar2013", "no_text"))
    return [(signs if (n + 1) % BLANK_EVERY else blanks)[n] for n in range(count)]


def framed(photo: Photo) -> Pixels:
    """The photo in the middle of a frame of its own mean colour."""
    room = round(FILL * FRAME[0]), round(FILL * FRAME[1])
    picture = ImageOps.contain(Image.open(photo.path).convert("RGB"), room)
    view = picture.resize((1, 1), Image.Resampling.BOX).resize(FRAME, Image.Resampling.NEAREST)
    view.paste(picture, ((view.width - picture.width) // 2, (view.height - picture.height) // 2))
    return np.asarray(view)


def frames(photos: Sequence[Photo], seed: int) -> Iterator[Pixels]:
    rng = random.Random(seed)
    for photo in photos:
        view, hand = framed(photo), Hand(rng, FRAME)
        for number in range(SECONDS * FPS):
            yield hand.frame(view, number / FPS, arriving=True)


def _words(texts: Iterable[str]) -> list[str]:
    return [form for text in texts if text != UNREADABLE and (form := spoken_form(text))]


def score(printed: Sequence[Sequence[str]], events: Iterable[Event]) -> dict[str, float | None]:
    """`printed` has the words of each photo. A word is right if said while its photo is shown.

    Repeats are per 100 right words, and don't count against precision. The delay is the median
    from the end of the swing. A false alarm is any text said of a photo that has none.
    """
    unsaid = [Counter(_words(texts)) for texts in printed]
    total = sum(words.total() for words in unsaid)
    delays, repeats, wrong, false_alarms = [], 0, 0, 0
    for event in filter(lambda event: event.text, events):
        shown, time = divmod(event.time, SECONDS)
        waiting = unsaid[int(shown)]
        false_alarms += not waiting
        for word in _words(event.text.split()):
            if waiting[word] > 0:
                waiting[word] -= 1
                delays.append(time - SWING)
            elif word in waiting:
                repeats += 1
            else:
                wrong += 1
    right = len(delays)
    return {
        "recall": round(100 * right / total, 1),
        "precision": round(100 * right / max(right + wrong, 1), 1),
        "repeats": round(100 * repeats / max(right, 1), 1),
        "delay": round(statistics.median(delays), 2) if delays else None,
        "false alarms": false_alarms,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="it holds icdar2013 and no_text")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0, 1, 2], help="a clip for each")
    parser.add_argument("--photos", type=int, default=40, help="in each clip")
    parser.add_argument("--preset", default="default")
    parser.add_argument("--clips", type=Path, default=Path("build/handheld"), help="kept for reuse")
    options = parser.parse_args()
    cv2.setNumThreads(1)
    options.clips.mkdir(parents=True, exist_ok=True)
    for seed in options.seeds:
        photos = chosen_photos(options.dev, options.photos, seed)
        clip = options.clips / f"{options.photos}-photos-seed-{seed}.mp4"
        if not clip.exists():
            unfinished = clip.with_stem("unfinished")
            write_clip(unfinished, frames(photos, seed))
            unfinished.rename(clip)
        printed = [[label.text for label in photo.labels] for photo in photos]
        print(clip, json.dumps(score(printed, Watcher(clip, reader=Reader(options.preset)))))


if __name__ == "__main__":
    main()
