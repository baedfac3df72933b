"""The parts of hosts' messages and tool calls that a handoff needs, redacted and cut to size."""

import os
import re
from collections.abc import Mapping
from typing import Any

from methodpack.runtime.places import Places, inside, slashed
from methodpack.runtime.redaction import excerpt

MAX_PROSE = 3000
MAX_ITEM = 400
MAX_ITEMS = 30
# What hosts put before the user's words. Gemini puts a delivered handoff there too.
_PREAMBLE = r"(?s)\A(?:\s*<(\w+_context|system-reminder|(?:local-)?command-\w+|task-notification)>.*?</\1>)+"
_CODE = r"(?ms)^[ \t]*```.*?(?:^[ \t]*```|\Z)"


def dig(value: Any, *keys: str) -> Any:
    """The value under nested keys, or None where a host's JSON has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def prose(content: object) -> str:
    """A message, given as a string or as a list of parts, without its code."""
    if isinstance(content, list):
        texts = (dig(part, "text") for part in content if not dig(part, "thought"))
        content = "\n".join(text for text in texts if isinstance(text, str))
    if not isinstance(content, str):
        return ""
    text = re.sub(_CODE, "", re.sub(_PREAMBLE, "", content))
    if len(text) <= MAX_PROSE:
        return excerpt(text, MAX_PROSE)
    # What is left to do tends to come last.
    text, half = excerpt(text, 10 * MAX_PROSE), MAX_PROSE // 2
    return text if len(text) <= MAX_PROSE else f"{text[:half]}…\n{text[-half:]}"


def reply(payload: Mapping[str, Any]) -> str:
    return prose(payload.get("last_assistant_message") or payload.get("prompt_response"))


def tool_facts(event: Mapping[str, Any], places: Places) -> dict[str, Any]:
    """Neither commands nor output are kept: they are where secrets are most often."""
    tool, given = str(event["tool"]), event["input"]
    facts = {
        "paths": _edited(given, places) if re.search("(?i)edit|write|patch|replace|create", tool) else [],
        "plan": _plan(given),
        "task": _task(given, event["payload"]) if tool in ("TaskCreate", "TaskUpdate") else {},
    }
    return {name: fact for name, fact in facts.items() if fact}


def _edited(given: object, places: Places) -> list[str]:
    named = [dig(given, key) for key in ("file_path", "filePath", "notebook_path", "path")]
    patch = dig(given, "command") or dig(given, "patchText") or given
    if isinstance(patch, str):
        named += re.findall(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)", patch)
    paths = [slashed(os.path.realpath(places.expand(each))) for each in named if isinstance(each, str)]
    return [
        excerpt(slashed(os.path.relpath(path, places.project)), MAX_ITEM)
        for path in paths[:MAX_ITEMS]
        if inside(path, places.project)
    ]


def _plan(given: object) -> list[dict[str, Any]]:
    """A tool that takes the whole to-do list each time."""
    items = dig(given, "todos") or dig(given, "plan")
    steps = [_step(item) for item in items[:MAX_ITEMS]] if isinstance(items, list) else []
    return [step for step in steps if step["text"]]


def _task(given: object, payload: Mapping[str, Any]) -> dict[str, Any]:
    """Claude Code's tools that add or change one item of the list."""
    number = dig(given, "taskId") or dig(payload, "tool_response", "task", "id")
    return {"id": excerpt(str(number), 40), **_step(given)} if number else {}


def _step(item: object) -> dict[str, Any]:
    texts = (dig(item, key) for key in ("subject", "content", "step", "title", "description"))
    status = dig(item, "status")
    return {
        "text": next((excerpt(text, MAX_ITEM) for text in texts if isinstance(text, str)), ""),
        "done": status in ("completed", "done"),
        "dropped": status in ("cancelled", "deleted"),
    }
