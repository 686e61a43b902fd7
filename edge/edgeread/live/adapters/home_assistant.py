"""The sensors that Home Assistant discovers, as its MQTT integration documents them."""

from typing import Any, NamedTuple
from urllib.parse import quote

from edgeread.settings import NumberSettings, Region

STATE_LENGTH = 255  # it refuses longer states; the attributes hold the whole text
# The device class that each unit suggests, in Home Assistant's spelling of the units.
UNITS = {
    "energy": ("Wh", "kWh", "MWh", "MJ", "GJ"),
    "water": ("m³", "L", "gal", "ft³", "CCF"),
    "power": ("W", "kW"),
    "voltage": ("V",),
    "current": ("A",),
    "frequency": ("Hz",),
    "temperature": ("°C", "°F"),
    "pressure": ("bar", "mbar", "hPa", "kPa", "psi"),
    "weight": ("g", "kg", "lb"),
}
COUNTERS = ("energy", "water", "gas", "volume")  # these refuse the state class `measurement`
_CLASSES = {unit: kind for kind, units in UNITS.items() for unit in units}
_SPELLINGS = {unit.lower().replace("³", "3"): unit for unit in UNITS["water"]} | {"kwh": "kWh"}


class Topics(NamedTuple):
    prefix: str
    name: str

    def of(self, kind: str, region: str | None = None) -> str:
        return "/".join(filter(None, (self.prefix, self.name, kind, region)))

    def sensor(self, region: str | None) -> str:
        """It takes only ASCII here."""
        return quote(f"edgeread_{self.name}_{region or 'text'}").replace("%", "")

    def discovery(self, region: str | None) -> str:
        return f"homeassistant/sensor/{self.sensor(region)}/config"


def _text_sensor(topics: Topics, region: str | None) -> dict[str, Any]:
    return {
        "state_topic": topics.of("text", region),
        "value_template": f"{{{{ value_json.text[:{STATE_LENGTH}] }}}}",
        "json_attributes_topic": topics.of("text", region),
        "availability_topic": topics.of("availability"),
    }


def _number_sensor(topics: Topics, region: str, number: NumberSettings) -> dict[str, Any]:
    unit = _SPELLINGS.get((number.unit or "").lower(), number.unit)
    kind = number.device_class or _CLASSES.get(unit or "")
    counts = kind in COUNTERS or (number.never_falls and not kind)
    optional = {
        "unit_of_measurement": unit,
        "device_class": kind,
        "suggested_display_precision": number.decimals,
    }
    return {
        "state_topic": topics.of("value", region),
        "value_template": "{{ value_json.value }}",  # None, for null, makes the state unknown
        "state_class": "total_increasing" if counts else "measurement",
        "availability": [
            {"topic": topics.of("availability")},
            {"topic": topics.of("readable", region)},
        ],
        "availability_mode": "all",
        **{key: value for key, value in optional.items() if value is not None},
    }


def configuration(topics: Topics, region: Region | None) -> dict[str, Any]:
    name = region.name if region else None
    own = (
        _number_sensor(topics, region.name, region.number)
        if region and region.number
        else _text_sensor(topics, name)
    )
    device = {"identifiers": [f"edgeread_{topics.name}"], "name": f"edgeread {topics.name}"}
    return {"name": name or "Text", "unique_id": topics.sensor(name), **own, "device": device}
