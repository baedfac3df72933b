"""Choosing which of a pack's own hooks are due at an event, and running them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from methodpack.runtime import activation, pack_code
from methodpack.runtime.calls import HookCall, is_silenced
from methodpack.runtime.deadline import fail_open
from methodpack.runtime.pack_code import Event, Reply

Job = Callable[[], list[Reply]]


def due(call: HookCall) -> list[Job]:
    """Return the work that the pack's code has to do. The config files are read once for all of it."""
    places, card, event, host, scope, _ = call
    if event == "news" or not card["code"]:
        return []
    # Outside a hook's own time, which a project's slow config file could otherwise use up.
    tables = fail_open(lambda: {"tables": activation.read_tables(places, card["pack"])}).get("tables")
    if tables and is_silenced(places, card["pack"], scope, tables):
        return []
    if pack_code.awaits_consent(places, card):
        return [partial(_announce, call)]
    manifest = fail_open(lambda: pack_code.manifest(places, card))
    hooks = [each for each in manifest.get("hooks", ()) if each["event"] == event]
    is_translated = manifest.get("plugin_hooks") and host not in card["plugin"]["native"]
    if tables and (is_translated or not all(each["always"] for each in hooks)):
        found = fail_open(lambda: {"mode": activation.resolve(places, card["pack"], {}, tables)[0].value})
        if found.get("mode") == "explicit":
            hooks, is_translated = [each for each in hooks if each["always"]], False
    jobs: list[Job] = [partial(_run, call, each) for each in hooks]
    return [*jobs, partial(_run_translated, call, manifest)] if is_translated else jobs


def _event(call: HookCall) -> Event:
    """Return the call as a pack's hook gets it, which is the same on every host."""
    hooks = call.wiring["hooks"]
    return {
        **pack_code.neutral_fields(call.payload, hooks["fields"]),
        "event": call.event,
        "host": call.host,
        "pack": call.card["pack"],
        "cwd": call.places.cwd,
        "project": call.places.project,
        "injects": hooks["events"][call.event]["injects"],
        "payload": call.payload,
    }


def _announce(call: HookCall) -> list[Reply]:
    from methodpack.runtime import missing_code  # Rarely needed, and every hook would pay for it.

    return [fail_open(lambda: missing_code.announce(call.places, call.card, call.scope, _event(call)))]


def _run(call: HookCall, hook: Mapping[str, Any]) -> list[Reply]:
    places, event = call.places, _event(call)

    def run() -> Reply:
        named: Event | None = event
        if event["tool"] and (dialect := call.wiring.get("dialect")):
            from methodpack.runtime.matching import with_neutral_tool  # Only tool events need it.

            named = with_neutral_tool(event, dialect, hook.get("matcher", ""))
        if named is None:  # The hook is for other tools.
            return {}
        return pack_code.run_hook(places, pack_code.folder_of_files(places, call.card), hook, named)

    # Half a second more, for a command to be stopped first.
    return [fail_open(run, hook["timeout"] + 0.5, pack_code.hook_name(event))]


def _run_translated(call: HookCall, manifest: Mapping[str, Any]) -> list[Reply]:
    from methodpack.runtime import start_context, translated_hooks  # With subprocess, which is slow to load.

    event = _event(call)

    def run() -> Mapping[str, Any]:
        said = translated_hooks.replies(call.places, call.card, manifest, event)
        return {"replies": start_context.relayed(call.places, event, said)}

    return list(fail_open(run, pack_code.PLUGIN_DEADLINE + 1, pack_code.hook_name(event)).get("replies", ()))
