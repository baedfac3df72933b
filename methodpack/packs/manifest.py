"""pack.toml, our own manifest."""

import re
from collections.abc import Iterator
from itertools import starmap
from typing import Annotated

from msgspec import Meta, Struct

from methodpack.errors import Refusal
from methodpack.formats import schema
from methodpack.packs.code_files import unsound
from methodpack.packs.declarations import requirement_faults, setting_faults
from methodpack.packs.model import Hook, Requirement, Server, Setting
from methodpack.packs.names import valid_prefix
from methodpack.packs.plugin_servers import server_fault
from methodpack.packs.reading import Reading
from methodpack.packs.tree import contained, join
from methodpack.runtime.activation import ENABLED, REQUIRED
from methodpack.runtime.files import parse_toml
from methodpack.runtime.matching import is_pattern

FORMAT = 1


class Templates(Struct, frozen=True, forbid_unknown_fields=True):
    full: str = ""
    slim: str = ""


class Keys(Struct, frozen=True, forbid_unknown_fields=True):
    format: Annotated[int, Meta(ge=1)] = FORMAT
    name: str = ""
    version: str = ""
    description: str = ""
    entry: str = ""
    prefix: str = ""
    skills: tuple[str, ...] | None = None
    commands: tuple[str, ...] | None = None
    subagents: tuple[str, ...] | None = None
    rules: tuple[str, ...] | None = None
    templates: Templates = Templates()
    settings: dict[str, Setting] = {}
    hooks: tuple[Hook, ...] = ()
    plugin_hooks: tuple[str, ...] | None = None
    servers: tuple[Server, ...] = ()
    support: tuple[str, ...] | None = None
    requires: tuple[Requirement, ...] = ()


class Manifest(Struct, frozen=True):
    """A pack without a pack.toml has one with every key at its default."""

    root: str
    keys: Keys
    text: str = ""

    @property
    def path(self) -> str:
        return join(self.root, "pack.toml")

    def fault(self, key: str, cause: str, hint: str) -> Refusal:
        return Refusal(cause, hint, path=self.path, line=schema.line_of(self.text, key))

    def locate(self, key: str, written: str) -> str:
        """Return a path that the manifest gives, as a path in the tree."""
        inner = contained("", written)
        if inner is None:
            raise self.fault(key, f"the path '{written}' leaves the pack", "Give a path inside the pack.")
        return join(self.root, inner)


def read_manifest(reading: Reading, root: str) -> Manifest:
    """Return the manifest. Keys at fault are reported and ignored, so that the rest can be checked."""
    path = join(root, "pack.toml")
    if reading.is_file(path):
        with reading.carrying_on():
            text = reading.text(path)
            manifest = Manifest(root, _keys(reading, text, path), text)
            for fault in (
                *starmap(manifest.fault, setting_faults(manifest.keys.settings)),
                *_hook_faults(manifest),
                *_server_faults(manifest),
                *starmap(manifest.fault, requirement_faults(manifest.keys.requires)),
            ):
                reading.refuse(fault)
            # The first release allowed these names, so a pack that has one is not refused.
            for name in sorted(manifest.keys.settings.keys() & {ENABLED, REQUIRED}):
                cause = f"methodpack also reads the setting '{name}' as its own switch"
                line = schema.line_of(text, f"settings.{name}")
                reading.report("flaw", path, cause, "Choose another name.", line)
            return manifest
    return Manifest(root, Keys())


def manifest_prefix(manifest: Manifest) -> str:
    try:
        return valid_prefix(manifest.keys.prefix)
    except Refusal as refusal:
        raise manifest.fault("prefix", refusal.cause, refusal.hint) from None


def _keys(reading: Reading, text: str, path: str) -> Keys:
    data = parse_toml(text, path)
    if isinstance(data.get("format"), int) and data["format"] > FORMAT:
        cause = f"format {data['format']} is newer than this methodpack reads"
        raise Refusal(cause, "Upgrade methodpack.", path=path, line=schema.line_of(text, "format"))
    sound = {}
    for key, value in data.items():
        faults = schema.problems({key: value}, Keys, text, path)
        for fault in faults:
            reading.refuse(fault)
        if not faults:
            sound[key] = value
    return schema.convert(sound, Keys, text, path)


def _hook_faults(manifest: Manifest) -> Iterator[Refusal]:
    for number, hook in enumerate(manifest.keys.hooks, 1):
        if bool(hook.command) == bool(hook.python):
            cause = f"hook {number} needs exactly one of 'command' and 'python'"
            yield manifest.fault("hooks", cause, 'For example: command = ["sh", "{pack}/hooks/start.sh"].')
        if hook.python and not re.fullmatch(r"\w+(\.\w+)*:\w+", hook.python):
            cause = f"hook {number} names no Python function"
            yield manifest.fault("hooks.python", cause, 'Write it as python = "module:function".')
        yield from _disguised(manifest, "hooks.command", f"hook {number}", hook.command)
        if hook.matcher and (fault := _matcher_fault(hook)):
            hint = 'Name tools as in matcher = "Edit|Write", on a before-tool or after-tool hook.'
            yield manifest.fault("hooks.matcher", f"the matcher of hook {number} {fault}", hint)
        if hook.timeout < 1:
            yield manifest.fault(
                "hooks.timeout", f"hook {number} has no time to run", "Give 1 second or more."
            )


def _matcher_fault(hook: Hook) -> str:
    try:
        re.compile(hook.matcher if is_pattern(hook.matcher) else "")
    except re.error as error:
        return f"is no regular expression ({error})"
    return "" if hook.event.endswith("-tool") else "has no tool to match"


def _server_faults(manifest: Manifest) -> Iterator[Refusal]:
    seen = set()
    for server in manifest.keys.servers:
        if not re.fullmatch("[A-Za-z0-9][A-Za-z0-9_-]*", server.name):
            cause = f"{server.name!r} is not a valid server name"
            yield manifest.fault("servers.name", cause, "Use letters, digits, - and _.")
        elif server.name in seen:
            yield manifest.fault("servers.name", f"two servers are named '{server.name}'", "Rename one.")
        if not (server.command or server.url):
            cause = f"the server {server.name!r} has an empty command"
            yield manifest.fault("servers.command", cause, "Give the program and its arguments, or a url.")
        elif fault := server_fault(server) or unsound([server.env, server.cwd, server.options]):
            yield manifest.fault("servers", f"the server {server.name!r} is unusable: {fault}", "Mend it.")
        yield from _disguised(manifest, "servers.command", f"the server {server.name!r}", server.command)
        seen.add(server.name)


def _disguised(manifest: Manifest, key: str, owner: str, command: tuple[str, ...]) -> Iterator[Refusal]:
    """Yield a fault if the terminal would not show a command as it is, since the user consents to that."""
    if not all(word.isprintable() for word in command):
        cause = f"the command of {owner} has control or invisible characters"
        yield manifest.fault(key, cause, "Remove them, or move the command into a script.")
