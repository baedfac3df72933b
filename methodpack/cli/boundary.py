"""The error boundary of both programs: nothing that a user can cause ends in a traceback."""

import io
import sqlite3
import sys
from collections.abc import Callable

from methodpack.errors import Refusal


def guarded(program: Callable[[], object], report: Callable[[Refusal], None]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # Not every console can show every path.
    try:
        program()
    except Refusal as error:
        report(error)
    except OSError as error:
        report(Refusal(error.strerror or str(error), "Mend that and run again.", path=error.filename))
    except sqlite3.Error as error:
        hint = "Check the free space, and the permissions of store.db in methodpack's state folder."
        report(Refusal(f"cannot use the journal: {error}", hint))
    else:
        return
    sys.exit(1)
