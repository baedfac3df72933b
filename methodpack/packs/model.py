"""A pack as the engine sees it, whatever its source and layout."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from msgspec import Struct

from methodpack.runtime.gate import skill_body

Event = Literal["start", "prompt", "before-tool", "after-tool", "stop", "end", "limit", "status"]


class Content(NamedTuple):
    data: bytes
    executable: bool = False


class Setting(Struct, frozen=True, forbid_unknown_fields=True):
    """A pack's own switch, resolved through the same tiers as the activation mode."""

    default: str
    values: tuple[str, ...]


class Hook(Struct, frozen=True, forbid_unknown_fields=True):
    """Exactly one of `command` and `python` is set."""

    event: Event
    command: tuple[str, ...] = ()  # Run without a shell; "{pack}" stands for the pack's folder.
    python: str = ""  # "module:function", called inside the hook's own process.
    timeout: int = 10
    always: bool = False  # Also runs while the pack is dormant.


class Server(Struct, frozen=True, forbid_unknown_fields=True):
    """An MCP server on standard input and output."""

    name: str
    command: tuple[str, ...]


@dataclass(frozen=True)
class Skill:
    name: str  # The pack's name for it, as in `pack:name`.
    folder: str  # The name it is installed under: `name` with any prefix.
    description: str
    files: Mapping[str, Content]  # The installed copy, mends included, by path inside the folder.
    explicit_only: bool = False  # Its author hid it from the model.
    hooks: str = ""  # Those of its front matter, which Claude Code runs with the skill, as JSON.


@dataclass(frozen=True)
class Pack:
    name: str
    version: str
    description: str
    skills: tuple[Skill, ...]
    entry: Skill | None  # One of `skills`.
    templates: Mapping[str, str]  # The Jinja source of its own "full" and "slim" blocks, where it has them.
    settings: Mapping[str, Setting]
    hooks: tuple[Hook, ...]
    servers: tuple[Server, ...]
    support: Mapping[str, Content]  # The files that its hooks and servers need, by path inside the pack.
    sources: Mapping[str, Content]  # Every file it was loaded from; loading these alone gives the same pack.
    notes: tuple[str, ...]  # What was mended or left out, and why.

    @property
    def bootstrap(self) -> str:
        return skill_body(self.entry.files["SKILL.md"].data.decode()) if self.entry else ""
