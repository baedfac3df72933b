"""The projects that this machine shares with a hub, and its token for each."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from methodpack.errors import Refusal, too_new
from methodpack.runtime import private
from methodpack.runtime.files import read_config
from methodpack.runtime.places import Places
from methodpack.runtime.shapes import fits

FORMAT = 1
SHARES = ("usage", "audit")


class Join(NamedTuple):
    project: str  # As this machine's facts have it.
    hub_project: str
    # Only these share, so no repository gets in by naming the project. Each has its name at the hub.
    repositories: Mapping[str, str]
    url: str = ""
    token: str = ""
    machine: str = ""
    person: str = ""
    share: Sequence[str] = ()  # Of `SHARES`.

    def local_name(self, shared: str) -> str:
        """Return a repository's name here. Copies of one without a remote all go by the first's."""
        return next((name for name, each in self.repositories.items() if each == shared), shared)


_SHAPE = {**dict.fromkeys(Join._fields, str), "repositories": {str: str}, "share": [str]}


def joins_file(places: Places) -> str:
    # Not with the config, which people commit, nor with the state, which a variable can put in a project.
    return f"{places.data}/hubs.json"


def read(places: Places) -> list[Join]:
    if (data := read_config(path := joins_file(places))) is None:
        return []
    try:
        saved = json.loads(data)
    except ValueError:
        saved = None
    if fits(saved, {"format": int}) and saved["format"] > FORMAT:
        raise too_new(path)
    if not fits(saved, {"joins": [_SHAPE]}):
        raise Refusal("the file is damaged", "Delete it, and join again with a new invitation.", path=path)
    return [Join._make(each[name] for name in Join._fields) for each in saved["joins"]]


def of_project(places: Places, project: str) -> Join | None:
    return next((each for each in read(places) if each.project == project), None)


@contextmanager
def edited(places: Places) -> Iterator[dict[str, Join]]:
    """Yield the joins by project, to change alone."""
    path = joins_file(places)
    with private.locked(f"{path}.lock"):
        yield (found := {each.project: each for each in read(places)})
        saved = {"format": FORMAT, "joins": [each._asdict() for each in found.values()]}
        private.replace(path, json.dumps(saved, indent=2).encode() + b"\n")
