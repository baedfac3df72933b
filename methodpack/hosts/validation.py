"""The mistakes in a user's profile that its shape alone does not show."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from methodpack import bundled
from methodpack.errors import Refusal, unknown
from methodpack.formats.address import strings_in
from methodpack.hosts.profile import Profile, Wiring

ALWAYS = (
    "pack",
    "version",
    "host",
    "scope",
    "home",
    "entry",
    "bootstrap",
    "events",
    "options",
    "data",
    "cli",
    "only_tools",
)
PLACEHOLDERS = {
    "pack": ALWAYS,
    "skill": (*ALWAYS, "skill", "description", "folder", "body"),
    "command": (*ALWAYS, "name", "path", "description", "hint", "hidden", "body"),
    "subagent": (*ALWAYS, "name", "description", "body", "tools", "filter", "permissions", "limits"),
    "rule": (*ALWAYS, "name", "description", "paths", "globs", "body"),
    "hook": (*ALWAYS, "event", "matcher", "tag", "command", "powershell", "shell", "timeout", "timeout_ms"),
    "server": (*ALWAYS, "server", "program", "arguments", "argv", "env", "variables"),
    "remote-server": (*ALWAYS, "server", "transport", "url", "headers", "bearer", "header_variables"),
}
PITFALL_PLACEHOLDERS = ("home", "pack", "project", "skill", "folder")
# `${name}` and `{{name}}` belong to a shell or to the host.
_PLACEHOLDER = re.compile(r"(?<![${])\{(\w+)\}")
# The name becomes a word of a shell command and part of file names.
_NAME = re.compile(r"[a-z0-9][a-z0-9-]*")

Faults = Iterator[tuple[str, Refusal]]  # Each with a piece of the line that it is on.


def validated(profile: Profile, text: str, path: Path) -> Profile:
    """The profile, with the templates that lie beside its file named by their full paths."""
    for piece, fault in _faults(profile, path.parent):
        line = text.count("\n", 0, text.find(piece)) + 1 if piece and piece in text else None
        raise Refusal(fault.cause, fault.hint, path=path, line=line)

    def located(wiring: Wiring) -> Wiring:
        beside = {name: path.parent / name for name in wiring.templates}
        names = (file.as_posix() if file.is_file() else name for name, file in beside.items())
        return replace(wiring, template=tuple(names))

    return replace(profile, wiring=tuple(map(located, profile.wiring)))


def _faults(profile: Profile, folder: Path) -> Faults:
    hooks, layouts = profile.hooks, (profile.user, profile.project)
    for name in (profile.name, profile.host):
        if not _NAME.fullmatch(name):
            yield name, Refusal(f"'{name}' cannot name a profile or host", "Use a to z, digits and -.")
    if not any(layout.skills for layout in layouts):
        yield (
            "",
            Refusal("the profile names no skill root", "Add `skills = [...]` under [user] or [project]."),
        )
    if profile.bootstrap == "gate" and not ("start" in hooks.events and hooks.events["start"].injects):
        hint = 'Add `start = { name = "...", injects = true }` under [hooks.events].'
        yield '"gate"', Refusal("a gate needs a start event that injects", hint)
    if any(event.injects for event in hooks.events.values()) and "{text}" not in str(hooks.context):
        hint = 'Add the reply that the host reads under [hooks], such as `context = { context = "{text}" }`.'
        yield "injects", Refusal("an event injects, but no `context` reply holds {text}", hint)
    if "status" in hooks.events and not hooks.status_line:
        yield "status", Refusal("the status event needs a file", "Add `status_line` under [hooks].")
    yield from _placeholders([hooks.context, hooks.notice, hooks.deny], ("text", "event"))
    yield from _placeholders(
        [each.shape for each in profile.plugin_hooks.replies.values()], ("text", "event")
    )
    further = (each for each in profile.plugin_hooks.events if each not in profile.hooks.events)
    for name in (each for each in further if not re.fullmatch("[A-Z][A-Za-z]*", each)):
        yield name, Refusal(f"'{name}' is no event of Claude Code's", "Write it as in PreCompact.")
    for pattern in profile.servers.live:
        try:
            re.compile(pattern)
        except re.error as error:
            yield "live", Refusal(f"'{pattern}' is no regular expression: {error}", "Mend it.")
    for layout in layouts:
        yield from _placeholders([layout.skills, layout.other_skills], ("home", "pack"))
        yield from _placeholders(layout.namesakes, ("home", "skill"))
        yield from _placeholders(
            [(each.path, each.unless, each.unless_filled) for each in layout.instructions], ("home",)
        )
    for pitfall in profile.pitfalls:
        yield from _placeholders([pitfall.paths, pitfall.keys, pitfall.holds], PITFALL_PLACEHOLDERS)
    for wiring in profile.wiring:
        yield from _wiring_faults(wiring, folder, PLACEHOLDERS[wiring.each])
    for switch in profile.switches:
        yield from _wiring_faults(switch, folder, ("home", "pack", "name"))


def _wiring_faults(wiring: Wiring, folder: Path, known: Collection[str]) -> Faults:
    where = next(strings_in(wiring.path), "")
    if bool(wiring.templates) == (wiring.value is not None):
        yield where, Refusal("a wiring needs either `template` or `value`", "Give exactly one of them.")
    if wiring.format not in ("file", "markdown", "block") and not (wiring.keys or wiring.tag):
        yield where, Refusal(f"an entry in {wiring.format} needs `keys` or `tag`", "Say where it goes.")
    if wiring.format in ("block", "toml-block") and not isinstance(wiring.value, str | None):
        yield where, Refusal("the value of a block must be text in quotes", "Mend that value.")
    if wiring.format == "file" and not isinstance(wiring.value, str | dict | None):
        yield where, Refusal("the value of a file must be text or a table", "Mend that value.")
    if wiring.format == "markdown" and not (isinstance(wiring.value, dict) and "body" in wiring.value):
        yield where, Refusal("the value of a Markdown file must be a table with a `body`", "Mend that value.")
    for name in wiring.templates:
        if not any((base / name).is_file() for base in (folder, bundled.TEMPLATES)):
            yield name, Refusal(f"there is no template '{name}'", f"Put it in {folder}, or mend the name.")
    shapes = [wiring.path, wiring.value, wiring.keys, wiring.tag, wiring.group]
    yield from _placeholders(shapes, known)


def _placeholders(shape: Any, known: Collection[str]) -> Faults:
    for text in strings_in(shape, with_keys=True):
        for name in _PLACEHOLDER.findall(text):
            if name not in known:
                yield f"{{{name}}}", unknown("placeholder", name, list(known))
