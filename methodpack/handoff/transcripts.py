"""Reading the two ends of a host's transcript, which may be hundreds of megabytes long."""

import os
from collections.abc import Iterator
from typing import Any

from methodpack.handoff.payloads import dig, prose
from methodpack.runtime import logs

WINDOW = 2**20

Line = dict[str, Any]


def first_lines(path: str) -> Iterator[Line]:
    return filter(None, map(logs.parse, _window(path, at_end=False).split(b"\n")))


def last_lines(path: str, holding: bytes = b"") -> Iterator[Line]:
    """Newest first. Only lines that hold the given bytes are parsed."""
    lines = reversed(_window(path, at_end=True).split(b"\n"))
    return filter(None, (logs.parse(line) for line in lines if holding in line))


def said(line: Line) -> tuple[str, str]:
    """Whether a line is a "prompt" or a "reply", and its text; no text if it is neither."""
    if line.get("isSidechain") or line.get("isMeta") or line.get("isCompactSummary"):
        return "", ""
    if line.get("type") == "event_msg":  # Codex. Its other lines mix the user's words with its own.
        kind, item = dig(line, "payload", "type"), dig(line, "payload", "item")
        if kind == "user_message":
            return "prompt", prose(line["payload"].get("message"))
        if dig(item, "type") == "UserMessage":
            return "prompt", prose(item.get("content"))
        return "reply", prose(dig(line, "payload", "last_agent_message"))
    if line.get("type") not in ("user", "assistant", "gemini") or line.get("isApiErrorMessage"):
        return "", ""
    content = dig(line, "message", "content") or dig(line, "message", "parts") or line.get("content")
    return "prompt" if line["type"] == "user" else "reply", prose(content)


def first_prompt(path: str) -> str:
    return next((text for kind, text in map(said, first_lines(path)) if kind == "prompt" and text), "")


def last_messages(path: str) -> list[tuple[str, str]]:
    """Oldest first."""
    return [message for message in map(said, last_lines(path)) if message[1]][::-1]


def _window(path: str, at_end: bool) -> bytes:
    """A line that the window cuts is not JSON, and so drops out."""
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        if at_end:
            file.seek(max(0, os.path.getsize(path) - WINDOW))
        return file.read(WINDOW)
