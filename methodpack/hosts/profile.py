"""The shape of a profile: all that methodpack knows about a host. docs/profiles.md explains the keys."""

from typing import Any, Literal

from msgspec import Struct, field

from methodpack.hosts.probe import Probe

ScopeName = Literal["user", "project", "local"]
Format = Literal["file", "markdown", "block", "json", "jsonc", "toml", "yaml", "toml-block"]
Fact = Literal[
    "auto",
    "explicit",
    "strict",
    "skills",
    "entry",
    "hooked",
    "halts",
    "shared",
    "free-name",
    "moved",
    "plugin",
    "of-plugin",
    "no-shell",
]
EventName = Literal["start", "prompt", "before-tool", "after-tool", "stop", "end", "limit", "status"]
FieldName = Literal["session", "transcript", "tool", "input"]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Home(Section, frozen=True):
    default: str = "~"
    variable: str = ""
    suffix: str = ""  # For a variable that names the folder above.
    override: str = ""  # A second variable, which names the folder itself and wins.
    skills_suffice: bool = False  # The host is detected even if the folder holds nothing but skills.


class Instructions(Section, frozen=True):
    """An instruction file that the host reads."""

    path: str
    unless: tuple[str, ...] = ()  # Not read when one of these exists,
    unless_filled: tuple[str, ...] = ()  # or when one of these has text.
    write: tuple[ScopeName, ...] = ("user", "project")  # The scopes that may put a block here.
    create: bool = True
    preamble: str = ""  # What a new file must open with.
    limit: int = 0  # The host cuts the file after this many bytes or characters.
    unit: Literal["byte", "character"] = "byte"


class HostSetting(Section, frozen=True):
    """A value in the host's own config. Of several files, the last that sets it decides."""

    paths: tuple[str, ...]
    format: Literal["jsonc", "toml", "yaml"] = "jsonc"
    keys: tuple[str, ...] = ()


Setting = HostSetting  # The released name.


class Pitfall(HostSetting, frozen=True, kw_only=True):
    """A setting with which the host drops something of ours and says nothing."""

    breaks: Literal["hooks", "skills", "project-block"]
    effect: str
    fix: str
    holds: Any = None  # The setting is this, is a table with these keys, or is a list with such an item.
    only_keys: tuple[str, ...] = ()  # Or: it is a table, or a list of tables, with some other key.
    severity: Literal["warning", "error"] = "error"


class Layout(Section, frozen=True):
    skills: tuple[str, ...] = ()  # The roots that we may use, the host's private one first.
    other_skills: tuple[str, ...] = ()  # Further roots that it reads.
    unread_with: dict[str, tuple[str, ...]] = {}  # Roots that it skips while a variable is set.
    caveat: str = ""  # Why skills in these roots may not load.
    instructions: tuple[Instructions, ...] = ()
    # Replaces `limit`, which covers the files down to the cwd together.
    shared_limit: HostSetting | None = None
    fallback_names: HostSetting | None = None  # Lists more files, each read if none before it exists.
    hooks: bool = True  # It loads hooks from this scope.
    namesakes: tuple[str, ...] = ()  # Other files that take a skill's name, with `{skill}` to fill in.
    root_only: bool = False  # Started in a subfolder, it skips the project's hooks,
    personal_hooks: str = ""  # but for those in this file.


class Strict(Section, frozen=True):
    """How the host hides a skill from the model. Switches outside the skill's folder are wiring."""

    how: str
    front_matter: dict[str, bool] = {}
    file: str = ""  # A YAML file inside the skill, in which `keys` is set to false.
    keys: tuple[str, ...] = ()


class Commands(Section, frozen=True):
    """How the host spells what Claude Code's commands can hold."""

    arguments: str = ""  # All of the arguments. Empty where nothing is filled in.
    first: int | None = None  # The number of the first argument, as in `$1`, where it has such.
    colon_in_skills: bool = False  # A command that becomes a skill can keep its name, `pack:name`.


class Tools(Section, frozen=True):
    """The host's tools, under the names that Claude Code has for them."""

    names: dict[str, tuple[str, ...]] = {}
    grants: dict[str, tuple[str, ...]] = {}  # What a subagent's file says for a tool, where that differs.
    mcp: str = ""  # What it says for the `{tool}` of a `{server}`.
    none: tuple[str, ...] = ()  # What it says for no tools at all, where an empty list would give every one.
    caveat: str = ""  # What the user should know where a subagent's author has limited its tools.


class HookEvent(Section, frozen=True):
    name: str
    matcher: str | None = None
    injects: bool = False  # A `context` reply reaches the model.
    timeout: int = 0  # In seconds, where the host allows less than we ask for.


class Hooks(Section, frozen=True):
    events: dict[EventName, HookEvent] = {}
    fields: dict[FieldName, str] = {}  # The payload's names, where they differ from Claude Code's.
    # Other hosts that run these hooks as well, each known by a variable and a key of its payload.
    borrowers: dict[str, str] = {}
    approval: HostSetting | None = None  # The table in which it records the hooks that the user has approved.
    status_line: str = ""  # The user-level JSON file in which the `status` event's name is a key.
    # The host's own shape of each reply, with `{text}` and `{event}` to fill in.
    context: dict[str, Any] = {}  # For the model.
    notice: dict[str, Any] = {}  # For the user.
    deny: dict[str, Any] = {}  # Stops a tool call. Without one, exit code 2 does.


class ReplyShape(Section, frozen=True):
    events: tuple[str, ...]  # Those at which the host heeds it.
    shape: dict[str, Any] = {}  # With `{text}` and `{event}` to fill in. Without one, exit code 2 says it.


class LastAnswer(Section, frozen=True):
    """Where the model's answers are in the host's transcript."""

    type: str  # Of their records.
    text: str  # The path to the text in one, as `a.b`.
    complete: tuple[str, ...] = ()  # Words of the last line, once the transcript has caught up.


class HookDialect(Section, frozen=True):
    """How the host's hooks differ from Claude Code's. It is apart from `Hooks`, which older cards hold."""

    events: dict[str, HookEvent] = {}  # Further events, by Claude Code's names.
    fields: dict[str, str] = {}  # Where its payload has what Claude Code's has under a key, as `a.b`.
    prompt_after: str = ""  # The end of what it puts in front of the user's prompt.
    last_answer: LastAnswer | None = None  # For a host whose stop event lacks it.
    tools: dict[str, str] = {}  # Claude Code's names for further tools. A key may be `TOOL:COMMAND`.
    inputs: dict[str, dict[str, str]] = {}  # For each of Claude Code's tools, its names for the input's keys.
    patches: dict[str, str] = {}  # The tools that take a patch, each with the key that holds it.
    mcp: str = "mcp__{server}__{tool}"  # What it calls a server's tool.
    replies: dict[Literal["ask", "block", "halt", "halt-shell"], ReplyShape] = {}
    caveats: dict[str, str] = {}  # What the user should know about a hook of one of Claude Code's events.


class Servers(Section, frozen=True):
    """How the host's entry for a server names a variable of the environment."""

    variable: str = ""  # With `{name}` to fill in. Empty where it expands none.
    with_default: str = ""  # With `{name}` and `{default}`.
    in_url: bool = True  # They are expanded in a URL too.
    unset_is_empty: bool = False
    expression: dict[str, Any] = {}  # Holds the JavaScript `{code}` of a value that has variables.
    secret_keys: tuple[Literal["bearer", "header"], ...] = ()  # It has keys that name such a variable.
    live: tuple[str, ...] = ()  # Regular expressions for what it would act on in a URL or a header.
    transports: dict[str, str] = {}  # Those that it speaks, each with its word for it.
    withheld: tuple[str, ...] = ()  # Variables that the launcher needs, and gets only if they are listed.
    env: dict[str, str] = {}  # What every local server's `{env}` holds.


class Wiring(Section, frozen=True):
    """A file, or an entry in one, that connects a pack to the host."""

    path: dict[ScopeName, str | tuple[str, ...]]  # Of several, the first that exists, else the last.
    format: Format = "file"
    each: Literal["pack", "skill", "command", "subagent", "rule", "hook", "server", "remote-server"] = "pack"
    when: tuple[Fact, ...] = ()
    unless: tuple[Fact, ...] = ()
    template: str | tuple[str, ...] = ""  # Several are joined.
    value: Any = None
    keys: tuple[str, ...] = ()
    tag: str = ""
    group: dict[str, Any] | None = None
    preamble: str = ""  # What a shared file holds before our entry, if we make it.
    defuse: dict[str, str] = {}  # What the host would act on in a pack's text, and what to write for it.
    shorthand: str = ""  # The key that a plain word stands for, where the host takes one for a table.
    named_by: str = ""  # The key inside a tagged entry whose value no other entry may have.
    yields_to: str = ""  # A host whose own copy this one reads, so that none is written when both are chosen.
    caveat: str = ""  # What the user should know about a part that is installed this way.
    former: Any = None  # An earlier release's `value`, which stays where a file has it.

    @property
    def templates(self) -> tuple[str, ...]:
        return (self.template,) if self.template and isinstance(self.template, str) else tuple(self.template)

    def patterns(self, scope: str) -> tuple[str, ...]:
        """Return the paths at a scope. The local one follows the project's unless it has its own."""
        paths = {str(name): path for name, path in self.path.items()}
        found = paths.get(scope, paths.get("project", ()) if scope == "local" else ())
        return (found,) if isinstance(found, str) else found


class Switch(Wiring, frozen=True):
    """The host's own way of turning a pack, or one of its parts, off. `value` does that."""

    on: Any = None  # What turns it on again, over a switch of a wider scope.
    # If its keys are patterns of which the last match wins: the files that the host merges, weakest first.
    ranked_in: tuple[str, ...] = ()
    # If it counts only in a trusted project: the settings that say so. The first that is set decides.
    trust: tuple[HostSetting, ...] = ()
    trusted: tuple[Any, ...] = (True,)  # Their values that mean yes.


class Listed(Section, frozen=True):
    """What the host sends for each entry of a list, with `{name}`, `{description}` and `{file}`."""

    skill: str = "- {name}: {description}"
    subagent: str = "- {name}: {description}"


class Profile(Section, frozen=True):
    name: str
    host: str
    title: str
    format: Literal[1] = 1
    summary: str = ""
    aliases: tuple[str, ...] = ()
    default: bool = True  # The profile that the host's name stands for.
    mode: Literal["", "auto", "explicit"] = ""  # Set where the profile and the mode are tied.
    tested: str = ""  # The version that it was run on; empty when it is from documentation.
    program: str = ""
    restart: str = "start a new conversation"
    bootstrap: Literal["gate", "block", "wiring", "none"] = "none"
    imports: bool = False  # An `@file` line in an instruction file is followed.
    reads_ancestors: bool = False  # Instruction files above the project are read too.
    nested_skills: bool = False
    lists_descriptions: bool = True  # Else the model sees only the names of skills.
    duplicates_break: bool = False  # Two copies of a skill stop it from working.
    bom_breaks: bool = False  # It rejects a JSON file that starts with a byte order mark.
    options: dict[str, Any] = {}  # For its templates.
    home: Home = field(default_factory=Home)
    user: Layout = field(default_factory=Layout)
    project: Layout = field(default_factory=Layout)
    strict: Strict | None = None
    hooks: Hooks = field(default_factory=Hooks)
    wiring: tuple[Wiring, ...] = ()
    pitfalls: tuple[Pitfall, ...] = ()
    probe: Probe | None = None  # How `doctor --live` starts it.
    loads_plugins: bool = False  # It loads a Claude Code plugin that lies whole in its skill root.
    commands: Commands = field(default_factory=Commands)
    tools: Tools = field(default_factory=Tools)
    plugin_hooks: HookDialect = field(default_factory=HookDialect)
    servers: Servers = field(default_factory=Servers)
    switches: tuple[Switch, ...] = ()
    listed: Listed = field(default_factory=Listed)
    # How it runs a hook on Windows: with sh; with PowerShell; with PowerShell, from the entry's `own-key`
    # for that; or with PowerShell if the entry's `shell-key` says so.
    windows: Literal["sh", "powershell", "own-key", "shell-key"] = "sh"
    project_variable: str = ""  # Names the project's folder, for a host that starts hooks elsewhere.
    source: str = ""  # The documentation, code or package of the host's that the paths were taken from.
    # For a host without a gate: the hook that sends the difference when its files disagree with the mode.
    difference: Literal["", "start", "prompt"] = ""
    keeps_prompt_text: bool = True  # What a prompt hook adds is still there in a resumed conversation.
