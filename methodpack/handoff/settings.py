"""The pack's settings. They are repeated from its pack.toml, since commands work without it installed."""

from typing import Any

from methodpack.runtime import activation, gate, pack_code
from methodpack.runtime.places import Places

PACK = "handoff"
SETTINGS: dict[str, dict[str, Any]] = {
    "quota_percent": {"default": "85", "values": ["off", *map(str, range(50, 100, 5))]},
    "expire_days": {"default": "7", "values": ["1", "3", "7", "14", "30"]},
    "request_limit": {"default": "off"},
}


def past_threshold(places: Places, used: float) -> bool:
    """Tell whether a share of the quota, in percent, calls for a handoff."""
    return bool(used) and (mark := _value(places, "quota_percent")) != "off" and used >= int(mark)


def request_limit(places: Places) -> int:
    """Return 0 if requests are not counted."""
    value = _value(places, "request_limit").strip("`")
    if value.isdecimal():
        return int(value)
    if value.lower() != "off":
        pack_code.warn(f'methodpack: request_limit of {PACK} is ignored. Give a whole number, or "off".')
    return 0


def lifetime(places: Places) -> int:
    """In seconds."""
    return int(_value(places, "expire_days")) * 86400


def is_active(places: Places) -> bool:
    return activation.resolve(places, PACK, {})[0].value == "auto"


def _value(places: Places, name: str) -> str:
    return activation.resolve(places, PACK, {name: {"values": [], **SETTINGS[name]}})[1][name]


def host_hooks(event: dict[str, Any], places: Places) -> dict[str, Any]:
    """The `[hooks]` of the profile of the host that sent an event."""
    cards = gate.read_cards(places, event["pack"]).values()
    return next(
        dict(card["hosts"][event["host"]]["hooks"]) for card in cards if event["host"] in card["hosts"]
    )
