"""The process that stands between `launch` and a host, and ends all that the host started.

Hosts start hooks and shells in sessions of their own, out of reach of a signal to the host's process
group. Linux hands such orphans to an ancestor that asks for them, and one ancestor per host keeps probes
that run side by side apart. Elsewhere only the group is ended.

It reads its job as one line of JSON, and stops when the host exits or stdin closes, so also when
methodpack itself is killed.
"""

import ctypes
import json
import os
import select
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36


def main() -> int:
    job = json.loads(sys.stdin.readline())
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, *map(ctypes.c_ulong, (1, 0, 0, 0)))
    try:
        host = subprocess.Popen(job["command"], env=job["env"], stdin=subprocess.DEVNULL, process_group=0)
    except OSError as error:
        sys.stderr.write(f"{error}\n")
        return 126

    told_to_stop = False
    while host.poll() is None and not told_to_stop:
        told_to_stop = bool(select.select([sys.stdin], [], [], 0.02)[0])

    # macOS answers "not permitted" for a group that holds only zombies.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(host.pid, signal.SIGKILL)
    code = host.wait()
    # Each orphan that ends hands us its own children.
    while orphans := _children():
        for pid in orphans:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
    return code if code >= 0 else 128 - code


def _children() -> list[int]:
    children = []
    for process in Path("/proc").glob("[0-9]*"):
        # A process can end while we look, and /proc can be mounted to hide those of other users.
        with suppress(FileNotFoundError, ProcessLookupError, PermissionError):
            _state, parent, *_ = (process / "stat").read_bytes().rpartition(b")")[2].split()
            if int(parent) == os.getpid():
                children.append(int(process.name))
    return children


if __name__ == "__main__":
    sys.exit(main())
