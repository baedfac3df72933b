"""Becoming one of a pack's programs: a server, or one hook of a plugin that the host loads."""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from methodpack.errors import Refusal
from methodpack.runtime import GATE_ONLY, gate, native_hooks, pack_code, plugin_process
from methodpack.runtime.calls import is_silenced, parse_payload, places_for
from methodpack.runtime.deadline import fail_open, read_input
from methodpack.runtime.places import Places


def become(data: str, kind: str, host: str, scope: str, pack: str, words: Sequence[str]) -> None:
    places = places_for(data, os.environ.get("CLAUDE_PROJECT_DIR") if kind == "run" else None)
    card = fail_open(lambda: gate.read_card(places, scope, pack))
    if card and kind == "run":
        _run_in_place(places, card, scope, host, *words)
    elif card:
        _serve(places, card, scope, host, "language_servers" if kind == "lsp" else "servers", words[0])


def _run_in_place(places: Places, card: gate.Card, scope: str, host: str, event: str, key: str) -> None:
    """Become one hook of a plugin. Exit code 1 has the host show a failure, and blocks nothing."""
    if pack_code.awaits_consent(places, card):
        native_hooks.announce(places, card, scope, host, parse_payload(read_input()))
    elif GATE_ONLY not in places.env:
        try:
            native_hooks.run(places, card, host, event, key)
        except (Refusal, OSError) as error:
            _cannot_start(f"the {event} hook of {card['pack']}", error)


def _serve(places: Places, card: gate.Card, scope: str, host: str, kind: str, name: str) -> None:
    """Become the pack's server, or exit with the reason why it cannot start."""
    if kind == "servers" and is_silenced(places, card["pack"], scope):
        plugin_process.serve_nothing()
    if pack_code.awaits_consent(places, card):
        from methodpack.runtime import missing_code  # Rarely needed, and every hook would pay for it.

        sys.exit(missing_code.message(card, scope))
    try:
        plugin_process.serve(places, card, host, kind, name)
        raise Refusal("its code is not installed on this machine")
    except (Refusal, OSError) as error:
        _cannot_start(f"the server {name} of {card['pack']}", error)


def _cannot_start(program: str, error: Refusal | OSError) -> NoReturn:
    hint = error.hint if isinstance(error, Refusal) else ""
    sys.exit(f"methodpack: {program} cannot start: {error}. {hint}".strip())
