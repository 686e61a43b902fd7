"""What the live loop says about films whose story is known."""

import json
import math
import threading
from functools import partial

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter

from edgeread import InputError, Settings, Watcher, presets
from edgeread.live.announcing.guidance import Guide
from edgeread.live.capture.feeds import Recording
from edgeread.live.capture.video import Frame
from edgeread.live.tracking.motion import Thumbnail, motion_between
from edgeread.settings import CameraSettings, Region, SpeechSettings, WatchSettings
from export import demo
from films import Directed, counting_reader
from scenes import LIBRARY, edgeread, page, write_video

WALL = demo.wall(640, 400)
QUIET = SpeechSettings(engine="none")


def sign(*lines):
    return demo.street([(list(lines), "#1d4f91", "white")])


def film(*shots, shake=True):
    """Each shot is a picture, or a function of time that gives one, and its length in seconds."""
    number = 0
    for shot, seconds in shots:
        for step in range(round(15 * seconds)):
            picture = shot(step / 15) if callable(shot) else shot
            yield Frame(
                number / 15, np.asarray(demo.filmed(picture, 0, number / 15) if shake else picture)
            )
            number += 1


def events(frames, kind="text", **sections):
    watcher = Watcher(Recording(frames), Settings(**{"speech": QUIET} | sections))
    return [event for event in watcher if event.kind == kind]


def said(*shots, shake=True, **sections):
    return [event.text for event in events(film(*shots, shake=shake), **sections)]


def test_a_walk_past_three_signs_says_each_once_the_same_every_run(tmp_path):
    clip = write_video(tmp_path / "walk.mp4", list(demo.walk(2)))
    runs = [
        edgeread("watch", clip, "--format", "json", "--speech-command", "cat >> said", cwd=tmp_path)
        for _ in "ab"
    ]
    assert (runs[0].returncode, runs[0].stdout) == (0, runs[1].stdout)
    texts = [
        event for event in map(json.loads, runs[0].stdout.splitlines()) if event["event"] == "text"
    ]
    assert [event["text"] for event in texts] == ["\n".join(lines) for lines, _, _ in demo.SIGNS]
    assert [event["time"] // 2 for event in texts] == [0, 1, 2]
    assert len({event["id"] for event in texts}) == 3
    assert (tmp_path / "said").read_text().splitlines() == [event["spoken"] for event in texts] * 2


@pytest.mark.parametrize("preset", presets.PRESETS)
def test_every_preset_watches_a_folder(tmp_path, preset):
    for number in range(12):
        page("Market Street", height=56).save(tmp_path / f"{number}.jpg")
    assert (
        edgeread("watch", tmp_path, "--preset", preset, "--speech", "none").stdout
        == "Market Street\n"
    )


def test_occlusion_and_a_better_view_never_restart_a_block():
    clear = sign("City Library", "Open all week")
    hidden = clear.copy()
    ImageDraw.Draw(hidden).rectangle((300, 0, 640, 400), "#c8a080")
    shots = (
        (clear.filter(ImageFilter.GaussianBlur(1.5)), 1.5),
        (hidden, 1),
        (clear, 1),
        (Image.new("RGB", (640, 400)), 1),
        (clear, 2),
    )
    assert said(*shots) == ["City Library\nOpen all week"]


@pytest.mark.parametrize(("away", "forget", "times"), [(8, 10, 1), (11, 10, 2), (3, 2, 2)])
def test_text_is_said_again_only_after_long_enough_out_of_view(away, forget, times):
    shots = (sign("Way out"), 12), (WALL, away), (sign("Way out"), 1)
    assert (
        said(*shots, shake=False, watch=WatchSettings(forget_seconds=forget)) == ["Way out"] * times
    )


@pytest.mark.parametrize("shake", [False, True])
@pytest.mark.parametrize(
    "story",
    [
        ("Gate 38", "Gate 36", "Gate 38"),
        ("Gate 8", "Gate 12800", "Gate 8"),
        ("Push to open", "Pull to open"),
        ("Exit on the left", "Exit on the right"),
        ("2.5 mg", "25 mg"),
    ],
)
def test_a_changed_digit_or_word_is_new_text(story, shake):
    assert said(*((sign(text), 2) for text in story), shake=shake) == list(story)


def test_old_words_in_a_new_order_are_new_text():
    story, dark = (
        ("Gate 4 at 10:30", "Gate 7 at 11:00", "Gate 4 at 11:00"),
        Image.new("RGB", (640, 400)),
    )
    assert said(*(shot for text in story for shot in ((sign(text), 1), (dark, 0.5)))) == list(story)


def test_read_now_says_even_what_is_cut_off():
    picture = page([(0, 100, "Platform twelve")], height=50)
    watcher = Watcher(
        Directed(film((picture, 1), shake=False), {5: lambda: watcher.command("read")})
    )
    assert [(event.text, event.spoken) for event in watcher if event.text] == [
        ("… Platform twelve", "cut off, Platform twelve")
    ]


def test_a_small_digit_that_changes_in_a_large_still_view():
    shots = [(page([(900, 500, f"Meter {n}")], (1920, 1080), 24), 2) for n in (4180, 4130)]
    assert said(*shots, shake=False) == ["Meter 4180", "Meter 4130"]


@pytest.mark.parametrize(
    ("side", "shift"),
    [("left", (-230, 0)), ("right", (230, 0)), ("top", (0, -150)), ("bottom", (0, 156))],
)
def test_text_that_is_cut_off_waits_and_the_side_is_named(side, shift):
    whole = sign("City Library", "Open all week")

    def shot(time):
        share = min(max(3 - time, 0), 1)
        return whole.rotate(0, translate=(share * shift[0], share * shift[1]), fillcolor="#9a6250")

    watcher = Watcher(Recording(film((shot, 4.5), shake=False)))
    assert [e.text or e.message for e in watcher] == [
        f"text cut off at the {side}",
        "City Library\nOpen all week",
    ]


def glaring():
    image = page("Opening hours of the library", ground="#999", height=40)
    ImageDraw.Draw(image).ellipse((150, 30, 480, 130), "white")
    ImageDraw.Draw(image).ellipse((0, 70, 640, 85), "white")
    return image.filter(ImageFilter.GaussianBlur(2))


@pytest.mark.parametrize(
    ("picture", "hint"),
    [
        (ImageEnhance.Brightness(WALL).enhance(0.05), "too dark"),
        (
            page(["Qzvkx wrtpl mbnfg hjkls xcvbn"] * 3, height=7).filter(
                ImageFilter.GaussianBlur(0.6)
            ),
            "text too small, move closer",
        ),
        (
            page(["Opening hours", "of the library"], height=36).filter(
                ImageFilter.GaussianBlur(5)
            ),
            "blurred, hold still",
        ),
        (glaring(), "glare"),
    ],
)
def test_guidance_names_the_trouble_once_and_can_be_turned_off(picture, hint):
    assert [e.message for e in events(film((picture, 5), shake=False), "guidance")] == [hint]
    assert not events(
        film((picture, 5), shake=False), "guidance", watch=WatchSettings(guidance=False)
    )


def test_hints_are_rate_limited_and_back_off():
    guide, rng = Guide(), np.random.default_rng(0)
    assert [t for t in range(120) if guide.hint("too dark", t)] == [1, 16, 46, 106]
    troubles = rng.choice(["glare", "too dark", ""], 100).repeat(2)
    given = [t for t, trouble in enumerate(troubles, 200) if guide.hint(trouble, t)]
    assert len(given) > 5
    assert min(np.diff(given)) >= 4


def frames_read(frames, reader):
    """What is said, and how many frames were read: only those are asked for their colours."""
    asked = set()

    def colour(frame):
        asked.add(frame.time)
        return frame.pixels

    feed = Recording(frame._replace(colour=partial(colour, frame)) for frame in frames)
    return [event.text for event in Watcher(feed, reader=reader)], len(asked)


def test_frames_that_teach_nothing_are_not_read(reader):
    rng, clear = np.random.default_rng(0), np.asarray(sign("City Library"))
    noisy = [
        (clear + rng.normal(0, 3, clear.shape)).clip(0, 255).astype(np.uint8) for _ in range(4)
    ]
    texts, still = frames_read((Frame(n / 15, noisy[n % 4]) for n in range(300)), reader)
    assert texts == ["City Library"]
    assert 1 <= still <= 2
    texts, swaying = frames_read(film((sign("City Library"), 10)), reader)
    assert texts == ["City Library"]
    assert swaying <= 15  # of 150


def test_a_line_that_was_said_is_not_recognized_again():
    reader, lines = counting_reader()
    assert frames_read(film((sign("City Library"), 10)), reader)[0] == ["City Library"]
    assert 1 <= sum(line.aspect[0] > 4 for line in lines) <= 4
    assert len(lines) <= 6  # bricks cost time too


@pytest.mark.parametrize("seed", range(5))
def test_camera_motion_is_measured_to_a_pixel(seed, photo):
    dx, dy, turn = np.random.default_rng(seed).uniform(-1, 1, 3) * (14, 14, 0.02)
    back = [math.cos(turn), -math.sin(turn), dx, math.sin(turn), math.cos(turn), dy]
    later = photo.transform(
        photo.size, Image.Transform.AFFINE, back, Image.Resampling.BILINEAR, fillcolor="#9a6250"
    )
    motion = motion_between(
        Thumbnail(np.asarray(photo)),
        Thumbnail(np.asarray(ImageEnhance.Brightness(later).enhance(0.9))),
    )
    np.testing.assert_allclose(
        (motion.back @ (320, 200, 1))[:2], np.reshape(back, (2, 3)) @ (320, 200, 1), atol=1
    )


def test_regions_with_allowed_characters_and_a_mounting_rotation():
    picture = page(
        [(60, 60, "Boiler room"), (380, 280, "0457.1"), (60, 280, "Ignored")], height=44
    ).rotate(90, expand=True)
    regions = Region("label", (0, 0, 1, 0.4)), Region("meter", (0.5, 0.6, 1, 1), "0123456789.")
    label, meter = events(
        film((picture, 1), shake=False), regions=regions, camera=CameraSettings(rotation=90)
    )
    assert [(e.details["region"], e.text) for e in (label, meter)] == [
        ("label", "Boiler room"),
        ("meter", "0457.1"),
    ]
    np.testing.assert_allclose(meter.details["box"][0], (381, 292), atol=6)


def test_a_video_is_turned_as_its_tag_says(photo, tmp_path):
    clip = write_video(tmp_path / "phone.mp4", [photo.rotate(90, expand=True)] * 8, rotation=-90)
    (event,) = Watcher(clip)
    assert event.text == LIBRARY
    np.testing.assert_allclose(np.mean(event.details["box"], 0), (315, 205), atol=20)


@pytest.mark.parametrize(("name", "kept"), [("a.mp4", 0.5), ("a.mkv", 0.3), ("a.mp4", 0)])
def test_a_damaged_video_is_named_in_one_line(photo, tmp_path, name, kept):
    clip = write_video(tmp_path / name, [photo] * 60)
    clip.write_bytes(clip.read_bytes()[: int(clip.stat().st_size * kept)])
    result = edgeread("watch", clip, "--speech", "none")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert name in result.stderr
    with pytest.raises(InputError, match=name):
        list(Watcher(clip))


def test_commands():
    script = {
        10: "read",
        20: "repeat",
        23: "spell",
        25: "spell",
        28: "mode",
        45: "pause",
        70: "pause",
        85: "on-demand",
        100: "read",
    }
    actions = {frame: lambda name=name: watcher.command(name) for frame, name in script.items()}
    feed = Directed(
        film((sign("Gate 4"), 2), (sign("Lift"), 1.5), (sign("Stairs"), 2.5), (WALL, 1)), actions
    )
    watcher = Watcher(feed, Settings(speech=QUIET, watch=WatchSettings(mode="on-demand")))
    assert [event.details.get("spoken", event.message) for event in watcher] == [
        *("ready", "Gate 4", "Gate 4", "4", "G, A, T, E, space, 4", "continuous", "Lift"),
        *("paused", "resumed", "Stairs", "on demand", "no text"),
    ]


def test_slow_speech_blocks_nothing_and_stale_text_is_dropped():
    heard, release = [], threading.Event()

    def speak(text):
        heard.append(text)
        release.wait()

    def finish_speaking():
        release.set()
        watcher.speaker.wait()

    shots = (sign("Old news"), 1), (WALL, 7), (sign("Gate 38"), 1.5), (sign("Gate 36"), 2.5)
    watcher = Watcher(Directed(film(*shots, shake=False), {170: finish_speaking}), speak=speak)
    assert [event.text or event.message for event in watcher] == ["ready", "Gate 36"] == heard


@pytest.mark.parametrize(
    ("translate", "result"),
    [
        (str.swapcase, "wAY OUT"),
        ("tr a-z A-Z", "WAY OUT"),
        ("exit 1", None),
        ("sleep 60", None),
        ("true", None),
        (lambda _: threading.Event().wait(), None),
        (int, None),
    ],
)
def test_a_translation_is_said_or_else_the_original_and_the_fault(translate, result):
    settings, heard = Settings(speech=SpeechSettings(translate_seconds=0.5)), []
    *faults, event = Watcher(
        Recording(film((sign("WAY OUT"), 1))), settings, speak=heard.append, translate=translate
    )
    assert (event.text, event.details["sentence"], event.details.get("translation")) == (
        "WAY OUT",
        "Way out",
        result,
    )
    assert [text.lower() for text in heard] == ["way out"]
    assert [fault.kind for fault in faults] == ["error"] * (result is None)
    assert not any("out" in fault.message.lower().split() for fault in faults)


def test_a_hot_machine_looks_at_fewer_frames(tmp_path):
    thermometer = tmp_path / "temp"
    thermometer.write_text("81000\n")
    feed = Directed(film((sign("Lift"), 6)), {40: lambda: thermometer.write_text("60000\n")})
    log = list(Watcher(feed, Settings(speech=QUIET, watch=WatchSettings(thermometer=thermometer))))
    assert [event.text or event.message for event in log] == [
        "ready",
        "hot, slowing down",
        "Lift",
        "cool again",
    ]
    assert log[2].time >= 0.4
