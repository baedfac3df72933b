"""What was committed between two versions of a pack. The cache has no history, so this asks the remote."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from methodpack.sources.git import Git

MAX_COMMITS = 200


def subjects(url: str, old: str, new: str, folder: str, env: Mapping[str, str]) -> list[str]:
    """Return the subjects of the commits after `old` that touch the folder, the newest first."""
    git = Git(env)
    with TemporaryDirectory(prefix="methodpack-") as place:
        repository = Path(place)
        git.init(repository, len(new))
        git.run("remote", "add", "--", "origin", url, repository=repository)
        options = ("--quiet", "--no-tags", "--filter=blob:none", f"--depth={MAX_COMMITS}")
        git.run("fetch", *options, "origin", new, old, repository=repository)
        only = ["--", f":(literal){folder}"] if folder else []
        log = git.run("log", "--no-merges", "--format=%s", f"{old}..{new}", *only, repository=repository)
        return log.decode(errors="replace").splitlines()
