"""A host's event, as the payloads that Claude Code would have sent to a hook."""

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from methodpack.runtime.event_names import NAMES
from methodpack.runtime.pack_code import Event
from methodpack.runtime.tool_calls import ToolUse, in_claudes_terms

# The key of the payload that a matcher is tried on. The other events ignore matchers.
SUBJECTS = {
    **dict.fromkeys(("PreToolUse", "PostToolUse", "PostToolUseFailure", "PermissionRequest"), "tool_name"),
    **dict.fromkeys(("PreCompact", "PostCompact"), "trigger"),
    **dict.fromkeys(("SubagentStart", "SubagentStop"), "agent_type"),
    "SessionStart": "source",
    "SessionEnd": "reason",
    "StopFailure": "error",
    "Notification": "notification_type",
}
TRANSCRIPT_WAIT = 2  # Seconds.
_ALWAYS_THERE: dict[str, dict[str, object]] = {
    "SessionStart": {"source": "startup"},
    "SessionEnd": {"reason": "other"},
    "Stop": {"stop_hook_active": False},
    "SubagentStop": {"stop_hook_active": False},
}


def payloads(dialect: Mapping[str, Any], event: Event) -> list[dict[str, Any]]:
    """Return one payload, or one for each tool call that the host's call amounts to."""
    name, given = NAMES.get(event["event"]) or str(event["event"]), event["payload"]
    moved = {key: _at(given, path) for key, path in dialect["fields"].items()}
    payload = {
        "permission_mode": "default",
        **_ALWAYS_THERE.get(name, {}),
        **{key: value for key, value in (*given.items(), *moved.items()) if value is not None},
        "session_id": event["session"],
        "transcript_path": event["transcript"],
        "cwd": event["cwd"],
        "hook_event_name": name,
    }
    if name == "SessionStart" and payload["source"] not in ("resume", "clear", "compact"):
        payload["source"] = "startup"
    if name == "UserPromptSubmit":
        prompt, mark = _text(payload.get("prompt")), dialect["prompt_after"]
        payload["prompt"] = prompt.split(mark, 1)[-1] if mark else prompt
        # Qwen Code sends the event again after each tool result, with no prompt.
        return [payload] if payload["prompt"] else []
    if name == "Stop" and dialect["last_answer"] and os.path.isfile(event["transcript"]):
        payload["last_assistant_message"] = _last_answer(event["transcript"], dialect["last_answer"])
    if not event["tool"]:
        return [payload]
    calls = in_claudes_terms(dialect, str(event["tool"]), event["input"], event["cwd"])
    return [payload | _of_tool(each, payload) for each in calls]


def _last_answer(transcript: str, where: Mapping[str, Any]) -> str:
    """Return the last answer in a transcript, which the host writes a moment after it has called us."""
    deadline = time.monotonic() + TRANSCRIPT_WAIT
    while True:
        with open(transcript, encoding="utf-8", errors="replace") as file:
            lines = file.readlines() or [""]
        if all(word in lines[-1] for word in where["complete"]) or time.monotonic() > deadline:
            break
        time.sleep(0.05)
    for line in (each for each in reversed(lines) if where["type"] in each):
        with suppress(ValueError):
            if _at(record := json.loads(line), "type") == where["type"]:
                return _text(_at(record, where["text"]))
    return ""


def _of_tool(call: ToolUse, payload: Mapping[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {"tool_name": call.name, "tool_input": call.input}
    if call.name == "Bash" and isinstance(output := payload.get("tool_response"), str | list):
        fields["tool_response"] = {"stdout": _text(output), "stderr": "", "interrupted": False}
    return fields


def _at(value: Any, path: str) -> Any:
    for key in path.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _text(value: object) -> str:
    """Return the text of a message, which some hosts give as a list of parts."""
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text, value)))
    return _text(value.get("text")) if isinstance(value, dict) else str(value or "")
