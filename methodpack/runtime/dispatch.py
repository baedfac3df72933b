"""The process that a host starts: `hook EVENT HOST SCOPE PACK`, with the host's payload on standard input.

In place of EVENT, `serve` and `lsp` start a server, and `run` one hook of a plugin that the host loads.
"""

import _thread
import json
import os
import sys
from collections.abc import Callable, Mapping
from typing import Any

from methodpack.errors import Refusal
from methodpack.runtime import activation, gate, pack_code
from methodpack.runtime.answering import Answer, answer, is_shell_call
from methodpack.runtime.pack_code import Event, Reply, warn
from methodpack.runtime.places import SCOPES, Places, locate, slashed

DEADLINE = 10  # Seconds, for reading the payload and for the gate.
HOST_EVENT = {"news": "prompt"}  # The news have a hook of their own, which mostly ends in the launcher.


def main(data: str, given: bytes | None = None) -> None:
    """`given` is standard input, if that has been read already."""
    event, host, scope, pack, *words = sys.argv[1:]
    payload = {} if words else fail_open(lambda: _read_payload(given), DEADLINE)
    cwd = os.environ.get("CLAUDE_PROJECT_DIR") if event == "run" else payload.get("cwd")
    # A GUI launcher may lack XDG_DATA_HOME, so the cards are looked for beside this code.
    places = locate(os.environ, str(cwd or os.curdir))._replace(data=slashed(data))
    card = fail_open(lambda: gate.read_card(places, scope, pack), DEADLINE)
    if card and event == "run":
        _run_in_place(places, card, scope, host, *words)
    elif card and words:
        _serve(places, card, scope, host, "language_servers" if event == "lsp" else "servers", words[0])
    elif card and not _delivers(places, card, scope, host, event, payload):
        if event in ("start", "news") and "news" in card["hosts"].get(host, ()):
            fail_open(lambda: _stay_silent(places, card, scope, host, payload), DEADLINE)
    elif card:
        # The host reads all of standard output as one reply, so nothing else may write there.
        output = os.dup(1)
        os.dup2(2, 1)
        replies = _replies(places, card, scope, host, event, payload)
        if event == "status":  # A status line is plain text.
            os.write(output, "".join(f"{each['notice']}\n" for each in replies if "notice" in each).encode())
            os._exit(0)
        theirs, is_shell = HOST_EVENT.get(event, event), is_shell_call(payload)
        fail_open(lambda: _send(answer(replies, theirs, card, host, is_shell), output), DEADLINE)
    os._exit(0)  # Without waiting for a hook that has overrun.


def fail_open(
    work: Callable[[], Mapping[str, Any]], seconds: float, name: str = "the hook"
) -> Mapping[str, Any]:
    """Return what `work` returns. If it fails or overruns, say so on standard error and return nothing.

    It runs in a thread, since Windows has no alarm signal.
    """
    results: list[Mapping[str, Any]] = []
    finished = _thread.allocate_lock()

    def guarded() -> None:
        try:
            results.append(work())
        except Refusal as error:
            warn(f"methodpack: {name} failed: {error}. {error.hint}")
        except BaseException as error:  # noqa: BLE001 - a hook must never stand between a user and their host.
            warn(f"methodpack: {name} failed: {type(error).__name__}: {error}. Run `methodpack doctor`.")
        finally:
            finished.release()

    finished.acquire()
    _thread.start_new_thread(guarded, ())
    if not finished.acquire(timeout=seconds):
        warn(f"methodpack: {name} took too long, and is ignored.")
    return results[0] if results else {}


def _read_payload(given: bytes | None = None) -> Mapping[str, Any]:
    if given is None:
        given = b"" if sys.stdin.isatty() else sys.stdin.buffer.read()
    return dict(json.loads(given.strip() or b"{}"))


def _delivers(
    places: Places, card: gate.Card, scope: str, host: str, event: str, payload: Mapping[str, Any]
) -> bool:
    """Return whether this scope answers for the pack. The user's own does without a look at the project."""
    earlier = gate.read_cards(places, card["pack"], SCOPES[: SCOPES.index(scope)])
    if gate.delivering_scope({**earlier, scope: card}, host) != scope:
        return False
    hooks = card["hosts"][host]["hooks"]
    # Another host may be running this one's hook, and has its own.
    borrowed = any(name in places.env and key in payload for name, key in hooks.get("borrowers", {}).items())
    return not borrowed and HOST_EVENT.get(event, event) in hooks["events"]


def _stay_silent(places: Places, card: gate.Card, scope: str, host: str, payload: Mapping[str, Any]) -> Reply:
    from methodpack.runtime import news  # Only two events need it, and every hook would pay for it.

    news.never(places, card, scope, host, payload)
    return {}


def _due(places: Places, pack: str, scope: str, host: str, event: str, payload: Mapping[str, Any]) -> Reply:
    cards = gate.read_cards(places, pack)
    if "news" not in (wiring := cards[scope]["hosts"][host]):
        return (
            {"context": gate.due(places, cards, scope, host)} if wiring["gate"] and event == "start" else {}
        )
    from methodpack.runtime import news  # Only two events need it, and every hook would pay for it.

    return {
        "context": (news.at_start if event == "start" else news.at_prompt)(
            places, cards, scope, host, payload
        )
    }


def _run_in_place(places: Places, card: gate.Card, scope: str, host: str, event: str, key: str) -> None:
    """Become one hook of a plugin. Exit code 1 has the host show a failure, and blocks nothing."""
    from methodpack.runtime import native_hooks  # Only plugins need it, and every hook would pay for it.

    if pack_code.awaits_consent(places, card):
        native_hooks.announce(places, card, scope, host, fail_open(_read_payload, DEADLINE))
    elif "METHODPACK_GATE_ONLY" not in places.env:
        try:
            native_hooks.run(places, card, host, event, key)
        except Refusal as error:
            sys.exit(f"methodpack: the {event} hook of {card['pack']} cannot start: {error}. {error.hint}")
        except OSError as error:
            sys.exit(f"methodpack: the {event} hook of {card['pack']} cannot start: {error}.")


def _serve(places: Places, card: gate.Card, scope: str, host: str, kind: str, name: str) -> None:
    """Become the pack's server, or exit with the reason why it cannot start."""
    from methodpack.runtime import plugin_process  # Only servers need it, and every hook would pay for it.

    if kind == "servers" and _is_off(places, card, scope):
        plugin_process.serve_nothing()
    if pack_code.awaits_consent(places, card):
        from methodpack.runtime import missing_code  # Rarely needed, and every hook would pay for it.

        sys.exit(missing_code.message(card, scope))
    try:
        plugin_process.serve(places, card, host, kind, name)
        cause = "its code is not installed on this machine"
    except (Refusal, OSError) as error:
        cause = str(error)
    sys.exit(f"methodpack: the server {name} of {card['pack']} cannot start: {cause}.")


def _replies(
    places: Places, card: gate.Card, scope: str, host: str, event: str, payload: Mapping[str, Any]
) -> list[Reply]:
    wiring, replies = card["hosts"][host], list[Reply]()
    if event in ("start", "news"):
        replies.append(
            fail_open(lambda: _due(places, card["pack"], scope, host, event, payload), DEADLINE, "the gate")
        )
    # The variable is set by the doctor, which changes no state.
    if event == "news" or not card["code"] or "METHODPACK_GATE_ONLY" in places.env:
        return replies
    if _is_off(places, card, scope):
        return replies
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
    if pack_code.awaits_consent(places, card):
        from methodpack.runtime import missing_code  # Rarely needed, and every hook would pay for it.

        return [*replies, fail_open(lambda: missing_code.announce(places, card, scope, neutral), DEADLINE)]
    manifest = fail_open(lambda: pack_code.manifest(places, card), DEADLINE)
    replies += [
        _run(places, card, hook, neutral) for hook in manifest.get("hooks", ()) if hook["event"] == event
    ]
    if manifest.get("plugin_hooks") and host not in card["plugin"]["native"] and _is_active(places, card):
        replies += _translated(places, card, manifest, neutral)
    return replies


def _translated(places: Places, card: gate.Card, manifest: Mapping[str, Any], event: Event) -> list[Reply]:
    from methodpack.runtime import start_context, translated_hooks  # With subprocess, which is slow to load.

    def run() -> Mapping[str, Any]:
        said = translated_hooks.replies(places, card, manifest, event)
        return {"replies": start_context.relayed(places, event, said)}

    return list(fail_open(run, pack_code.PLUGIN_DEADLINE + 1, pack_code.hook_name(event)).get("replies", ()))


def _is_off(places: Places, card: gate.Card, scope: str) -> bool:
    return bool(
        fail_open(lambda: {"off": activation.silences(places, card["pack"], scope)}, DEADLINE).get("off")
    )


def _is_active(places: Places, card: gate.Card) -> bool:
    # Outside a hook's own time, which a project's slow config file could otherwise use up.
    found = fail_open(lambda: {"mode": gate.resolve(places, card)[0]}, DEADLINE, "the gate")
    return bool(found.get("mode", "auto") == "auto")


def _run(places: Places, card: gate.Card, hook: Mapping[str, Any], event: Event) -> Reply:
    if not (hook["always"] or _is_active(places, card)):
        return {}

    def run() -> Reply:
        named: Event | None = dict(event)
        if event["tool"] and (dialect := card["hosts"][event["host"]].get("dialect")):
            from methodpack.runtime.matching import with_neutral_tool  # Only tool events need it.

            named = with_neutral_tool(event, dialect, hook.get("matcher", ""))
        return (
            pack_code.run_hook(places, pack_code.folder_of_files(places, card), hook, named) if named else {}
        )

    return fail_open(
        run,
        hook["timeout"] + 0.5,  # Time for a command to be stopped first.
        pack_code.hook_name(event),
    )


def _send(given: Answer, output: int) -> Reply:
    """Write the answer, and exit with its code."""
    reply, errors, code = given
    os.write(2, errors.encode(errors="replace"))
    with open(output, "wb") as file:
        if reply:
            file.write(json.dumps(reply).encode() + b"\n")  # ASCII, which every console encoding can carry.
    os._exit(code)
