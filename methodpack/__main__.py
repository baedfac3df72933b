"""Where the `methodpack` process starts."""

import atexit
import gc
import os
import sys
from contextlib import suppress


def run() -> None:
    gc.disable()  # Imports make many objects and no garbage; `main` turns it back on.
    try:
        if sys.argv[1:2] == ["gate-check"]:
            from methodpack.cli.gate_check import run_if_plain

            run_if_plain(sys.argv[2:])
        _import_msgspec()
        from methodpack.cli.main import main

        main()
    except SystemExit as stop:
        if isinstance(stop.code, int):
            _leave(stop.code)
        raise


def _import_msgspec() -> None:
    """Keep msgspec from typing_extensions, which it only uses if it is there, and which is slow to load."""
    if sys.modules.setdefault("typing_extensions", None) is None:  # type: ignore[arg-type]
        import msgspec  # noqa: F401

        del sys.modules["typing_extensions"]


def _leave(code: int) -> None:
    """Exit without taking every module apart, which is a twentieth of a short run."""
    atexit._run_exitfuncs()
    with suppress(OSError):  # Python's own exit reports that the output could not be written.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)


if __name__ == "__main__":
    run()
