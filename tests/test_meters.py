"""Number regions: votes and rules as pure logic, then pictures, films, and Home Assistant."""

import json
from contextlib import closing

import jinja2
import numpy as np
import pytest
from PIL import Image

from edgeread import DeviceError, Settings, Watcher
from edgeread.cli import main
from edgeread.live.adapters.home_assistant import Topics, configuration
from edgeread.live.adapters.mqtt import Publisher
from edgeread.live.capture.feeds import Recording
from edgeread.live.capture.video import Frame
from edgeread.live.events import ValueEvent
from edgeread.live.meters.gauge import Gauge
from edgeread.live.meters.numerals import Numeral, Reason, Vote, verdict
from edgeread.live.meters.rules import History
from edgeread.settings import MqttSettings, NumberSettings, Region, SpeechSettings
from export.measure import meters
from export.measure.instruments import Conditions, Glare, filmed, power_region, wall, water_region
from export.measure.services import broker, free_port
from scenes import listener, needs, page, until

ANY = NumberSettings()


@pytest.mark.parametrize(
    ("readings", "rules", "expected"),
    [
        ("-16.9 " * 10, {}, "-16.9"),
        ("-16.9 " * 4 + "169 " * 6, {}, "-16.9"),  # small marks are more often missed than imagined
        ("16.9 " * 2 + "169 " * 8, {}, Reason.MARK),
        ("16.9 " * 5 + "1.69 " * 5, {}, Reason.MARK),
        ("168 " * 6 + "169 " * 4, {}, Reason.UNCLEAR),
        ("12:30 " * 10, {}, Reason.OTHER_MARKS),
        ("1…5 " * 5 + "15 " * 5, {}, Reason.UNCLEAR),
        ("8888.8 " * 10, {}, Reason.ALL_SEGMENTS),
        ("7", {}, Reason.NO_NUMBER),
        ("0053 " * 10, {"digits": 5}, Reason.DIGITS),
        ("005301 " * 6 + "00530 " * 4, {"digits": 5}, Reason.UNCLEAR),
        ("0053007 " * 10, {"decimals": 2}, "00530.07"),
        ("530.07 " * 10, {"decimals": 1}, Reason.DECIMALS),
        ("0,5 " * 10, {}, "0.5"),
        ("1,234 " * 10, {}, Reason.MARK),
        ("1,234 " * 10, {"decimals": 0}, "1234"),
        ("1,234.50 " * 5 + "1.234,50 " * 5, {}, "1234.50"),
        ("5307^ " * 5 + "5308 " * 5, {}, "5307"),  # drums
        ("530^9^9^ " * 5 + "53100 " * 5, {}, "53099"),
        ("530^0 " * 10, {}, "5310"),
        ("5319^ " * 10, {}, Reason.UNCLEAR),
    ],
)
def test_ten_readings_give_a_number_or_a_reason(readings, rules, expected):
    votes = [Vote.of(text, [1] * len(text)) for text in readings.split()]
    answer = verdict(votes, 10, NumberSettings(**rules))
    assert (answer.text if isinstance(answer, Numeral) else answer) == expected


def judged(texts, **rules):
    """What is published of a reading a minute."""
    history = History(NumberSettings(**rules))
    return [history.judge(Numeral.parsed(t), 60 * n) or t for n, t in enumerate(texts.split())]


def test_each_rule_refuses_and_the_next_good_value_passes():
    rules = {"min": 0, "max": 900, "max_rate": 1, "never_falls": True}
    assert judged("530.0 -1.0 930.0 529.9 580.0 531.5", **rules) == [
        "530.0", Reason.RANGE, Reason.RANGE, Reason.FELL, Reason.TOO_FAST, "531.5",
    ]  # fmt: skip
    assert judged("00530 0053 00531") == ["00530", Reason.DIGITS, "00531"]


def test_a_lasting_misreading_is_not_let_in_by_the_passing_of_time():
    published = judged("530 " * 60 + "538 " * 25 + "531", max_rate=1)
    assert published[60:] == [Reason.TOO_FAST] * 25 + ["531"]


def test_a_bad_value_that_got_through_is_soon_forgotten():
    published = judged("530 " * 60 + "830 531 531 532 532", never_falls=True)
    assert published[-4:] == [Reason.FELL, Reason.FELL, "532", "532"]


def test_a_replaced_meter_is_accepted_after_half_an_hour():
    published = judged("530 " * 60 + "2 " * 35, never_falls=True)
    assert published[60:] == [Reason.FELL] * 30 + ["2"] * 5


def picture(water=530.07, power="04271.3", lit=1.0, **conditions):
    return filmed(wall(water, power, lit), Conditions(**conditions), np.random.default_rng(0))


def shown(region, pixels):
    answer, _ = Gauge(region).read([Frame(0, np.asarray(pixels))])
    return answer.text if isinstance(answer, Numeral) else answer


@pytest.mark.parametrize("text", ["04271.3", "-16.9", "7", "111.11"])
@pytest.mark.parametrize("light", [1, 0.15])
def test_an_lcd_with_its_sign_and_point(text, light):
    assert shown(power_region(ANY), picture(power=text, light=light)) == text


@pytest.mark.parametrize("light", [1, 0.15, 0.06, 0.05, 0.04])
def test_a_digit_that_turns_in_any_light_is_not_given_as_it_was(light):
    gauge = Gauge(power_region(ANY))
    for minute, text in enumerate(["04284.3", "04284.4", "04284.8", "04284.9"]):
        answer, _ = gauge.read([Frame(60 * minute, picture(power=text, light=light))] * 2)
        assert isinstance(answer, Reason) or answer.text == text


@pytest.mark.parametrize("value", [530.07, 530.075, 530.995, 539.992, 539.998])
def test_drums_at_rest_and_half_way(value):
    text = shown(water_region(NumberSettings(7, 2)), picture(value))
    assert abs(float(text) - value) < 0.01


@pytest.mark.parametrize("angle", [30, 90, 180])
def test_a_region_is_read_at_its_own_angle(angle):
    turned = page([(140, 180, "-608.9")], (400, 400), 40).rotate(-angle, fillcolor="white")
    assert shown(Region("a", (0.25, 0.42, 0.75, 0.6), angle=angle, number=ANY), turned) == "-608.9"


def test_what_gives_no_value():
    assert isinstance(shown(power_region(ANY), picture(lit=0)), Reason)
    assert shown(Region("a", (0.7, 0.1, 0.95, 0.3), number=ANY), picture()) == Reason.NO_NUMBER
    assert shown(power_region(ANY), picture(power="12:30")) == Reason.OTHER_MARKS
    assert isinstance(shown(power_region(NumberSettings(6)), picture(hand=0.66)), Reason)
    half = Region("a", (0.62, 0.6, 0.93, 0.84), number=ANY)
    assert shown(half, picture()) == Reason.PAST_BOX
    assert shown(Region("a", number=ANY), picture()[214:302, 368:600]) in (
        Reason.CUT_OFF,
        Reason.UNCLEAR,
    )


def values(frames, region):
    settings = Settings(speech=SpeechSettings("none"), regions=(region,))
    events = Watcher(Recording(frame for frame in frames), settings)
    return [event.text for event in events if event.kind == "value"]


def film(*pictures, seconds=2):
    frames = [pixels for pixels in pictures for _ in range(round(15 * seconds))]
    return [Frame(number / 15, pixels) for number, pixels in enumerate(frames)]


def test_a_change_a_blank_display_and_a_nudge():
    nudged = picture(power="04271.9", nudge=(-60, -45, 2))
    frames = film(picture(), picture(power="04271.4"), picture(lit=0), nudged, seconds=1.7)
    assert values(frames, power_region(ANY)) == ["04271.3", "04271.4", "", "04271.9"]


@pytest.mark.parametrize(
    "cover", [{"hand": 0.56}, {"hand": 0.86}, {"glare": Glare(350, 258, 50, 500)}]
)
def test_a_covered_end_is_told_from_a_number_that_has_grown_shorter(cover):
    gauge = Gauge(power_region(ANY))
    pictures = picture(power="14271.3"), picture(power="14271.3", **cover), picture(power="71.3")
    whole, covered, shorter = (gauge.read([Frame(0, pixels)])[0] for pixels in pictures)
    assert (whole.text, type(covered), shorter.text) == ("14271.3", Reason, "71.3")


@pytest.mark.parametrize("last", "089")
def test_a_hand_over_part_of_a_digit_never_makes_another_of_it(last):
    gauge, text = Gauge(power_region(ANY)), f"04354.{last}"
    assert gauge.read([Frame(0, picture(power=text))])[0].text == text
    for edge in range(514, 536, 2):
        answer, _ = gauge.read([Frame(1, picture(power=text, hand=(edge + 55) / 640))])
        assert isinstance(answer, Reason) or answer.text == text


@pytest.mark.parametrize("x", (485, 515, 530, 533))
def test_glare_on_a_digit_never_makes_another_of_it(x):
    answer = shown(power_region(ANY), picture(power="04330.8", glare=Glare(x, 258, 45, 250)))
    assert answer == "04330.8" or isinstance(answer, Reason)


def test_a_display_that_lights_its_digits_in_turn():
    parts = [picture(power=text) for text in ("58   ", "  3  ", "   06")]
    frames = [Frame(number / 15, parts[number % 3]) for number in range(15)]
    assert values(frames, power_region(ANY)) == ["58306"]


def test_between_readings_no_frame_is_touched(monkeypatch):
    times, read = [], Gauge.read
    monkeypatch.setattr(Gauge, "read", lambda self, f: times.append(f[0].time) or read(self, f))
    region = power_region(NumberSettings(interval_seconds=60))
    assert values(film(picture(), seconds=130), region) == ["04271.3"] * 3
    assert np.round(times).tolist() == [0, 60, 120]


def test_a_lost_camera_takes_the_value_with_it():
    class Failing(Recording):
        def take(self):
            frame = super().take()
            return DeviceError("unplugged") if 1 < frame.time < 2 else frame

    settings = Settings(speech=SpeechSettings("none"), regions=(power_region(ANY),))
    events = Watcher(Failing(frame for frame in film(picture(), seconds=3)), settings)
    assert [event.value for event in events if event.kind == "value"] == [4271.3, None, 4271.3]


def test_a_day_in_twenty_minutes():
    for tally in meters.simulated(seed=1, count=20).values():
        assert tally["wrong"] == 0
        assert tally["of them with a value"] >= 0.9 * tally["readable"] > 12


@pytest.mark.parametrize("text", ["-16.9", "12:30"])
def test_a_text_region_reports_a_character_that_it_does_not_allow(text):
    frames = film(np.asarray(page(text, (320, 160))), seconds=1)
    settings = Settings(
        speech=SpeechSettings("none"), regions=(Region("a", characters="0123456789."),)
    )
    events = Watcher(Recording(frame for frame in frames), settings)
    assert ["…" in event.text for event in events if event.kind == "text"] == [True]


def test_read_and_doctor_honour_regions_and_draw_them(tmp_path, capsys):
    (tmp_path / "frames").mkdir()
    Image.fromarray(picture()).save(photo := tmp_path / "frames/wall.png")
    (config := tmp_path / "s.toml").write_text(
        f'[camera]\nsource = "{photo.parent}"\n[speech]\nengine = "none"\n'
        f'[[regions]]\nname = "power"\nbox = {list(power_region(ANY).box)}\nnumber = {{}}\n'
        f'[[regions]]\nname = "water"\nbox = {list(water_region(ANY).box)}\nnumber.digits = 6\n'
        '[[regions]]\nname = "serial"\nbox = [0.1, 0.06, 0.3, 0.16]\n'
    )
    options = "--config", str(config), "--draw"
    assert main(["read", str(photo), "--format", "json", *options, str(tmp_path / "a.png")]) == 0
    record = json.loads(capsys.readouterr().out)
    assert record["regions"] == [
        {"name": "power", "text": "04271.3", "value": 4271.3},
        {"name": "water", "text": "", "value": None, "reason": Reason.DIGITS},
        {"name": "serial", "text": "No. 20417765", "value": None},
    ]
    np.testing.assert_allclose(np.mean(record["lines"][0]["box"], 0), (430, 258), atol=8)
    assert main(["doctor", *options, str(tmp_path / "b.png")]) == 0
    for name in ("a.png", "b.png"):
        assert Image.open(tmp_path / name).getpixel((440, 214)) == (0x4F, 0xC3, 0xFF)


@pytest.mark.parametrize(
    ("number", "unit", "kind", "state"),
    [
        ({"unit": "kWh"}, "kWh", "energy", "total_increasing"),
        ({"unit": "m3"}, "m³", "water", "total_increasing"),
        ({"unit": "m³", "device_class": "gas"}, "m³", "gas", "total_increasing"),
        ({"unit": "°C"}, "°C", "temperature", "measurement"),
        ({"never_falls": True}, None, None, "total_increasing"),
    ],
)
def test_home_assistant_gets_classes_that_go_together(number, unit, kind, state):
    sensor = configuration(Topics("edgeread", "hall"), Region("a", number=NumberSettings(**number)))
    keys = "unit_of_measurement", "device_class", "state_class"
    assert tuple(map(sensor.get, keys)) == (unit, kind, state)
    assert None not in sensor.values()
    assert "availability_topic" not in sensor  # which its schema forbids beside `availability`


def after_a_restart(port):
    """The sensor's state, for a Home Assistant that has only what the broker has retained."""
    with listener(port) as inbox:
        kept = dict(inbox.get(timeout=10)[:2] for _ in range(4))
    sensor = json.loads(kept["homeassistant/sensor/edgeread_hall_gas/config"])
    assert sensor["availability_mode"] == "all"
    if any(kept[entry["topic"]] != "online" for entry in sensor["availability"]):
        return "unavailable"
    state = json.loads(kept[sensor["state_topic"]])
    return jinja2.Template(sensor["value_template"]).render(value_json=state)


@needs("mosquitto")
def test_home_assistant_has_the_value_after_its_restart_unless_it_is_unreadable(tmp_path):
    settings, regions = MqttSettings("127.0.0.1", free_port(), "hall"), [Region("gas", number=ANY)]
    steps = [(530.07, "online", "530.07"), (None, "offline", "unavailable"), (0, "online", "0")]
    with (
        broker(tmp_path, settings.port),
        listener(settings.port) as inbox,
        closing(Publisher(settings, regions, print)) as publisher,
    ):
        until(inbox, "edgeread/hall/availability", "online")
        for value, readable, state in steps:
            publisher.publish(ValueEvent(0, region="gas", value=value))
            until(inbox, "edgeread/hall/readable/gas", readable)
            assert after_a_restart(settings.port) == state
