"""Telling the commits that were made in a worktree from those that were pulled.

The reflog knows, and the author does not: one person has many worktrees.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

ARGUMENTS = ("log", "-g", "-n300", "--format=%H%x00%ct%x00%at%x00%gs%x00%s", "HEAD", "--")
WRITTEN = ("commit:", "commit (initial):", "commit (amend):", "revert:")
TAKEN_IN = ("commit (merge):", "commit (cherry-pick):", "cherry-pick:")  # Others' work, in a new commit.
_SWITCH = re.compile(r"checkout: moving from (?:[0-9a-f]{40,}|(\S+)) to ")


class OwnCommit(NamedTuple):
    id: str
    time: int
    authored: int  # Unlike the two above, this and the subject outlast a rebase.
    subject: str
    branch: str = ""


def own_commits(log: str, ways: tuple[str, ...], branch: str = "") -> Iterator[OwnCommit]:
    """Yield those made in one of these ways, the latest first. `branch` is the one checked out now."""
    for name, time, authored, how, subject in (line.split("\0") for line in log.split("\n") if line):
        if switch := _SWITCH.match(how):
            branch = switch[1] or ""
        elif how.startswith(ways):
            yield OwnCommit(name, int(time), int(authored), subject, branch)
