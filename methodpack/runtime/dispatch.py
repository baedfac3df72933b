"""The process that a host starts: `hook EVENT HOST SCOPE PACK`, with the host's payload on standard input.

In place of EVENT, `serve` and `lsp` start a server, and `run` one hook of a plugin that the host loads.
"""

import os
import sys

from methodpack.runtime import replay
from methodpack.runtime.deadline import DEADLINE as DEADLINE
from methodpack.runtime.deadline import fail_open as fail_open
from methodpack.runtime.deadline import read_input


def main(data: str, given: bytes | None = None) -> None:
    """Answer the host and exit. `given` is standard input, if that has been read already."""
    event, host, scope, pack, *words = sys.argv[1:]
    # Each branch loads its own modules, which take longer than all that a hook does with them.
    if words:
        from methodpack.runtime import programs

        programs.become(data, event, host, scope, pack, words)
    elif not replay.answers(event, host, scope, pack, given := read_input() if given is None else given):
        from methodpack.runtime import events

        events.handle(data, event, host, scope, pack, given)
    os._exit(0)  # Without waiting for a hook that has overrun.
