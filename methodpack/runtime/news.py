"""Keeping a conversation in step with the mode: at its start, and at a prompt after `attach` or `detach`."""

import os
from collections.abc import Mapping
from typing import Any

from methodpack.runtime import activation, gate, news_records
from methodpack.runtime.conversations import host_process, processes_above
from methodpack.runtime.gate import Card, Stance, Told
from methodpack.runtime.news_records import Heard
from methodpack.runtime.pack_code import neutral_fields, warn
from methodpack.runtime.places import Places

Payload = Mapping[str, Any]


def at_start(places: Places, cards: Mapping[str, Card], scope: str, host: str, payload: Payload) -> str:
    card, marker = cards[scope], news_records.marker_now(places)
    way, path = card["hosts"][host]["news"], record_path(places, card, scope, host, payload)
    now, standing = gate.stance(places, card), gate.in_files(cards, scope, host)
    # A resumed conversation opens as it did before, since the news after that are still in its history.
    old = news_records.read(path) if path and way["lasts"] and payload.get("source") == "resume" else None
    old = old if old and old.had_news else None
    opened = old.opened if old else now
    text, told = (
        gate.difference(places, card, scope, host, standing, opened) if way["at_start"] else ("", standing)
    )
    heard = Heard(old.told if old else told, opened, bool(old), host_process())
    pending = bool(gate.difference(places, card, scope, host, heard.told, now)[0])
    try:
        if path:
            news_records.write(path, marker, heard, pending)
    except OSError as error:
        warn(f"methodpack: `attach` and `detach` will not reach this conversation: {error}")
    return text


def at_prompt(places: Places, cards: Mapping[str, Card], scope: str, host: str, payload: Payload) -> str:
    card, marker = cards[scope], news_records.marker_now(places)
    if not (path := record_path(places, card, scope, host, payload)):
        return ""
    now = gate.stance(places, card)
    heard = news_records.read(path) or _presumed(places, cards, scope, host, now)
    text, told = gate.difference(places, card, scope, host, heard.told, now)
    news_records.write(path, marker, heard._replace(told=told, had_news=heard.had_news or bool(text)))
    return text


def never(places: Places, card: Card, scope: str, host: str, payload: Payload) -> None:
    """Record that another hook speaks to this conversation, so that this one is not started again."""
    if path := record_path(places, card, scope, host, payload):
        news_records.write(path, b"", None)


def printed(places: Places, stances: Mapping[str, Stance]) -> None:
    """Record that the conversation whose agent runs this command has just read how these packs stand."""
    marker = news_records.marker_now(places)
    for path in _own_records(places):
        pack = path.rpartition(".")[2]
        if pack in stances and (heard := news_records.read(path)):
            now = stances[pack]
            line = gate.fixed_line(pack, now.mode, now.settings)
            stood_down = heard.told._replace(line=line, in_force=now.required and heard.told.in_force)
            told = Told(line, True, True, True, now.settings) if now.mode == "auto" else stood_down
            news_records.write(path, marker, heard._replace(told=told, had_news=True))


def record_path(places: Places, card: Card, scope: str, host: str, payload: Payload) -> str:
    session = neutral_fields(payload, card["hosts"][host]["hooks"]["fields"])["session"]
    return f"{news_records.folder(places, str(session))}/{host}.{scope}.{card['pack']}" if session else ""


def _presumed(places: Places, cards: Mapping[str, Card], scope: str, host: str, now: Stance) -> Heard:
    """Return what a conversation that is older than its record was most likely told."""
    card, told = cards[scope], gate.in_files(cards, scope, host)
    if card["hosts"][host]["gate"]:
        tiers = activation.mode_tiers(
            card["pack"], places.env, None, activation.read_tables(places, card["pack"])
        )
        now = now._replace(mode=activation.decide(tiers).value)
        told = gate.difference(places, card, scope, host, told, now)[1]
    return Heard(told, now, process=host_process())


def _own_records(places: Places) -> list[str]:
    """Return those of the conversation that started this process. Most hosts name it in a variable."""
    named = (
        news_records.folder(places, each)
        for key, each in places.env.items()
        if key.endswith("_SESSION_ID") and each
    )
    if folders := [each for each in named if os.path.isdir(each)]:
        return [f"{each}/{name}" for each in folders for name in os.listdir(each)]
    top, above = news_records.folder(places), {pid for pid, _ in processes_above()}
    latest = sorted(os.scandir(top), key=os.path.getmtime, reverse=True) if os.path.isdir(top) else []
    for each in latest[:50]:
        paths = [f"{each.path}/{name}" for name in os.listdir(each)]
        if any(heard and heard.process in above for heard in map(news_records.read, paths)):
            return paths
    return []
