"""Answering a host's event: with the gate's text, and with what the pack's own hooks say."""

import json
import os
from collections.abc import Callable, Sequence

from methodpack.runtime import GATE_ONLY, deadline, gate, pack_hooks
from methodpack.runtime.answering import answer, is_shell_call
from methodpack.runtime.calls import HookCall, parse_payload, places_for
from methodpack.runtime.deadline import fail_open
from methodpack.runtime.event_names import HOST_EVENT
from methodpack.runtime.pack_code import Reply
from methodpack.runtime.places import SCOPES


def handle(data: str, event: str, host: str, scope: str, pack: str, given: bytes) -> None:
    payload = parse_payload(given)
    places = places_for(data, payload.get("cwd"))
    if not (card := fail_open(lambda: gate.read_card(places, scope, pack))):
        return
    call = HookCall(places, card, event, host, scope, payload)
    if _delivers(call):
        _answer(call)
    elif event in ("start", "news") and "news" in call.wiring:
        fail_open(lambda: _stay_silent(call))


def _delivers(call: HookCall) -> bool:
    """Return whether this scope answers for the pack. The user's own does without a look at the project."""
    places, card, event, host, scope, payload = call
    earlier = gate.read_cards(places, card["pack"], SCOPES[: SCOPES.index(scope)])
    if gate.delivering_scope({**earlier, scope: card}, host) != scope:
        return False
    hooks = call.wiring["hooks"]
    # Another host may be running this one's hook, and has its own.
    borrowed = any(name in places.env and key in payload for name, key in hooks.get("borrowers", {}).items())
    return not borrowed and HOST_EVENT.get(event, event) in hooks["events"]


def _stay_silent(call: HookCall) -> Reply:
    from methodpack.runtime import news  # Only two events need it, and every hook would pay for it.

    news.never(call.places, call.card, call.scope, call.host, call.payload)
    return {}


def _answer(call: HookCall) -> None:
    # The host reads all of standard output as one reply, so nothing else may write there.
    output = os.dup(1)
    os.dup2(2, 1)
    is_dry = GATE_ONLY in call.places.env
    jobs = [] if is_dry else pack_hooks.due(call)
    keep = None if jobs or is_dry else _begin_note(call)
    replies = [fail_open(lambda: _gate(call), name="the gate")] if call.event in ("start", "news") else []
    replies += (reply for job in jobs for reply in job())

    def send() -> Reply:
        reply, errors, code = _spoken(call, replies)
        os.write(2, errors.encode(errors="replace"))
        with open(output, "wb") as file:
            file.write(reply)
        if keep and not (errors or code or deadline.warnings):
            keep(reply)
        os._exit(code)

    fail_open(send)


def _begin_note(call: HookCall) -> Callable[[bytes], None] | None:
    """Return the function that keeps the answer for next time, if only files and variables decide it."""
    if call.event == "news" or call.payload.get("source") == "resume" or deadline.warnings:
        return None
    from methodpack.runtime import replay_notes  # Only a hook with no code to run needs it.

    if not (keep := replay_notes.begin(call)):
        return None
    # Only what is read from here on is certain to be in the note, so the way here is checked again.
    card = fail_open(lambda: gate.read_card(call.places, call.scope, call.card["pack"]))
    is_unchanged = card == call.card and _delivers(call) and not pack_hooks.due(call)
    return keep if is_unchanged else None


def _gate(call: HookCall) -> Reply:
    places, card, event, host, scope, payload = call
    cards = gate.read_cards(places, card["pack"])
    if "news" not in call.wiring:
        is_due = call.wiring["gate"] and event == "start"
        return {"context": gate.due(places, cards, scope, host)} if is_due else {}
    from methodpack.runtime import news  # Only two events need it, and every hook would pay for it.

    tell = news.at_start if event == "start" else news.at_prompt
    return {"context": tell(places, cards, scope, host, payload)}


def _spoken(call: HookCall, replies: Sequence[Reply]) -> tuple[bytes, str, int]:
    """Return the standard output, the errors and the exit code that tell the host of these replies."""
    if call.event == "status":  # A status line is plain text.
        return "".join(f"{each['notice']}\n" for each in replies if "notice" in each).encode(), "", 0
    event = HOST_EVENT.get(call.event, call.event)
    reply, errors, code = answer(replies, event, call.card, call.host, is_shell_call(call.payload))
    # JSON is ASCII, which every console encoding can carry.
    return json.dumps(reply).encode() + b"\n" if reply else b"", errors, code
