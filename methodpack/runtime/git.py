"""Starting the user's git."""

import subprocess
from collections.abc import Mapping, Sequence

# Set when methodpack runs from a git hook; they would aim our commands at another repository or index.
_REPOSITORY_VARIABLES = frozenset(
    {"GIT_DIR", "GIT_COMMON_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_NAMESPACE", "GIT_SHALLOW_FILE"}
    | {"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"}
)


def run_git(
    arguments: Sequence[str],
    cwd: str,
    env: Mapping[str, str],
    *,
    feed: bytes = b"",
    timeout: float | None = None,
    aimed: Mapping[str, str] = {},
) -> subprocess.CompletedProcess[bytes] | None:
    """Run git, or return None if there is none. `aimed` has any repository variables that are meant."""
    env = {name: value for name, value in env.items() if name not in _REPOSITORY_VARIABLES} | {**aimed}
    try:
        return subprocess.run(
            ["git", *arguments], cwd=cwd, env=env, input=feed, capture_output=True, timeout=timeout
        )
    except (FileNotFoundError, PermissionError):
        return None
