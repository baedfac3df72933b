"""Resolving a specifier as Node and TypeScript do, but to sources rather than to what is built from them."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import Any

from methodpack.errors import Refusal
from methodpack.formats import jsonc
from methodpack.impact.worktree import Worktree, ancestors, folder_of, inside

_EXTENSIONS = (".ts", ".tsx", ".mts", ".cts", ".d.ts", ".js", ".jsx", ".mjs", ".cjs")
_EXTENSION = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_CONFIG = re.compile(r"(?:^|/)[jt]sconfig[^/]*\.json$")
# Three patterns are quicker than one with a choice, since each starts with a fixed word.
_SPECIFIERS = [
    re.compile(word + rb"""\s*\(?\s*["']([^"'\n]+)""") for word in (b"from", b"import", b"require")
]
_BUILT = re.compile(r"^(?:(?:dist|build|lib|out|esm?|cjs|types|modern|legacy)[\w-]*/)+")

Aliases = dict[str, list[str]]  # Patterns with at most one star, and the paths for which they stand.


class NodeModules:
    def __init__(self, worktree: Worktree) -> None:
        self.worktree = worktree
        self._json = cache(self._read_json)
        self._aliases = cache(self._read_aliases)
        self._nearest_configured = cache(self._find_configured)
        self._resolved = cache(self._resolve_from)
        self._glimpsed = cache(self._glimpse)

    def resolve(self, importer: str, specifier: str) -> list[str]:
        folder = folder_of(importer)
        if not specifier.startswith((".", "@/", "~/")):  # Then it means the same throughout a package.
            folder = self._nearest_configured(folder)
        return self._resolved(folder, specifier.partition("?")[0])

    def glimpsed(self, path: str, name: str) -> list[str]:
        return self._glimpsed(path)

    def _glimpse(self, path: str) -> list[str]:
        specifiers = (each for pattern in _SPECIFIERS for each in pattern.findall(self.worktree.text(path)))
        return [module for each in specifiers for module in self.resolve(path, each.decode(errors="replace"))]

    def files(self, module: str) -> list[str]:
        return [module]

    def submodules(self, module: str, name: str) -> list[str]:
        return []

    def siblings(self, path: str) -> list[str]:
        return [path]

    def spellings(self, path: str) -> list[str]:
        stem = posixpath.basename(_stem(path))
        names = [stem, posixpath.basename(folder_of(path))] if stem == "index" else [stem]
        pieces = [mark + name for name in names if name for mark in "/'\""]
        if stem == "index":
            pieces += [dots + quote for dots in ("'.", '".', "..", "./") for quote in "'\""]
        for folder in ancestors(folder_of(path)):
            if isinstance(name := self._json(inside(folder, "package.json")).get("name"), str):
                entries = [name + key[1:].partition("*")[0] for key in self._exports(folder) or ["."]]
                pieces += [each for each in entries if path in self._resolved(folder, each)]
        for folder in self._configured:
            aliases = self._aliases(folder).items()
            likely = (key for key, each in aliases if path.startswith(tuple(map(_stem, each))))
            pieces += [key for key in likely if path in self._resolved(folder, key)]
        return list(dict.fromkeys(pieces))

    def _resolve_from(self, folder: str, specifier: str) -> list[str]:
        if specifier.partition("/")[0] in (".", ".."):
            target = _joined(folder, specifier)
            return self._file(target) or self._in_package(target, "")
        for above in ancestors(folder):
            for target in _substituted(self._aliases(above), specifier):
                if found := self._file(target) or self._in_package(target, ""):
                    return found
        steps = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        homes = self._packages.get("/".join(steps[:length]), [])
        if homes:
            home = max(homes, key=lambda each: len(posixpath.commonprefix([each, folder])))
            return self._in_package(home, "/".join(steps[length:]))
        if steps[0] in ("@", "~"):  # The usual aliases, when only a bundler's script sets them.
            for above in ancestors(folder):
                if found := self._file(_joined(above, "src", *steps[1:])):
                    return found
        return []

    def _file(self, target: str) -> list[str]:
        """Return the source with this name, and the declaration file that goes with it."""
        if target in self.worktree.paths and not _EXTENSION.search(target):
            return [target]
        for stem in (target, _stem(target), inside(target, "index")):
            if found := [stem + each for each in _EXTENSIONS if stem + each in self.worktree.paths]:
                return found
        return [f"{target}.json"] if f"{target}.json" in self.worktree.paths else []

    def _in_package(self, home: str, subpath: str) -> list[str]:
        if not (manifest := self._json(inside(home, "package.json"))):
            return []
        targets = _substituted(self._exports(home), f"./{subpath}" if subpath else ".")
        if not subpath:
            targets += _strings([manifest.get(key) for key in ("source", "types", "module", "main")])
        found: list[str] = []
        for target in (*(posixpath.normpath(each) for each in targets), subpath):
            source = _BUILT.sub("", target)
            for candidate in (inside("src", source), target, source):
                found += self._file(_joined(home, candidate))
            if any(path.startswith(inside(home, "src/")) for path in found):
                break
        return list(dict.fromkeys(found))

    def _exports(self, home: str) -> Aliases:
        exports = self._json(inside(home, "package.json")).get("exports")
        if not isinstance(exports, dict) or not any(key.startswith(".") for key in exports):
            exports = {".": exports}
        return {key: _strings(value) for key, value in exports.items()}

    @cached_property
    def _packages(self) -> dict[str, list[str]]:
        homes: dict[str, list[str]] = {}
        for path in self.worktree.named("package.json"):
            if isinstance(name := self._json(path).get("name"), str):
                homes.setdefault(name, []).append(folder_of(path))
        return homes

    @cached_property
    def _configured(self) -> set[str]:
        """Return the folders that may define aliases."""
        paths = (path for path in self.worktree.paths if path.endswith(".json"))
        return {folder_of(path) for path in paths if _CONFIG.search(path) or path.endswith("package.json")}

    def _find_configured(self, folder: str) -> str:
        return next((above for above in ancestors(folder) if above in self._configured), "")

    def _read_aliases(self, folder: str) -> Aliases:
        if folder not in self._configured:
            return {}
        aliases: Aliases = {}
        # The plain name comes last, and so counts most.
        for path in sorted(filter(_CONFIG.search, self.worktree.folders[folder]), key=len, reverse=True):
            configs = list(self._inherited(path, set()))
            base = next((_joined(home, url) for home, url in _option(configs, "baseUrl", str)), None)
            if base is not None:
                aliases["*"] = [inside(base, "*")]
            for home, paths in _option(configs, "paths", dict)[:1]:
                start = home if base is None else base
                aliases |= {key: [_joined(start, each) for each in _strings(paths[key])] for key in paths}
        if isinstance(imports := self._json(inside(folder, "package.json")).get("imports"), dict):
            for key, value in imports.items():
                targets = [posixpath.normpath(each) for each in _strings(value)]
                aliases[key] = [
                    _joined(folder, each) for one in targets for each in (one, _BUILT.sub("src/", one))
                ]
        return aliases

    def _inherited(self, path: str, seen: set[str]) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield the folder and the compiler options of a tsconfig, then of those that it extends."""
        seen.add(path)
        config = self._json(path)
        if isinstance(options := config.get("compilerOptions"), dict):
            yield folder_of(path), options
        for name in reversed(_strings(config.get("extends"))):
            bases = [_joined(folder_of(path), name)]
            for package, homes in self._packages.items() if not name.startswith(".") else ():
                if f"{name}/".startswith(f"{package}/"):
                    bases.append(_joined(homes[0], name[len(package) + 1 :] or "tsconfig.json"))
            for base in (each + ending for each in bases for ending in ("", ".json")):
                if base in self.worktree.paths and base not in seen:
                    yield from self._inherited(base, seen)

    def _read_json(self, path: str) -> dict[str, Any]:
        if not (data := self.worktree.text(path)):
            return {}
        try:
            document = jsonc.parse(data.decode(errors="replace"))
        except Refusal:  # In the middle of an edit, perhaps. Other ways to resolve an import still work.
            return {}
        return document if isinstance(document, dict) else {}


def _option(configs: list[tuple[str, dict[str, Any]]], key: str, expected: type) -> list[tuple[str, Any]]:
    return [(home, options[key]) for home, options in configs if isinstance(options.get(key), expected)]


def _stem(path: str) -> str:
    return _EXTENSION.sub("", path)


def _joined(*steps: str) -> str:
    path = posixpath.normpath(posixpath.join(*steps))
    return "" if path == "." else path


def _strings(value: object) -> list[str]:
    """Return the strings in a value, under whatever conditions they stand."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [string for each in value for string in _strings(each)]
    return [value] if isinstance(value, str) else []


def _substituted(aliases: Aliases, specifier: str) -> list[str]:
    """Return the targets of the patterns that match, the most exact first."""
    targets = list(aliases.get(specifier, ()))
    for pattern in sorted((key for key in aliases if "*" in key), key=lambda key: -key.index("*")):
        start, _, end = pattern.partition("*")
        if specifier.startswith(start) and specifier[len(start) :].endswith(end):
            middle = specifier[len(start) :].removesuffix(end)
            targets += [each.replace("*", middle) for each in aliases[pattern]]
    return targets
