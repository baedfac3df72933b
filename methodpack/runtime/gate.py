"""What is due to the model at the start of a conversation: whatever the host's block lacks."""

import json
import os
import re
from collections.abc import Mapping
from typing import Any

from methodpack.runtime import activation
from methodpack.runtime.files import BOM, decode, read_config
from methodpack.runtime.places import SCOPES, Places, inside, slashed

# Claude Code and Codex cut hook output at about 10,000. The rest of 9,000 is left for the envelope.
MAX_BYTES = 8800
CUT = "(Cut short to fit. Read the skill's file for the rest.)"

# Written by the installer for each pack and scope; docs/architecture.md gives the format.
Card = Mapping[str, Any]
FORMAT = 1


def read_cards(places: Places, pack: str) -> dict[str, Card]:
    cards: dict[str, Card] = {}
    for scope in SCOPES:
        try:
            card = json.loads(read_config(places.card_file(scope, pack)) or b"null")
        except ValueError:
            continue  # A merge conflict in a committed card must not silence the other scopes.
        if isinstance(card, dict) and card.get("format") == FORMAT and isinstance(card.get("hosts"), dict):
            cards[scope] = card
    return cards


def settings_key(settings: Mapping[str, str]) -> str:
    return "".join(f"; {key}: {value}" for key, value in sorted(settings.items()))


def fixed_line(pack: str, mode: str, settings: Mapping[str, str]) -> str:
    return f"{pack} mode: {mode}{settings_key(settings)}"


def stand_down(pack: str, settings: Mapping[str, str]) -> str:
    return (
        f"Set aside the standing {pack} rules and use its skills only when the user names them. "
        + fixed_line(pack, "explicit", settings)
    )


def skill_body(text: str) -> str:
    text = text.removeprefix(BOM).replace("\r\n", "\n")
    return re.sub(r"\A---.*?\n---[ \t]*(\n|\Z)", "", text, count=1, flags=re.DOTALL).strip()


def bootstrap_text(entry: str, body: str) -> str:
    return f"This is the skill at {entry}; there is no need to load it again.\n\n{body}"


def read_bootstrap(places: Places, scope: str, entry: str) -> str:
    """From the installed copy of the entry skill, so that the user's edits reach the model."""
    if entry and scope != "user":
        entry = slashed(os.path.realpath(os.path.join(places.project, entry)))
        if not inside(entry, places.project):
            return ""  # A cloned repository does not get to send other files to the model.
    data = read_config(entry) if entry else None
    return bootstrap_text(entry, skill_body(decode(data, entry))) if data else ""


def closing(pack: str, strict: bool, settings: Mapping[str, str]) -> str:
    hidden = f"The {pack} skills stay hidden from you; the user can call them by name.\n" if strict else ""
    return hidden + fixed_line(pack, "auto", settings)


def join(parts: list[str]) -> str:
    return "\n\n".join(part for part in parts if part)


def size(text: str) -> int:
    return len(json.dumps(text, ensure_ascii=False).encode())


def fit(rules: str, index: str, bootstrap: str, end: str) -> str:
    """Drop the index, then the end of the bootstrap, rather than let the host cut in silence."""
    for parts in ([rules, index, bootstrap, end], [rules, bootstrap, end]):
        if size(text := join(parts)) <= MAX_BYTES:
            return text
    body, end = join([rules, bootstrap])[:MAX_BYTES], f"{CUT}\n{end}"
    while (excess := size(join([body, end])) - MAX_BYTES) > 0 and body:
        body = body[: -(excess // 6 + 1)]  # No character takes more than six bytes.
    return join([body, end])


def delivering_scope(cards: Mapping[str, Card], host: str) -> str | None:
    """Of a pack installed at several scopes, one gate speaks and the others stay silent."""
    return next((scope for scope, card in cards.items() if host in card["hosts"]), None)


def resolve(places: Places, card: Card) -> tuple[str, dict[str, str]]:
    mode, settings = activation.resolve(places, card["pack"], card["settings"])
    return mode.value, settings


def due(places: Places, cards: Mapping[str, Card], scope: str, host: str) -> str:
    card = cards[scope]
    mode, settings = resolve(places, card)
    blocks = [each["hosts"][host]["block"] for each in cards.values() if host in each["hosts"]]
    if mode == "auto":
        bootstrap = read_bootstrap(places, scope, card["hosts"][host]["entry"])
        rules, index = (
            ("", "") if "full" in blocks else (card["rules"][settings_key(settings)], card["index"])
        )
        return fit(rules, index, bootstrap, closing(card["pack"], card["strict"], settings))
    if "full" in blocks:
        return stand_down(card["pack"], settings)
    line = fixed_line(card["pack"], mode, settings)
    if "slim" in blocks:
        return "" if settings == card["rendered"] else line
    return "" if card["strict"] else f"{card['slim'][settings_key(settings)]}\n{line}"
