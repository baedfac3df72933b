"""All the code that a pack has in a plugin's form."""

from collections.abc import Mapping

from msgspec.structs import replace

from methodpack.packs.definition import Definition
from methodpack.packs.manifest import Manifest
from methodpack.packs.model import Pack, PluginCode, PluginHook, Server
from methodpack.packs.paths import ROOT, Pointer, map_of
from methodpack.packs.plugin_hooks import read_hooks
from methodpack.packs.plugin_servers import read_servers
from methodpack.packs.reading import Reading
from methodpack.packs.tree import join


def read_plugin_code(
    reading: Reading, manifest: Manifest, definition: Definition, is_one_skill: bool
) -> PluginCode:
    if not reading.takes_all:
        return PluginCode()

    def usual(name: str) -> list[str]:
        path = join(manifest.root, name)
        return [path] if not definition.is_apm and reading.is_file(path) else []

    named = manifest.keys.plugin_hooks
    files = usual("hooks/hooks.json") if named is None else []
    for written in named or ():
        with reading.carrying_on():
            files.append(manifest.locate("plugin_hooks", written))
    hooks = read_hooks(reading, definition, files)
    if is_one_skill and not hooks:  # The .mcp.json beside a lone SKILL.md is the repository's own set-up.
        return PluginCode()
    own = {each.word for each in manifest.keys.servers}  # pack.toml decides where both have a server.
    servers = read_servers(reading, definition, "mcpServers", usual(".mcp.json"))
    return PluginCode(
        hooks,
        tuple(each for each in servers if each.word not in own),
        read_servers(reading, definition, "lspServers", usual(".lsp.json")),
    )


def pointed_at_root(pack: Pack) -> PluginCode:
    """Return the pack's code, with the root's variable where a command spells out a place of installation."""
    plugin, code = map_of(pack), pack.plugin_code

    def folder(pointer: Pointer) -> str:
        if pointer.is_variable:
            return pointer.written
        return f"{ROOT}/{plugin.skills[pointer.skill]}" if pointer.skill else ROOT

    def moved(text: str) -> str:
        return plugin.redirect(text.encode(), "", folder).decode()

    def hook(each: PluginHook) -> PluginHook:
        words: Mapping[str, object] = {"command": moved(each.words[0])} if each.words else {}
        arguments = {"args": list(map(moved, each.words[1:]))} if each.words[1:] else {}
        return replace(each, options={**each.options, **words, **arguments})

    def server(each: Server) -> Server:
        env = {key: moved(value) for key, value in each.env.items()}
        return replace(each, command=tuple(map(moved, each.command)), env=env, cwd=moved(each.cwd))

    return PluginCode(
        tuple(map(hook, code.hooks)),
        tuple(map(server, code.servers)),
        tuple(map(server, code.language_servers)),
    )
