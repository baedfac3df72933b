"""Refusing a tool call."""

import re

from methodpack.runtime import audit
from methodpack.runtime.pack_code import Event, Reply
from methodpack.runtime.places import Places

# A stopped agent may still hand its work over. Each host joins a server's name to a tool's in its own way,
# and some must search for an MCP tool before they can call it.
_EXEMPT = re.compile(r"(mcp__?)?methodpack[-_]handoff(__?|-)[a-z]+(_[a-z]+)*|tool_?search", re.IGNORECASE)


def deny(event: Event, places: Places, reason: str) -> Reply:
    """Empty for a tool that stays usable."""
    tool = str(event["tool"])
    if _EXEMPT.fullmatch(tool):
        return {}
    record(event, places, "denial", reason, tool=tool)
    return {
        "deny": f"Stopped by methodpack: {reason}. No tool runs until the user releases it. "
        "Do not retry; say where you stopped and end your turn."
    }


def record(event: Event, places: Places, kind: str, detail: str, **fields: str) -> None:
    try:
        audit.record(places, kind, detail, host=event["host"], session=event["session"], **fields)
    except OSError:
        return  # A hook that fails lets the call through, and a full disk must not release the brake.
