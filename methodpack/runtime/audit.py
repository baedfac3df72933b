"""The record of brakes, denials, budget marks and handoffs that `methodpack audit` lists."""

import time
from typing import Any

from methodpack.runtime import logs
from methodpack.runtime.places import Places

FORMAT = 1
KINDS = ("brake", "denial", "budget", "handoff")
MAX_BYTES = 4 * 2**20
MAX_FIELD = 500
TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"


def log_file(places: Places) -> str:
    return f"{places.state}/audit.jsonl"


def now() -> str:
    return time.strftime(TIME_FORMAT, time.gmtime())


def record(places: Places, kind: str, detail: str, **fields: str) -> None:
    """Filters know the fields `project`, `host` and `session`. Pass no tool input: it can hold secrets."""
    texts = {"kind": kind, "detail": detail, "project": places.project, **fields}
    entry = {key: str(text)[:MAX_FIELD] for key, text in texts.items()}
    logs.append(log_file(places), {"format": FORMAT, "time": now(), **entry}, MAX_BYTES)


def entries(places: Places) -> list[dict[str, Any]]:
    return [entry for entry in logs.read(log_file(places)) if entry.get("format") == FORMAT]
