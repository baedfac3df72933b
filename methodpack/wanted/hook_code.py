"""A pack's hooks and servers as one piece of code: what the user is shown, and what the launcher reads."""

import json
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from methodpack.packs.model import SKILLS_ONLY, Content, Hook, Pack, PluginHook, Server
from methodpack.packs.paths import Pointer, map_of
from methodpack.packs.tree import content_hash
from methodpack.runtime import variables
from methodpack.runtime.event_names import NAMES
from methodpack.runtime.pack_code import MANIFEST
from methodpack.runtime.places import Places, inside
from methodpack.storage import digest
from methodpack.storage.allowed_code import Code, code_with, folder
from methodpack.wanted.plugin_scripts import named_by, runnable
from methodpack.wanted.whole_plugin import whole

OCCASIONS = {
    "start": "when a conversation starts",
    "prompt": "at each prompt",
    "before-tool": "before each tool call",
    "after-tool": "after each tool call",
    "stop": "when a turn ends",
    "end": "when a conversation ends",
    "limit": "when the usage limit is reached",
    "status": "when the status line is drawn",
}
ONLY_BRAKE = ".only-brake"  # Lets the launcher skip these hooks while nothing is set.
_BRAKE = [f"methodpack.brake.hooks:{name}" for name in ("before_tool", "prompt", "stop")]
_THEIR_OCCASIONS = {theirs: OCCASIONS[ours] for ours, theirs in NAMES.items()}


def hook_code(pack: Pack, in_skills: Mapping[str, str]) -> Code:
    """Return the code. A key is in its manifest only where it is used, so that older digests hold."""
    runs = [
        *dict.fromkeys(_runs(pack)),
        *((f"with the skill {name}", each) for name, each in in_skills.items()),
    ]
    manifest: dict[str, object] = {
        "hooks": list(map(_stored, pack.hooks)),
        "servers": [_stored_server(each) for each in pack.all_servers],
        "skills": in_skills,
    }
    if pack.plugin_code or any(_needs_filling(pack, each) for each in pack.servers):
        manifest |= {"variables": True, "defaults": option_defaults(pack)}
    if not pack.plugin_code:
        return code_with(pack.name, "", runs, manifest, pack.support)
    files = {**pack.plugin_files(), **pack.support}
    named = named_by(pack.commands_run(), files)
    covered = sorted({*named, *runnable(files)})
    manifest |= {
        "plugin_hooks": [
            {"key": key_of_hook(each), **msgspec.to_builtins(each)} for each in pack.plugin_code.hooks
        ],
        "language_servers": list(map(_stored_server, pack.plugin_code.language_servers)),
        "files": covered,
    }
    code = code_with(pack.name, "", runs, manifest, {path: files[path] for path in covered})
    files = {**whole(pack), **pack.support}
    return code._replace(named=named, root=content_hash(files)[-12:], whole=files)


def key_of_hook(hook: PluginHook) -> str:
    """Return a name for what the hook runs. Hooks that run the same share it, so a host runs them once."""
    return digest(json.dumps([hook.words, hook.options.get("shell")]).encode())[:12] if hook.words else ""


def option_defaults(pack: Pack) -> dict[str, str]:
    """Return the defaults of the plugin's `userConfig`, by the variables that stand for them."""
    options = pack.plugin.get("userConfig")
    return {
        variables.option_name(key): value if isinstance(value, str) else json.dumps(value)
        for key, each in (options.items() if isinstance(options, dict) else ())
        if isinstance(each, dict) and (value := each.get("default")) is not None
    }


def placed(places: Places, pack: Pack, code: Code) -> dict[str, Content]:
    """Return the files of allowed code by their paths, with a script's hard-coded paths leading there."""
    place, plugin = folder(places, code.name), map_of(pack)
    if not code.root:
        is_brake = pack.hooks and all(each.python in _BRAKE for each in pack.hooks) and not code.skill
        marks = {ONLY_BRAKE: Content(b"")} if is_brake else {}
        return {f"{place}/{path}": content for path, content in {**code.files, **marks}.items()}
    root = f"{place}/{code.root}"

    def spelt(pointer: Pointer) -> str:
        if pointer.is_variable or not (pointer.home and inside(root, places.home)):
            return pointer.written
        below = f"/{plugin.skills[pointer.skill]}" if pointer.skill else ""
        return pointer.home + root.removeprefix(places.home) + below

    files = {f"{place}/{MANIFEST}": code.files[MANIFEST]}
    for path, (data, mode) in code.whole.items():
        is_script = path in code.files and not path.lower().endswith(".md")
        files[f"{root}/{path}"] = Content(plugin.redirect(data, "", spelt) if is_script else data, mode)
    return files


def _stored(hook: Hook) -> dict[str, Any]:
    return {key: value for key, value in msgspec.structs.asdict(hook).items() if value or key != "matcher"}


def _stored_server(server: Server) -> dict[str, Any]:
    stored = {"name": "", "command": server.command, **msgspec.to_builtins(server)}
    return stored | {"name": server.word}  # In the first place, since the digest covers the keys' order.


def _needs_filling(pack: Pack, server: Server) -> bool:
    return bool(server.env or server.cwd) or (pack.loader > SKILLS_ONLY and "${" in "".join(server.command))


def _runs(pack: Pack) -> Iterator[tuple[str, str]]:
    for hook in pack.hooks:
        yield _narrowed(OCCASIONS[hook.event], hook.matcher), hook.python or shlex.join(hook.command)
    for each in pack.plugin_code.hooks:
        when = _THEIR_OCCASIONS.get(each.event, f"at {each.event}")
        what = shlex.join(each.words) if "args" in each.options else "".join(each.words)
        yield _narrowed(when, each.options.get("if") or each.matcher), what or json.dumps(each.options)
    for server in pack.all_servers:
        yield f"as the MCP server {server.name}", _in_words(server)
    for server in pack.plugin_code.language_servers:
        yield f"as the language server {server.name}", _in_words(server)


def _narrowed(when: str, matcher: str) -> str:
    return when if matcher in ("", "*", ".*") else f"{when} ({matcher})"


def _in_words(server: Server) -> str:
    if server.url:
        return ", with ".join([f"connects to {server.url}", *map(": ".join, server.headers.items())])
    settings = "".join(f"{name}={shlex.quote(value)} " for name, value in server.env.items())
    return settings + shlex.join(server.command) + f", in {server.cwd}" * bool(server.cwd)
