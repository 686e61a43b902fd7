"""The preview page: its guards over HTTP, saving, and the manual's set-up in a real browser."""

import http.client
import json
import re
import socket
import subprocess
import threading
import time
from contextlib import closing
from urllib.parse import urlsplit

import numpy as np
import pytest
from PIL import Image

from edgeread import Settings, SettingsError, Watcher
from edgeread.live.adapters.preview import saving
from edgeread.live.capture.feeds import Camera
from edgeread.live.capture.video import Frame
from edgeread.live.daemon import Preview, serve
from edgeread.settings import NumberSettings, Region, SpeechSettings, WatchSettings
from export.measure.instruments import Conditions, filmed, wall
from export.measure.services import broker, browser, free_port, running, wait_until
from scenes import EDGEREAD, ROOT, listener, needs, page, until, write_video

COMMENTED = """# my reader
[[regions]]  # in the cellar
name = "gas"
box = [0.1, 0.1, 0.5, 0.5]  # measured with care

[regions.number]
digits = 5  # not the red ones

[[regions]]
name = "label"

# the broker
[mqtt]
host = "broker.local"  # upstairs
"""
GAS = Region("gas", (0.2, 0.1, 0.5, 0.5), number=NumberSettings(5, unit="m³"))


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "regions",
    [
        (GAS,),
        (GAS, Region("renamed")),
        (GAS, Region("label"), Region("new", angle=3, number=NumberSettings())),
    ],
)
def test_saving_keeps_comments_other_settings_and_the_files_mode(tmp_path, regions, newline):
    (path := tmp_path / "s.toml").write_text(COMMENTED, newline=newline)
    (link := tmp_path / "link.toml").symlink_to(path)
    path.chmod(0o640)
    saving.save(link, regions)
    assert (Settings.load(path).regions, Settings.load(path).mqtt.host) == (regions, "broker.local")
    assert sorted(re.findall("#.*", path.read_text())) == sorted(re.findall("#.*", COMMENTED))
    assert path.read_bytes().count(newline.encode()) == path.read_bytes().count(b"\n")
    assert (path.stat().st_mode & 0o777, sorted(tmp_path.iterdir())) == (0o640, [link, path])


@pytest.mark.parametrize("fault", ["read-only", "No space"])
def test_a_file_that_cannot_be_written_stays_whole(tmp_path, monkeypatch, fault):
    def full(_):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "s.toml").write_text(COMMENTED)
    path.chmod(0o444) if fault == "read-only" else monkeypatch.setattr("os.fsync", full)
    with pytest.raises(SettingsError, match=fault):
        saving.save(path, [GAS])
    assert (path.read_text(), list(tmp_path.iterdir())) == (COMMENTED, [path])


@pytest.fixture
def site(tmp_path):
    """A daemon's page, and how many of its frames were taken and turned into colour."""
    pixels, counts, addresses = np.asarray(page("", (320, 200))), {"frames": 0, "colours": 0}, []

    def colour():
        counts["colours"] += threading.current_thread() is not thread
        return pixels

    def frames():
        while True:
            time.sleep(0.03)
            counts["frames"] += 1
            yield Frame(0, pixels, colour)

    settings = Settings(speech=SpeechSettings("none"), watch=WatchSettings(socket=tmp_path / "s"))
    watcher = Watcher(Camera(frames, 3), settings)
    events = serve(watcher, Preview("127.0.0.1", 0, None, addresses.append))
    thread = threading.Thread(target=list, args=(events,))
    thread.start()
    wait_until(lambda: addresses and watcher.frame)
    yield urlsplit(addresses[0]), watcher, counts
    watcher.close()
    thread.join()


def ask(address, path, method="GET", body=None, **headers):
    with closing(http.client.HTTPConnection(address.netloc, timeout=10)) as connection:
        connection.request(method, path, body and json.dumps(body), headers)
        response = connection.getresponse()
        return response.status, response.read()


ROUTES = [
    *(("GET", path) for path in ("/", "/page.js", "/page.css", "/picture", "/state", "/regions")),
    *(("PUT", "/regions"), ("POST", "/save"), ("POST", "/command")),
]


def test_every_request_needs_the_token_its_own_origin_and_its_own_host(site):
    address, _, counts = site
    for method, path in ROUTES:
        right = f"{path}?{address.query}"
        refusals = [
            ask(address, path, method),
            ask(address, right[:-1], method),
            ask(address, f"{path}?token=%C3%A9", method),
            ask(address, right, method, Origin="http://elsewhere.example"),
            ask(address, right, method, Host="elsewhere.example"),
        ]
        assert [status for status, _ in refusals] == [403] * 5
    assert counts["colours"] == 0  # nothing is made until an admitted viewer asks
    assert ask(address, f"/picture?{address.query}")[1].startswith(b"\xff\xd8")


def test_wrong_input_is_named_and_text_is_offered_without_a_file(site):
    address, watcher, _ = site
    status, answer = ask(address, f"/regions?{address.query}", "PUT", [{"name": "a/#"}])
    assert (status, b"regions.name" in answer) == (400, True)
    assert ask(address, f"/command?{address.query}", "POST", "reboot")[0] == 400
    assert ask(address, f"/regions?{address.query}", "PUT", [saving.as_table(GAS)])[0] == 200
    assert list(watcher.observers) == [GAS]
    offered = json.loads(ask(address, f"/save?{address.query}", "POST")[1])["text"]
    assert Settings.parse(offered, "").regions == (GAS,)


def test_a_viewer_that_never_reads_delays_no_frame(site):
    address, watcher, _ = site
    with socket.create_connection((address.hostname, address.port)) as viewer:
        request = f"GET /page.js?{address.query} HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n"
        viewer.sendall(request.encode() * 600)
        start = watcher.frame.time
        wait_until(lambda: watcher.frame.time > start + 0.5, 5)
        assert ask(address, f"/state?{address.query}")[0] == 200


@needs("chromium", "mosquitto")
def test_from_the_installed_settings_to_a_value_on_the_broker(tmp_path):
    """With the keyboard and a pointer, at a phone's width."""
    view = Image.fromarray(filmed(wall(530.07, "04271.3"), Conditions(), np.random.default_rng(0)))
    view.paste(page([(10, 10, "<b>Cellar</b>")], (240, 60), 34, mode="L"), (10, 250))
    port, clip = free_port(), write_video(tmp_path / "a.mp4", [view] * 360, fps=4)
    installed = (ROOT / "device/edgeread.toml").read_text()
    edited = installed.replace(
        '# host = "broker.local"', f'name = "hall"\nport = {port}\nhost = "127.0.0.1"'
    )
    (config := tmp_path / "edgeread.toml").write_text(edited)
    command = [*EDGEREAD, "watch", clip, "--config", config, "--speech", "none", "--preview", "0"]
    with (
        broker(tmp_path, port),
        listener(port) as inbox,
        running(*command, errors=subprocess.PIPE) as daemon,
        browser(width=360) as tab,
    ):
        address, fetched = daemon.stderr.readline().decode().split()[-1], []
        tab.on("request", lambda request: fetched.append(request.url))
        tab.goto(address)
        tab.locator("#in-view", has_text="Cellar").wait_for()
        assert ("<" in tab.inner_text("#in-view"), tab.locator("b").count()) == (True, 0)

        stage = tab.get_by_role("img", name="What the camera sees").bounding_box()
        tab.mouse.move(stage["x"] + 0.44 * stage["width"], stage["y"] + 0.59 * stage["height"])
        tab.mouse.down()
        tab.mouse.move(
            stage["x"] + 0.93 * stage["width"], stage["y"] + 0.84 * stage["height"], steps=3
        )
        tab.mouse.up()
        tab.get_by_label("Value").filter(has_text="04271.3").wait_for()
        tab.get_by_role("application", name="Box of meter").focus()
        for key in ("ArrowLeft", "Shift+ArrowDown", "."):
            tab.keyboard.press(key)
        for label, text in {"Name": "power", "Digits": "5"}.items():
            tab.get_by_label(label, exact=True).fill(text)
            tab.keyboard.press("Tab")
        tab.get_by_label("Value").filter(has_text="count of digits").wait_for()
        tab.get_by_label("Digits").fill("6")
        for key in ("Tab", "1", "Tab", *"kWh", "Tab"):
            tab.keyboard.press(key)
        tab.get_by_label("Value").filter(has_text="04271.3 kWh").wait_for()
        assert not any("/value/" in topic for topic, _, _ in inbox.queue)  # it is only on trial
        tab.get_by_role("button", name="Save").press("Enter")
        tab.get_by_role("status").filter(has_text="Saved in").wait_for()
        seen = until(inbox, "edgeread/hall/readable/power", "online")
        assert json.loads(seen["edgeread/hall/value/power"])["value"] == 4271.3

        tab.get_by_role("button", name="Pause").press("Space")
        tab.get_by_role("log").filter(has_text="paused").wait_for()
        assert tab.evaluate("document.documentElement.scrollWidth") <= 360
        unnamed = re.findall(
            r"(?m)- (button|textbox|spinbutton|checkbox|combobox|meter)(?::|$)",
            tab.locator("body").aria_snapshot(),
        )
        assert unnamed == []
        assert all(address.partition("/?")[0] in url for url in fetched)
    (region,) = Settings.load(config).regions
    assert (region.name, region.angle, region.number) == ("power", 1, NumberSettings(6, 1, "kWh"))
    np.testing.assert_allclose(region.box, (0.435, 0.59, 0.925, 0.845), atol=0.004)
    assert config.read_text().startswith(edited.rstrip())
