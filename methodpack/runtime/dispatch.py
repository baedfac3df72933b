"""The process that a host starts: `hook EVENT HOST SCOPE PACK`, with the host's payload on standard input."""

import _thread
import json
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

from methodpack.runtime import gate, pack_code
from methodpack.runtime.pack_code import Reply
from methodpack.runtime.placeholders import fill
from methodpack.runtime.places import Places, locate, slashed

DEADLINE = 10  # Seconds, for reading the payload and for the gate.


def main(data: str) -> None:
    event, host, scope, pack, *server = sys.argv[1:]
    payload = {} if server else fail_open(_read_payload, DEADLINE)
    # A GUI launcher may lack XDG_DATA_HOME, so the cards are looked for beside this code.
    places = locate(os.environ, str(payload.get("cwd") or os.curdir))._replace(data=slashed(data))
    cards = fail_open(lambda: gate.read_cards(places, pack), DEADLINE)
    if server and scope in cards:
        pack_code.serve(places, cards[scope], server[0])
    elif scope == gate.delivering_scope(cards, host):
        _send(
            _replies(places, cards, scope, host, event, payload), event, cards[scope]["hosts"][host]["hooks"]
        )
    os._exit(0)  # Without waiting for a hook that has overrun.


def fail_open(work: Callable[[], Mapping[str, Any]], seconds: float) -> Mapping[str, Any]:
    """What `work` gives, or nothing if it fails or overruns. A thread, since Windows has no alarm signal."""
    results: list[Mapping[str, Any]] = []
    finished = _thread.allocate_lock()

    def guarded() -> None:
        try:
            results.append(work())
        except Exception as error:  # noqa: BLE001 - a hook must never stand between a user and their host.
            hint = getattr(error, "hint", "") or "Run `methodpack doctor`."
            print(f"methodpack: {error}. {hint}", file=sys.stderr, flush=True)
        finally:
            finished.release()

    finished.acquire()
    _thread.start_new_thread(guarded, ())
    finished.acquire(timeout=seconds)
    return results[0] if results else {}


def _read_payload() -> Mapping[str, Any]:
    return dict(json.loads(b"{}" if sys.stdin.isatty() else sys.stdin.buffer.read().strip() or b"{}"))


def _replies(
    places: Places,
    cards: Mapping[str, gate.Card],
    scope: str,
    host: str,
    event: str,
    payload: Mapping[str, Any],
) -> list[Reply]:
    card = cards[scope]
    wiring = card["hosts"][host]
    if any(
        name in places.env and key in payload for name, key in wiring["hooks"].get("borrowers", {}).items()
    ):
        return []  # Another host is running this one's hook, and has its own.
    replies = []
    if event == "start" and wiring["gate"]:
        replies.append(fail_open(lambda: {"context": gate.due(places, cards, scope, host)}, DEADLINE))
    if not card["code"] or "METHODPACK_GATE_ONLY" in places.env:  # Set by the doctor, which changes no state.
        return replies

    def run(hook: Mapping[str, Any]) -> Reply:
        if not hook["always"] and gate.resolve(places, card)[0] != "auto":
            return {}
        neutral = {
            **pack_code.neutral_fields(payload, wiring["hooks"]["fields"]),
            "event": event,
            "host": host,
            "pack": card["pack"],
            "cwd": places.cwd,
            "project": places.project,
            "injects": wiring["hooks"]["events"][event]["injects"],
            "payload": payload,
        }
        return pack_code.run_hook(places, pack_code.folder_of(places, card), hook, neutral)

    def start(hook: Mapping[str, Any]) -> Reply:
        return fail_open(lambda: run(hook), hook["timeout"] + 0.5)  # Time for a command to be stopped first.

    hooks = fail_open(lambda: pack_code.manifest(places, card), DEADLINE).get("hooks", ())
    return replies + [start(hook) for hook in hooks if hook["event"] == event]


def _send(replies: list[Reply], event: str, shapes: Mapping[str, Any]) -> None:
    def said(kind: str) -> str:
        return gate.join([str(reply.get(kind) or "") for reply in replies])

    def shaped(kind: str) -> dict[str, Any]:
        values = {"text": said(kind), "event": shapes["events"][event]["name"]}
        return dict(fill(shapes[kind], values)) if values["text"] else {}

    if event == "before-tool" and said("deny"):
        if not shapes["deny"]:
            os.write(2, said("deny").encode(errors="replace"))
            os._exit(2)
        reply = shaped("deny")
    else:
        reply = (shaped("context") if shapes["events"][event]["injects"] else {}) | shaped("notice")
    if reply:
        print(json.dumps(reply), flush=True)  # ASCII, which every console encoding can carry.
