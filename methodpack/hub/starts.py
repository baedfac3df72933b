"""The journal of the hub's starts. Under a service manager nobody sees one fail, so the doctor reports it."""

import os
import time
from collections.abc import Iterator
from contextlib import suppress

from methodpack.doctor.check import Check
from methodpack.runtime import audit, logs
from methodpack.runtime.places import Places
from methodpack.runtime.shapes import fits

FORMAT = 1
MAX_BYTES = 64 * 2**10
SLOWEST = 120  # Seconds that a start may take.
STARTING, SERVING, STOPPED, FAILED = "starting", "serving", "stopped", "failed"
_AGAIN = "Run `methodpack hub serve` to see why. `methodpack doctor --fix` clears this note."


def log_file(places: Places) -> str:
    return f"{places.state}/hub/starts.jsonl"


def record(places: Places, event: str, detail: str = "", fix: str = "", database: str = "") -> None:
    entry = {"format": FORMAT, "time": time.time(), "event": event, "detail": detail, "fix": fix}
    with suppress(OSError):  # A hub can run with no home to write to.
        logs.append(log_file(places), {**entry, "database": database}, MAX_BYTES)


def last_database(places: Places) -> str:
    """Return what a hub last served from: the path of a file, or the kind of a server."""
    with suppress(OSError):
        named = [each["database"] for each in logs.read(log_file(places)) if fits(each, {"database": str})]
        return str(next(filter(None, reversed(named)), ""))
    return ""


def checks(places: Places) -> Iterator[Check]:
    shape = {"time": float, "event": str, "detail": str, "fix": str}
    for last in [each for each in logs.read(log_file(places)) if fits(each, shape)][-1:]:
        when = time.strftime(audit.TIME_FORMAT, time.gmtime(last["time"]))
        if last["event"] == FAILED:
            fix = f"{last['fix']} The next start, or `methodpack doctor --fix`, clears this note.".strip()
            yield Check("hub-start", "error", f"the hub failed to start at {when}: {last['detail']}", fix)
        elif last["event"] == STARTING and time.time() - last["time"] > SLOWEST:
            yield Check("hub-start", "error", f"the hub began to start at {when}, and never served", _AGAIN)
        else:
            yield Check("hub-start", "ok", f"the hub was {last['event']} at {when} {last['detail']}".strip())


def mend(places: Places) -> None:
    if any(each.severity != "ok" for each in checks(places)):
        os.unlink(log_file(places))
