"""Settling what a git merge, rebase or cherry-pick has left in our files. Start at `settle.py`."""

from typing import Literal

from msgspec import Struct

Take = Literal["ours", "theirs"]


class Settlement(Struct):
    settled: list[str] = []  # Real paths that have no markers any more.
    left: dict[str, int] = {}  # The others, each with the line of its first.
    can_sync: bool = True
