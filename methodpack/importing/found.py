"""What another tool has installed, in terms that are the same for every tool."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from methodpack.errors import Refusal, naming
from methodpack.formats import jsonc, schema
from methodpack.formats.address import Address
from methodpack.storage import Disk, Draft

T = TypeVar("T")
Tool = Literal["claude-code", "npx-skills", "apm", "by-hand"]


@dataclass(frozen=True, eq=False)
class Found:
    """One marketplace, plugin or skill. An entry with a `problem` is only there to be named."""

    kind: Literal["marketplace", "plugin", "skill", "file"]
    name: str
    tool: Tool
    source: str = ""  # Empty for a skill that has no source but its own folder.
    subs: tuple[str, ...] = ("",)  # The folders of the source in which to look for its pack, in turn.
    plugin: str = ""
    commit: str = ""  # With `version` and `folder_hash`, what the tool knows of the version it installed.
    version: str = ""
    folder_hash: str = ""
    folder: str = ""  # A skill's folder in its repository, whose history can have that hash.
    copies: tuple[str, ...] = ()  # The skill folders and links that hosts load it from.
    files: tuple[str, ...] = ()  # Its commands and subagents, where they were installed one by one.
    cache: str = ""  # The host's copy of a whole plugin, which stays where it is.
    hosts: tuple[str, ...] = ()  # Those that load it other than from `copies`.
    # Real paths of files that the tool's records show to be unedited. The second counts without a commit.
    untouched: frozenset[str] = frozenset()
    not_written_since: frozenset[str] = frozenset()
    ties: frozenset[str] = frozenset()  # Things with a tie in common move together or not at all.
    # What takes it out of the tool's own records, by the path of each.
    records: Mapping[str, Callable[[Draft, str], None]] = field(default_factory=dict)
    problem: Refusal | None = None


class NeedsFlags(Refusal):
    """What the user can agree to with further flags. The hint has `{command}` for the whole command."""

    def __init__(self, cause: str, hint: str, *flags: str) -> None:
        super().__init__(cause, hint)
        self.flags = flags


def read_record(disk: Disk, path: str, shape: type[T], parse: Callable[[str], object] = jsonc.parse) -> T:
    """Return one of a tool's files, which counts as empty if it is missing."""
    with naming(path):
        text = disk.text(path) or ""
        document = (parse(text) if text.strip() else None) or {}
        if not isinstance(document, dict):
            raise Refusal("the top level must be a table of keys", "Mend or remove the file.")
        return schema.convert(json.loads(json.dumps(document, default=str)), shape, text, path)


def key_removal(table: str, key: str) -> Callable[[Draft, str], None]:
    """Return what removes a key from a table of a JSON file. The table stays, even if it ends up empty."""

    def remove(draft: Draft, path: str) -> None:
        with naming(path):
            text = jsonc.drop(draft.text(path) or "", Address((table, key)), {table: {}})
        draft.write(path, text.encode())

    return remove
