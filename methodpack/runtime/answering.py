"""Putting the replies of a pack's hooks into one answer, in the host's own shape."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from methodpack.runtime import gate
from methodpack.runtime.pack_code import Reply
from methodpack.runtime.placeholders import fill

KINDS = ("context", "notice", "deny", "ask", "block", "halt")
CANNOT_ASK = "The hook wants the user to approve this call, and this host cannot ask them. Tell them so."
# What stands for `continue: false` in a host that has no such thing.
_NEAREST_TO_HALT = {"before-tool": "deny", "prompt": "block", "after-tool": "context"}


class Answer(NamedTuple):
    output: Mapping[str, Any]
    errors: str = ""
    code: int = 0


def answer(
    replies: Sequence[Reply], event: str, card: gate.Card, host: str, is_shell: bool = False
) -> Answer:
    """Return what to tell a host. `is_shell` says that the event is about a shell command."""
    wiring = card["hosts"][host]
    hooks, dialect = wiring["hooks"], wiring.get("dialect", {})
    # The shapes of a question, a block and a halt hold only at the events that the profile lists.
    shapes = {kind: hooks[kind] for kind in ("context", "notice", "deny")} | {
        kind: each["shape"] for kind, each in dialect.get("replies", {}).items() if event in each["events"]
    }
    said = {kind: gate.join(list(dict.fromkeys(each.get(kind, "") for each in replies))) for kind in KINDS}
    said = _carried(said, event, shapes)

    def shaped(kind: str) -> dict[str, Any]:
        values = {"text": said[kind], "event": hooks["events"][event]["name"]}
        return dict(fill(shapes.get(kind, {}), values)) if said[kind] else {}

    if said["halt"] and is_shell and "halt-shell" in shapes:  # It takes the command's place, with no denial.
        return Answer(fill(shapes["halt-shell"], {"text": said["halt"]}))
    for kind in ("deny", "ask") if event == "before-tool" else ("block",):
        if said[kind] and not shapes[kind]:
            return Answer({}, said[kind], 2)
        if said[kind]:
            return Answer(shaped(kind) | (shaped("notice") if dialect else {}) | shaped("halt"))
    context = shaped("context") if hooks["events"][event]["injects"] else {}
    # The failure of a plugin's hook is a notice, so a host that shows none gets it for its log.
    logged = said["notice"] if "plugin" in card and not shapes["notice"] else ""
    return Answer(context | shaped("notice") | shaped("halt"), logged)


def is_shell_call(payload: Mapping[str, Any]) -> bool:
    given = payload.get("tool_input")
    return payload.get("tool_name") == "Bash" and isinstance(given, dict) and "command" in given


def _carried(said: Mapping[str, str], event: str, shapes: Mapping[str, Any]) -> dict[str, str]:
    """Return the texts, with each that the host has no shape for moved to the nearest that it has."""
    texts = dict(said)

    def add(kind: str, *more: str) -> None:
        texts[kind] = gate.join([texts[kind], *more])

    if texts["halt"]:
        texts["block"] = ""  # To halt wins over going on after a stop.
        if "halt" not in shapes or event == "before-tool":
            add(_NEAREST_TO_HALT.get(event, "notice"), texts["halt"])
    if texts["ask"] and "ask" not in shapes:
        add("deny", texts["ask"], CANNOT_ASK)
    if texts["block"] and "block" not in shapes:
        if event == "prompt":
            add("context", f"A hook has refused this prompt, so do not act on it: {texts['block']}")
        add("notice", texts["block"])
        texts["block"] = ""
    return texts
