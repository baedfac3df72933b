"""`stopwatch.py RESULT PROGRAM ARGUMENT...` runs a program and writes its seconds and peak KiB to RESULT.

A process of its own, because Linux counts a parent's memory toward its child's peak.
"""

import os
import sys
import time

if __name__ == "__main__":
    result, *command = sys.argv[1:]
    start = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
    seconds = time.perf_counter() - start
    with open(result, "w") as file:
        file.write(f"{seconds} {usage.ru_maxrss}")
    sys.exit(os.waitstatus_to_exitcode(status))
