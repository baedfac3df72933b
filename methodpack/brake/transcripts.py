"""The tokens of each model message in the transcripts of Claude Code, Codex and Gemini."""

import os
import time
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from methodpack.runtime import audit, logs

BATCH_MESSAGES = 10_000  # Bounds memory. Smaller batches would spend their time on commits.
MAX_LINE = 2 * 2**20  # Longer than any answer of a model. Only tool results and images outgrow it.
_TELLTALES = (b'usage"', b'"tokens"', b'"session_meta"')  # Other lines are not worth parsing.
_CLAUDE_COUNTS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")


class Message(NamedTuple):
    id: str  # The same wherever a host repeats the message.
    time: str
    tokens: int


class Cursor(NamedTuple):
    """How far a file has been read, and what its earlier lines said about later ones."""

    offset: int = 0
    thread: str = ""
    itemised: bool = False  # Codex records each response by id, so its running totals are repeats.


def files_of(transcript: str, session: str) -> list[str]:
    """A conversation's own transcript and those of its subagents."""
    if not os.path.isfile(transcript):
        return []
    main = Path(transcript)
    found = [main, *(main.parent / main.stem / "subagents").rglob("*.jsonl")]
    if session.replace("-", "").isalnum():
        found += (main.parent / session).glob("*.jsonl")
    if main.name.startswith("rollout-"):
        # Codex files a subagent under the day on which it started, and names the session in its first line.
        days = {main.parent, main.parent.parent.parent.parent / time.strftime("%Y/%m/%d")}
        tag = f'"session_id":"{session}"'.encode()
        found += [path for day in days for path in day.glob("rollout-*.jsonl") if tag in _head(path)]
    return [str(path) for path in dict.fromkeys(found) if path.is_file()]


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(1000)
    except OSError:
        return b""


def read_batch(file: BinaryIO, cursor: Cursor, deadline: float) -> tuple[list[Message], Cursor]:
    """A last line that is still being written waits. An overlong one passes in pieces that do not parse."""
    messages: list[Message] = []
    offset = file.seek(cursor.offset)
    while len(messages) < BATCH_MESSAGES and time.monotonic() < deadline:
        line = file.readline(MAX_LINE)
        if not line.endswith(b"\n") and len(line) < MAX_LINE:
            break
        offset += len(line)
        if any(word in line for word in _TELLTALES):
            record = logs.parse(line)
            try:
                cursor = _learn(record, cursor)
                name, tokens = _usage(record, cursor, str(file.name))
            except (KeyError, TypeError, AttributeError):
                continue  # Hosts write many kinds of line, and add new ones.
            if isinstance(name, str) and isinstance(tokens, int) and 0 < tokens < 2**31:
                messages.append(Message(name, _utc(record.get("timestamp")), tokens))
    return messages, cursor._replace(offset=offset)


def _learn(record: Mapping[str, Any], cursor: Cursor) -> Cursor:
    if record["type"] == "session_meta":  # A fork that copies its parent's history copies this line too.
        return cursor._replace(thread=str(record["payload"]["id"]))
    return cursor._replace(itemised=True) if record["type"] == "token_usage_record" else cursor


def _usage(record: Mapping[str, Any], cursor: Cursor, path: str) -> tuple[object, object]:
    """A message's id and its tokens: input, cached input and output, reasoning included."""
    match record["type"]:
        case "assistant":
            usage = record["message"]["usage"]
            return record["message"]["id"], sum(usage.get(name) or 0 for name in _CLAUDE_COUNTS)
        case "gemini":
            return record["id"], record["tokens"]["total"]
        case "token_usage_record":
            return record["payload"]["response_id"], record["payload"]["usage"]["total_tokens"]
        case "event_msg" if not cursor.itemised:
            info = record["payload"]["info"]
            name = f"{cursor.thread or path}:{info['total_token_usage']['total_tokens']}"
            return name, info["last_token_usage"]["total_tokens"]
    return None, None


def _utc(timestamp: object) -> str:
    try:
        moment = datetime.fromisoformat(str(timestamp)).astimezone(UTC)
    except (ValueError, OverflowError):
        return audit.now()
    return moment.strftime(audit.TIME_FORMAT)
