"""What a plugin's manifest and its marketplace entry declare together, by Claude Code's own rules."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from methodpack.errors import Refusal
from methodpack.packs.plugins import PLUGIN_MANIFESTS, Plugin
from methodpack.packs.reading import Reading
from methodpack.packs.tree import contained, join
from methodpack.runtime.shapes import as_list

_PARTS = ("skills", "commands", "agents", "hooks", "mcpServers", "lspServers", "outputStyles")
# These mean the same in the manifest that we write, and none of them starts a program.
_PASSED_ON = ("displayName", "author", "homepage", "repository", "license", "keywords", "userConfig")
_PASSED_ON_PATHS = ("outputStyles", "workflows")


class Definition(NamedTuple):
    root: str
    own: Plugin | None  # The plugin's own manifest.
    entry: Plugin | None  # Its entry in a marketplace.

    @property
    def is_plugin(self) -> bool:
        return bool(self.own or self.entry)

    @property
    def is_apm(self) -> bool:
        return bool(self.own and self.own.is_apm_plugin)

    def declared(self, key: str) -> list[tuple[Plugin, Any]]:
        """Return each item that is given for a key, with the manifest that gives it. The entry adds."""
        values = [(each, each.fields[key]) for each in (self.own, self.entry) if each and key in each.fields]
        return [(each, item) for each, value in values for item in as_list(value)]

    def replaces_default(self, key: str) -> bool:
        """Tell whether the key's usual folder is passed over."""
        if key == "skills":  # Plugins that share a marketplace's root share its skills folder.
            return bool(self.entry and self.entry.skills and not self.root)
        return bool(self.own and key in self.own.fields)

    def locate(self, manifest: Plugin, written: str) -> str:
        """Return a path that a manifest gives as a path in the tree."""
        inner = contained("", written.removeprefix("${CLAUDE_PLUGIN_ROOT}/"))
        if inner is None:
            cause = f"the path {written!r} leaves the pack"
            raise Refusal(cause, "Give a path inside it.", path=manifest.path)
        return join(self.root, inner)

    def passed_on(self) -> dict[str, Any]:
        fields = {**(self.entry.fields if self.entry else {}), **(self.own.fields if self.own else {})}
        return {key: fields[key] for key in (*_PASSED_ON, *_PASSED_ON_PATHS) if key in fields}


def define(reading: Reading, root: str, described: Sequence[Plugin]) -> Definition:
    claudes = join(root, PLUGIN_MANIFESTS[0])
    own = next((each for each in described if each.path == claudes or each.is_apm_plugin), None)
    entry = next((each for each in described if each.in_marketplace), None)
    if own and entry and entry.fields.get("strict") is False and entry.fields.keys() & set(_PARTS):
        cause = "the marketplace's entry has `strict: false`, so it alone decides the parts, and not"
        reading.report("note", own.path, cause, "Claude Code refuses this. Remove `strict`, or the manifest.")
        own = None
    return Definition(root, own, entry)
