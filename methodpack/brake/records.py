"""What hooks write into the audit."""

from methodpack.runtime import audit
from methodpack.runtime.pack_code import Event, warn
from methodpack.runtime.places import Places


def record(event: Event, places: Places, kind: str, detail: str, **fields: str) -> None:
    try:
        audit.record(places, kind, detail, host=event["host"], session=event["session"], **fields)
    except OSError as error:
        # A hook that fails lets the call through, so a full disk would release the brake.
        warn(f"methodpack: the audit lacks a {kind} record: {error}")
