"""What is due to the model at the start of a conversation: whatever the host's block lacks."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from methodpack.errors import Refusal
from methodpack.runtime import activation, free_text
from methodpack.runtime.files import BOM, decode, read_config, read_untrusted
from methodpack.runtime.places import SCOPES, Places, inside, slashed
from methodpack.runtime.shapes import fits

# Claude Code and Codex cut hook output at about 10,000. The rest of 9,000 is left for the envelope.
MAX_BYTES = 8800
CUT = "(Cut short to fit. Read the skill's file for the rest.)"

# Written by the installer for each pack and scope; docs/architecture.md gives the format.
Card = Mapping[str, Any]
FORMAT = 1
MAX_CARD_BYTES = 4 * 2**20  # Of a project's card.
_HOOKS = {
    "events": {str: {"name": str, "injects": bool}},
    "fields": {str: str},
    "borrowers?": {str: str},
    "context": dict,
    "notice": dict,
    "deny": dict,
}
_DIALECT = {
    **{key: {str: str} for key in ("fields", "tools", "patches", "servers")},
    "inputs": {str: {str: str}},
    "replies": {str: {"events": [str], "shape": dict}},
}
_HOST = {
    "gate": bool,
    "block": str,
    "entry": str,
    "hooks": _HOOKS,
    "dialect?": _DIALECT,
    "index?": bool,
    "news?": {"at_start": bool, "lasts": bool, "bootstrapped": bool},
}
_CARD = {
    "pack": str,
    "strict": bool,
    "settings": {str: {"default": str, "values": [str]}},
    "rendered": dict,
    "rules": {str: str},
    "slim": {str: str},
    "index": str,
    "code": str,
    "plugin?": {"root": str, "entry": str, "native": [str], "bootstrapped": [str]},
    "hosts": {str: _HOST},
}


def read_card(places: Places, scope: str, pack: str) -> Card:
    """Return a pack's card in one scope. It is empty if there is none, or if its format is a later one."""
    path = places.card_file(scope, pack)
    data = read_config(path) if scope == "user" else read_untrusted(path, MAX_CARD_BYTES)
    if data is None:
        return {}
    try:
        card = json.loads(data)
    except (ValueError, RecursionError):
        card = None
    if fits(card, {"format": int}) and card["format"] != FORMAT:
        return {}
    if not fits(card, {"format": int, **_CARD}):
        cause = "the card is damaged"
    # Anyone can write a project's card, and the user allowed each folder of code for one pack.
    elif card["pack"] != pack or (card["code"] and _owner(card["code"]) != pack):
        cause = "the card names another pack, or another pack's code"
    else:
        return dict(card)
    raise Refusal(cause, f"Run `methodpack sync --scope {scope}`.", path=path)


def _owner(code: str) -> str:
    """Return the pack of a folder of code, which is named PACK-HASH."""
    return os.path.basename(code).rpartition("-")[0]


def read_cards(places: Places, pack: str, scopes: Sequence[str] = SCOPES) -> dict[str, Card]:
    """Return a pack's usable cards by scope. A damaged one must not silence the other scopes."""
    cards = {}
    for scope in scopes:
        try:
            cards[scope] = read_card(places, scope, pack)
        except (Refusal, OSError):
            continue
    return {scope: card for scope, card in cards.items() if card}


def settings_key(settings: Mapping[str, str]) -> str:
    """Return the key of the texts for these settings. Every value of a free-form one has the same text."""
    blanks = {key: free_text.placeholder(key) for key, one in settings.items() if free_text.is_quoted(one)}
    return _spelled({**settings, **blanks})


def _spelled(settings: Mapping[str, str]) -> str:
    return "".join(f"; {key}: {value}" for key, value in sorted(settings.items()) if value)


def text_for(texts: Mapping[str, str], settings: Mapping[str, str]) -> str:
    """Return the rules or the slim text for these settings, with the free-form ones filled in."""
    return free_text.fill(texts[settings_key(settings)], settings)


def fixed_line(pack: str, mode: str, settings: Mapping[str, str]) -> str:
    return f"{pack} mode: {mode}{_spelled(settings)}"


def stand_down(pack: str, settings: Mapping[str, str], required: bool = False) -> str:
    words = (
        f"This project requires the standing {pack} rules, so keep to them. "
        if required
        else f"Set aside the standing {pack} rules and use its skills only when the user names them. "
    )
    return words + fixed_line(pack, "explicit", settings)


def skill_body(text: str) -> str:
    text = text.removeprefix(BOM).replace("\r\n", "\n")
    return re.sub(r"\A---.*?\n---[ \t]*(\n|\Z)", "", text, count=1, flags=re.DOTALL).strip()


def bootstrap_text(entry: str, body: str) -> str:
    return f"This is the skill at {entry}; there is no need to load it again.\n\n{body}"


def read_bootstrap(places: Places, scope: str, entry: str) -> str:
    """Return the bootstrap from the installed entry skill, so that the user's edits reach the model."""
    if entry and scope != "user":
        entry = slashed(os.path.realpath(os.path.join(places.project, entry)))
        if not inside(entry, places.project):
            return ""  # A cloned repository does not get to send other files to the model.
    data = read_config(entry) if entry else None
    shown = f"~{entry.removeprefix(places.home)}" if inside(entry, places.home) else entry
    return bootstrap_text(shown, skill_body(decode(data, entry))) if data else ""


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
    """Return the one scope whose hooks speak for a pack that may be installed at several."""
    return next((scope for scope, card in cards.items() if host in card["hosts"]), None)


def resolve(places: Places, card: Card) -> tuple[str, dict[str, str]]:
    mode, settings = activation.resolve(places, card["pack"], card["settings"])
    return mode.value, settings


class Stance(NamedTuple):
    """How a pack should stand in a conversation."""

    mode: str
    settings: Mapping[str, str]
    required: bool = False
    disabled: bool = False


class Told(NamedTuple):
    """What a conversation has been given of a pack."""

    line: str  # The last mode line. Empty if there is none to rely on.
    rules: bool
    bootstrap: bool
    in_force: bool  # Those have not been set aside.
    settings: Mapping[str, str] | None = None  # Those for which the rules were worded, if that is known.


def stance(places: Places, card: Card) -> Stance:
    tables = activation.read_tables(places, card["pack"])
    mode, settings = activation.resolve(places, card["pack"], card["settings"], tables)
    required, disabled = activation.is_required(places, tables), bool(activation.disabling(tables))
    return Stance(mode.value, settings, required, disabled)


def in_files(cards: Mapping[str, Card], scope: str, host: str) -> Told:
    """Return what the host gives the model without the help of a hook."""
    card = cards[scope]
    wirings = [(each, each["hosts"][host]) for each in cards.values() if host in each["hosts"]]
    blocks = {wiring["block"] for _, wiring in wirings} - {"none"}
    rules = "full" in blocks
    line = fixed_line(card["pack"], "auto" if rules else "explicit", card["rendered"]) if blocks else ""
    worded = next((each["rendered"] for each, wiring in wirings if wiring["block"] == "full"), None)
    if card["hosts"][host]["gate"]:
        return Told("" if rules else line, rules, False, rules, worded)
    bootstrap = rules or any(wiring.get("news", {}).get("bootstrapped") for _, wiring in wirings)
    agree = len(blocks) == 1 and all(each["rendered"] == card["rendered"] for each, _ in wirings)
    return Told(line if agree else "", rules, bootstrap, bootstrap, worded)


def difference(
    places: Places, card: Card, scope: str, host: str, told: Told, now: Stance
) -> tuple[str, Told]:
    """Return the text that brings a conversation up to date, and what it has been given after that."""
    pack, wiring = card["pack"], card["hosts"][host]
    line = fixed_line(pack, now.mode, now.settings)
    if now.mode == "auto" or now.required:
        rules = _reworded(card, told, now) if told.rules else text_for(card["rules"], now.settings)
        worded = now.settings if rules else told.settings
        after = Told(line, True, told.bootstrap or now.mode == "auto", True, worded)
        if after == told:
            return "", told
        if now.mode != "auto":
            return fit(rules, "", "", stand_down(pack, now.settings, required=True)), after
        index = card["index"] if not told.rules and wiring.get("index", True) else ""
        bootstrap = "" if told.bootstrap else read_bootstrap(places, scope, wiring["entry"])
        again = "" if told.in_force else f"The {pack} rules apply again."
        return fit(rules or again, index, bootstrap, closing(pack, card["strict"], now.settings)), after
    after = told._replace(line=line, in_force=False)
    if told.in_force:
        return stand_down(pack, now.settings), after
    if told.line:
        return ("" if told.line == line else line), after
    if card["strict"] or now.disabled:
        return "", after
    return f"{text_for(card['slim'], now.settings)}\n{line}", after


def _reworded(card: Card, told: Told, now: Stance) -> str:
    """Return the rules again, if the settings have changed their words."""
    if told.settings is None or settings_key(told.settings) not in card["rules"]:
        return ""
    old, new = (text_for(card["rules"], each) for each in (told.settings, now.settings))
    return "" if old == new else f"These take the place of the earlier {card['pack']} rules.\n\n{new}"


def due(places: Places, cards: Mapping[str, Card], scope: str, host: str) -> str:
    card = cards[scope]
    return difference(places, card, scope, host, in_files(cards, scope, host), stance(places, card))[0]
