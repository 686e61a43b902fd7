"""Pages, joined text and the document's cursor, on films whose story is known."""

import functools
import os
import re

import numpy as np
import pytest
from PIL import Image, ImageDraw

from edgeread import Settings, Watcher
from edgeread.live.capture.feeds import Recording
from edgeread.live.capture.video import Frame
from edgeread.settings import SpeechSettings, WatchSettings
from export import demo
from films import Directed, counting_reader
from scenes import edgeread, page, write_video

SIZE = demo.WIDTH, demo.HEIGHT
OTHER = (
    "Dear Sam,",
    "The parcel that you sent has come back to us. Nobody was at the house when we called. "
    "We will keep it for ten days. Bring this card and some proof of your name. "
    "The office is behind the station. It opens at eight on every working day.",
)
RECEIPT = "Corner Shop", "12/03/2026", "Bread 1.80", "Milk 0.95", "TOTAL 2.75", "Cash 5.00"


def sentences(paragraphs):
    return re.split(r"(?<=\.) ", " ".join(paragraphs).lower())


@functools.cache
def letter(paragraphs=demo.LETTER, seconds=1.0):
    return [np.asarray(frame) for frame in demo.raised(demo.sheet(paragraphs), seconds)]


def frames(pictures, fps=15):
    return (Frame(n / fps, np.asarray(picture)) for n, picture in enumerate(pictures))


def on_wall(picture, left=None, top=None):
    view = Image.new("RGB", SIZE, "#5a6470")
    middle = (SIZE[0] - picture.width) // 2, (SIZE[1] - picture.height) // 2
    view.paste(picture, (middle[0] if left is None else left, middle[1] if top is None else top))
    return view


def story(feed, reader, **options):
    return [event.text or event.message for event in Watcher(feed, reader=reader, **options)]


def words(texts):
    return re.findall(r"\w+", " ".join(texts).lower())


def test_a_page_is_said_once_by_sentences_and_the_next_page_too(reader):
    film = letter(seconds=3) + letter() + letter(OTHER)
    events = list(Watcher(Recording(frames(film)), reader=reader))
    assert [event.text.lower() or event.message for event in events] == [
        *("got it", *sentences(demo.LETTER), "end of text"),
        *("got it", *sentences(OTHER), "end of text"),
    ]
    assert events[1].time < 0.5 + 0.6  # it comes to rest at 0.5 s
    assert events[1].spoken.startswith("Got it. Dear Sam")


def test_speech_starts_before_the_page_has_been_recognized():
    reader, lines = counting_reader()
    counts = [len(lines) for event in Watcher(Recording(frames(letter())), reader=reader)]
    assert counts[-1] - counts[1] >= 7


def test_a_page_is_read_from_the_cameras_still(reader):
    large = on_wall(demo.sheet(OTHER)).resize((1280, 800))
    feed = Recording(f._replace(still=lambda: np.asarray(large)) for f in frames(letter()))
    texts = [event for event in Watcher(feed, reader=reader) if event.text]
    assert words(event.text for event in texts) == words(OTHER)
    assert np.max([event.box for event in texts]) < 640


@pytest.mark.parametrize(
    ("left", "top", "size", "hint"),
    [
        (None, -45, 22, "top is cut off"),
        (290, None, 22, "right is cut off"),
        (-60, -45, 36, "move back"),
    ],
)
def test_a_page_that_is_cut_off_gets_a_hint_and_no_scraps(reader, left, top, size, hint):
    view = on_wall(demo.sheet(size=size), left, top)
    assert story(Recording(frames([view] * 60)), reader) == [hint]


def test_read_says_where_a_page_is_cut_off(reader):
    feed = Directed(
        frames([on_wall(demo.sheet(), top=200)] * 8), {1: lambda: watcher.command("read")}
    )
    watcher = Watcher(feed, reader=reader)
    texts = [event for event in watcher if event.text]
    assert texts[0].text.lower() == sentences(demo.LETTER)[0]
    assert texts[-1].text.endswith("…")
    assert "cut off" in texts[-1].spoken


def test_a_page_that_the_camera_moves_down_is_said_once_in_order(reader):
    text = demo.LETTER[1], OTHER[1]
    sheet = demo.sheet(text, 26)
    tops = np.interp(range(60), (18, 52), (30, SIZE[1] - 30 - sheet.height))
    said = story(Recording(frames(on_wall(sheet, top=round(top)) for top in tops)), reader)
    assert (said[:2], said[-1]) == (["bottom is cut off", "got it"], "end of text")
    assert words(said[2:-1]) == words(text)


def test_a_label_that_is_turned_is_said_once_and_whole(reader):
    text = "Shake the bottle well before every dose. Keep away from children and strong light."
    label = np.asarray(demo.sheet([text], 36, 42))
    radius = label.shape[1] / 3.6
    angles = np.arcsin(np.linspace(-1, 1, round(2 * radius)))

    def view(number):
        centre = label.shape[1] * np.interp(number, (18, 58), (0.15, 0.85))
        return on_wall(
            Image.fromarray(label.take((centre + radius * angles).astype(int), 1, mode="clip"))
        )

    hint, *said = story(Recording(frames(map(view, range(68)))), reader)
    assert (hint, words(said)) == ("keep turning", words([text]))


def test_a_scrolling_display_is_said_once_and_whole(reader):
    text = "The train at platform 4 does not stop at the airport today."
    strip = demo.sheet([text], 48, 99)
    film = (on_wall(strip, left) for left in range(SIZE[0], -strip.width, -28))
    assert [
        event.text for event in Watcher(Recording(frames(film)), reader=reader) if event.text
    ] == [text]


def test_one_frame_every_few_seconds_loses_no_sign(reader):
    texts = ["Exit", "No Exit", "Room 14", "Room 17", "Toilets"]
    assert story(Recording(frames([page(text, height=50) for text in texts], 0.4)), reader) == texts


@pytest.mark.parametrize(("cover", "said"), [("#c89678", []), ("white", ["50 mg daily"])])
def test_a_thumb_changes_nothing_and_a_digit_that_goes_out_does(reader, cover, said):
    clear = page("250 mg daily", height=56)
    hidden = clear.copy()
    ImageDraw.Draw(hidden).rectangle((0, 50, 92, 400), cover)
    film = [demo.filmed(clear if n < 8 else hidden, 0, n / 15) for n in range(36)]
    assert story(Recording(frames(film)), reader) == ["250 mg daily", *said]


class HeldSpeaker:
    """A speaker that goes on with each text until it is told to finish."""

    def __init__(self):
        self.heard, self.idle = [], True

    def say(self, text):
        self.heard.append(text.lower())
        self.idle = False

    def stop(self):
        self.idle = True

    close = stop

    def wait(self, timeout):
        self.idle = True
        return True


def walked(reader, film, script):
    """What is heard after each step. A step is a command, or None to let a text finish."""
    speaker, start = HeldSpeaker(), len(film)
    steps = {start + n: step for n, step in enumerate(script)}
    actions = {n: (lambda s=s: watcher.command(s)) if s else speaker.stop for n, s in steps.items()}
    watcher = Watcher(Directed(frames(film + film[-1:] * len(script)), actions), reader=reader)
    watcher.speaker = speaker
    list(watcher)
    return speaker.heard


def test_a_lowered_page_is_walked_with_next_back_and_pause(reader):
    said = sentences(demo.LETTER)
    script, expected = zip(
        (None, f"got it. {said[0]}"),
        ("spell", "1, 4"),
        (None, said[1]),
        ("next", said[2]),
        ("next", said[3]),
        ("back", said[2]),
        ("repeat", said[2]),
        (None, said[3]),
        ("pause", "paused"),
        ("pause", "resumed"),
        (None, said[3]),
        ("pause", "paused"),
        ("back", said[2]),
        ("back", said[1]),
        ("pause", "resumed"),
        strict=True,
    )
    assert walked(reader, letter(), script) == ["ready", *expected, *said[1:], "end of text"]


def test_stop_keeps_the_cursor_and_a_sign_doesnt_replace_the_page(reader):
    said, sign = sentences(demo.LETTER), [np.asarray(page("Way out", height=50))] * 8
    heard = walked(reader, letter() + sign, [*[None] * 8, "back", "stop", "back", "stop"])
    assert heard[2:] == [*said[1:], "end of text", "way out", said[-2], said[-3]]


def test_a_page_that_waits_is_read_after_a_pause(reader):
    heard = walked(reader, letter() + letter(OTHER), [None, "pause", "pause"])
    assert words(heard[4:]) == words([*demo.LETTER, "end of text got it", *OTHER, "end of text"])


def test_a_filmed_countdown_is_said_when_it_starts_and_when_it_stops(reader):
    signs = [page(f"Wait {max(17 - second, 13)}", height=60) for second in range(8)]
    film = (demo.filmed(signs[n // 10], 0, n / 10) for n in range(80))
    assert story(Recording(frames(film, 10)), reader) == ["Wait 17", "Wait 13"]


def test_a_large_display_that_changes_in_place_says_only_that_line(reader):
    changed = demo.LETTER[0], demo.LETTER[1].replace("14 May", "28 May")
    film = [on_wall(demo.sheet(text)) for text in (demo.LETTER, changed) for _ in range(30)]
    *_, end, last = story(Recording(frames(film)), reader)
    assert (end, words([last])[:8]) == ("end of text", words(["Your books are due back on 28 May"]))


def test_in_real_time_a_slow_voice_gets_a_lowered_page_to_its_end(tmp_path):
    clip = write_video(tmp_path / "letter.mp4", list(map(Image.fromarray, letter(seconds=2))))
    options = "--realtime", "--no-guidance", "--speech-command", "cat >> said; sleep 0.4"
    environment = os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}  # for a socket of its own
    assert edgeread("watch", clip, *options, cwd=tmp_path, env=environment).returncode == 0
    heard = (tmp_path / "said").read_text().splitlines()
    assert words(heard) == words(["ready", "Got it", *demo.LETTER, "end of text"])


def test_questions_are_answered_from_the_view_and_then_from_the_document(reader):
    script = {1: "total", 8: "expiry", 15: "read", 32: "date"}
    actions = {n: lambda name=name: watcher.command(name) for n, name in script.items()}
    film = [page(RECEIPT, height=30)] * 25 + [Image.new("RGB", SIZE, "grey")] * 15
    settings = Settings(speech=SpeechSettings("none"), watch=WatchSettings("on-demand"))
    watcher = Watcher(Directed(frames(film), actions), settings, reader=reader)
    _, total, expiry, *_, date = watcher
    assert (total.details["question"], total.text) == ("total", "TOTAL: 2.75")
    assert expiry.message == "no expiry date found"
    assert (date.details["question"], date.text) == ("date", "12/03/2026")
