"""Failing open: whatever goes wrong in a hook is reported, and the host goes on."""

from __future__ import annotations

import _thread
import os
import sys

from methodpack.errors import Refusal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping
    from typing import Any

DEADLINE = 10  # Seconds, for reading the payload and for the gate.
warnings: list[str] = []  # All that this process has written.


def warn(text: str) -> None:
    """Write a line to standard error, whatever a hook has done to `sys.stderr`."""
    warnings.append(text)
    os.write(2, f"{text}\n".encode(errors="replace"))


def fail_open(
    work: Callable[[], Mapping[str, Any]], seconds: float = DEADLINE, name: str = "the hook"
) -> Mapping[str, Any]:
    """Return what `work` returns. If it fails or overruns, say so on standard error and return nothing.

    It runs in a thread, since Windows has no alarm signal.
    """
    results: list[Mapping[str, Any]] = []
    finished = _thread.allocate_lock()

    def guarded() -> None:
        try:
            results.append(work())
        except Refusal as error:
            warn(f"methodpack: {name} failed: {error}. {error.hint}")
        except BaseException as error:  # noqa: BLE001 - a hook must never stand between a user and their host.
            warn(f"methodpack: {name} failed: {type(error).__name__}: {error}. Run `methodpack doctor`.")
        finally:
            finished.release()

    finished.acquire()
    _thread.start_new_thread(guarded, ())
    if not finished.acquire(timeout=seconds):
        warn(f"methodpack: {name} took too long, and is ignored.")
    return results[0] if results else {}


def read_input() -> bytes:
    """Return what the host has written to standard input."""
    found = fail_open(lambda: {"input": b"" if sys.stdin.isatty() else sys.stdin.buffer.read()})
    return bytes(found.get("input", b""))
