"""A pack as the engine sees it, whatever its source and layout."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from typing import Any, Literal, NamedTuple

from msgspec import Struct

from methodpack.errors import Refusal
from methodpack.runtime import variables
from methodpack.runtime.gate import skill_body

LOADER = 3  # The newest version of the pack loader; loader_versions.py says how they differ.
SKILLS_ONLY = 2  # The newest version that takes only the skills of a plugin.
# Where a repository can list the plugins that it offers.
MARKETPLACES = (
    ".claude-plugin/marketplace.json",
    ".agents/plugins/marketplace.json",
    ".cursor-plugin/marketplace.json",
    ".github/plugin/marketplace.json",
)

Event = Literal["start", "prompt", "before-tool", "after-tool", "stop", "end", "limit", "status"]
Kind = Literal["skill", "command", "subagent", "rule"]
Transport = Literal["http", "sse", "ws"]


class SeveralPlugins(Refusal):
    """A marketplace was named, but none of its plugins. `offered` has each one's description."""

    def __init__(self, cause: str, path: str, offered: Mapping[str, str]) -> None:
        super().__init__(cause, f"Choose one, as in --plugin {next(iter(offered))}.", path=path)
        self.offered = offered


class Content(NamedTuple):
    data: bytes
    executable: bool = False


class Setting(Struct, frozen=True, forbid_unknown_fields=True):
    """A pack's own switch, resolved through the same tiers as the activation mode."""

    default: str
    values: tuple[str, ...] = ()


class Hook(Struct, frozen=True, forbid_unknown_fields=True):
    """Exactly one of `command` and `python` is set."""

    event: Event
    command: tuple[str, ...] = ()  # Run without a shell; "{pack}" stands for the pack's folder.
    python: str = ""  # "module:function", called inside the hook's own process.
    timeout: int = 10
    always: bool = False  # Also runs while the pack is dormant.
    matcher: str = ""  # The tools that it runs for, by Claude Code's names.


class Server(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A server that `command` starts on standard input and output, or one at a `url`."""

    name: str
    command: tuple[str, ...] = ()
    env: dict[str, str] = {}
    cwd: str = ""
    url: str = ""
    headers: dict[str, str] = {}
    transport: Transport = "http"  # Of one at a URL.
    options: dict[str, Any] = {}  # Further keys of its entry, which only a host that loads plugins gets.

    @property
    def word(self) -> str:
        """Its name in a form that is safe in any command and any host's config."""
        return re.sub("[^A-Za-z0-9_-]+", "-", self.name).lstrip("-_")

    @property
    def texts(self) -> list[str]:
        """All of it that can name a variable."""
        return [*self.command, *self.env.values(), self.cwd, self.url, *self.headers.values()]


class PluginHook(Struct, frozen=True):
    """A hook in Claude Code's form."""

    event: str
    matcher: str
    options: dict[str, Any]  # As they are written: `type`, `command`, `timeout` and any others.

    @property
    def words(self) -> list[str]:
        """Its command and any `args`. A hook of another type has none."""
        is_command = self.options["type"] == "command"
        return [self.options["command"], *self.options.get("args", ())] if is_command else []


class PluginCode(Struct, frozen=True, omit_defaults=True):
    """The code that a pack declares in a plugin's form, as opposed to in pack.toml."""

    hooks: tuple[PluginHook, ...] = ()
    servers: tuple[Server, ...] = ()
    language_servers: tuple[Server, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.hooks or self.servers or self.language_servers)

    def commands(self) -> list[str]:
        """Return the command line of each hook, and that of each local server with its settings."""
        local = (each for each in (*self.servers, *self.language_servers) if each.command)
        lines = (*(each.words for each in self.hooks), *(each.texts for each in local))
        return [" ".join(words).strip() for words in lines if words]


class Requirement(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Another pack that one needs. With no source and no marketplace, it is a plugin of the same source."""

    name: str
    version: str = ""  # A range.
    source: str = ""
    marketplace: str = ""
    plugin: str = ""  # Its name in a marketplace, where that is not `name`.


class SkillCode(Struct, frozen=True):
    """What a host would run, unasked, once a skill is in use."""

    runs: tuple[tuple[str, str], ...] = ()  # When it runs, in words for a user, and the command.
    allowed_tools: str = ""  # The tools that its front matter lets run without a prompt.
    scripts: tuple[tuple[str, str], ...] = ()  # What these could run: a skill's name and a path inside it.


def key_of(kind: Kind, name: str) -> str:
    """Return the name by which the config and the command line know a component, as in `commands/review`."""
    return name if kind == "skill" else f"{kind}s/{name}"


@dataclass(frozen=True, repr=False)
class Component:
    """A skill, which is a folder with a SKILL.md, or a command, subagent or rule, each of them one file."""

    name: str  # The pack's name for it, as in `pack:name`.
    folder: str  # The name that a skill is installed under: `name` with any prefix.
    description: str
    files: Mapping[str, Content]  # The installed copy, mends included, by path inside the folder.
    explicit_only: bool = False  # Its author hid it from the model.
    hooks: str = ""  # Those of its front matter, which Claude Code runs with the skill, as JSON.
    code: SkillCode | None = None
    internal: bool = False  # Its author keeps it for the pack's own developers.
    kind: Kind = "skill"
    path: str = ""  # The folder that holds its files inside the plugin.
    # The files whose links were changed for installing the skill by itself, as they were before.
    as_written: Mapping[str, Content] = field(default_factory=dict)
    fields: Mapping[str, Any] = field(default_factory=dict)  # The front matter of all but a skill.

    def is_named(self, pattern: str) -> bool:
        return any(fnmatchcase(name, pattern) for name in (self.key, self.name, self.folder))

    @property
    def key(self) -> str:
        return key_of(self.kind, self.name)

    @property
    def main(self) -> str:
        """The name of the file that holds its text."""
        return "SKILL.md" if self.kind == "skill" else next(iter(self.files))

    @property
    def text(self) -> str:
        return self.files[self.main].data.decode()

    def with_text(self, text: str) -> "Component":
        main = self.files[self.main]._replace(data=text.encode())
        return replace(self, files={**self.files, self.main: main})

    def in_plugin(self) -> "Component":
        """Return it as it stands inside its plugin, where the author's own links hold."""
        return replace(self, files={**self.files, **self.as_written}, as_written={})


Skill = Component


@dataclass(frozen=True, repr=False)
class Pack:
    """All that is installed from one source."""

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
    loader: int = 1  # The version of the loader whose rules it was read under.
    requires: tuple[Requirement, ...] = ()
    components: tuple[Component, ...] = ()  # Its commands, subagents and rules.
    # Its manifest for a host that loads plugins. Without one, its skills are installed one by one there too.
    plugin: Mapping[str, Any] = field(default_factory=dict)
    root: Mapping[str, Content] = field(default_factory=dict)  # The plugin's files that are of no component.
    known_as: tuple[str, ...] = ()  # The names by which its text may spell out where it is installed.
    uses_root: bool = False  # Some text of its points into the plugin's folder.
    plugin_code: PluginCode = field(default_factory=PluginCode)

    @property
    def all_components(self) -> tuple[Component, ...]:
        return (*self.skills, *self.components)

    @property
    def all_servers(self) -> tuple[Server, ...]:
        """Its MCP servers."""
        return (*self.servers, *self.plugin_code.servers)

    def variables_of(self, server: Server) -> list[variables.Variable]:
        """Return the variables that a server names. Older loaders take `${NAME}` in a command as text."""
        is_plain = self.loader <= SKILLS_ONLY and server == Server(server.name, server.command)
        return [] if is_plain else variables.named_in(server.texts)

    def commands_run(self) -> list[str]:
        """Return the command line of each of its hooks and servers."""
        own = (*(each.command for each in self.hooks), *(each.command for each in self.servers))
        return [*map(" ".join, own), *self.plugin_code.commands()]

    def plugin_files(self) -> dict[str, Content]:
        """Return the whole plugin as its author laid it out."""
        files = dict(self.root)
        for each in self.all_components:
            files |= {f"{each.path}/{name}": content for name, content in each.in_plugin().files.items()}
        return files

    @property
    def bootstrap(self) -> str:
        return skill_body(self.entry.text) if self.entry else ""
