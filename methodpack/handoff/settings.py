"""The pack's settings. They are repeated from its pack.toml, since commands work without it installed."""

from typing import Any

from methodpack.runtime import activation, gate
from methodpack.runtime.places import Places

PACK = "handoff"
SETTINGS = {
    "quota_percent": {"default": "85", "values": ["off", *map(str, range(50, 100, 5))]},
    "expire_days": {"default": "7", "values": ["1", "3", "7", "14", "30"]},
}


def past_threshold(places: Places, used: float) -> bool:
    if not used:
        return False
    threshold = activation.resolve(places, PACK, SETTINGS)[1]["quota_percent"]
    return threshold != "off" and used >= int(threshold)


def lifetime(places: Places) -> int:
    """In seconds."""
    return int(activation.resolve(places, PACK, SETTINGS)[1]["expire_days"]) * 86400


def host_hooks(event: dict[str, Any], places: Places) -> dict[str, Any]:
    """The `[hooks]` of the profile of the host that sent an event."""
    cards = gate.read_cards(places, event["pack"]).values()
    return next(
        dict(card["hosts"][event["host"]]["hooks"]) for card in cards if event["host"] in card["hosts"]
    )
