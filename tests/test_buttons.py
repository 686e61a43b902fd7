"""Buttons, and the commands that they give."""

import queue
from typing import get_args

import gpiozero
import pytest
from gpiozero.pins.mock import MockFactory

from edgeread import DeviceError
from edgeread.live.adapters import controls
from edgeread.settings import Buttons, Command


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
