"""How much of the usage limit a conversation has spent."""

import time
from collections.abc import Mapping
from typing import Any

from methodpack.handoff import transcripts
from methodpack.handoff.payloads import dig


def in_status_line(payload: Mapping[str, Any]) -> float:
    """Claude Code tells only its status line."""
    return _fullest(payload.get("rate_limits"), "used_percentage")


def in_transcript(path: str) -> float:
    """Codex writes it down after each request."""
    readings = (
        dig(line, "payload", "rate_limits") for line in transcripts.last_lines(path, b'"rate_limits"')
    )
    return _fullest(next(filter(None, readings), None), "used_percent")


def ran_out(path: str) -> bool:
    """Whether the last turn failed on a rate limit.

    Codex has no hook for that, and a headless Claude Code exits without waiting for its own.
    """
    for line in transcripts.last_lines(path):
        if line.get("type") == "assistant" and not line.get("isSidechain"):
            return line.get("error") == "rate_limit"
        if dig(line, "payload", "type") in ("task_started", "task_complete"):
            cause = str(dig(line, "payload", "error", "codex_error_info"))
            return any(sign in cause for sign in ("429", "usage_limit", "rate_limit"))
    return False


def _fullest(windows: object, key: str) -> float:
    def used(window: object) -> float:
        share, resets = dig(window, key), dig(window, "resets_at")
        is_over = isinstance(resets, int | float) and resets < time.time()
        return share if isinstance(share, int | float) and not is_over else 0

    return max(map(used, windows.values()), default=0) if isinstance(windows, dict) else 0
