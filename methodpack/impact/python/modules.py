"""Finding Python's modules without running it. A module is named by its path, less the extension."""

import posixpath
import re
import sys
from collections.abc import Iterator
from functools import cache, cached_property

from methodpack.impact.worktree import Worktree, ancestors, folder_of, inside

_ENDINGS = (".py", ".pyi", "/__init__.py", "/__init__.pyi")
_IMPORT = re.compile(r"import[ \t]*(\([^)]*\)|(?:\\\r?\n|[^\n])*)")


class PythonModules:
    def __init__(self, worktree: Worktree) -> None:
        self.worktree = worktree
        self._folders = {above for folder in worktree.folders for above in ancestors(folder)}
        self._absolute = cache(self._find_absolute)
        self._installed = cache(self._find_installed)
        self._glimpsed = cache(self._glimpse)
        self._files = cache(self._find_files)
        self._start = cache(self._find_start)

    def resolve(self, importer: str, specifier: str) -> list[str]:
        folder, name = folder_of(importer), specifier.lstrip(".")
        if name == specifier:
            return self._absolute(self._start(folder), name)
        for _ in range(len(specifier) - len(name) - 1):
            folder = folder_of(folder)
        return [inside(folder, name.replace(".", "/"))]

    def glimpsed(self, path: str, name: str) -> Iterator[str]:
        text, folder = self.worktree.text(path).decode(errors="replace"), folder_of(path)
        is_attribute = f".{name}" in text  # Of any module, then.
        for found in _IMPORT.finditer(text):
            if not (is_attribute or name in found[1] or "*" in found[1]):
                continue
            before = text[max(found.start() - 200, 0) : found.start()].rpartition("\n")[2]
            source = before.partition("from ")[2].strip()
            start = folder if source.startswith(".") else self._start(folder)
            yield from self._glimpsed(start, source, found[1])

    def _glimpse(self, folder: str, source: str, listed: str) -> list[str]:
        importer, names = inside(folder, "__init__.py"), re.findall(r"[\w.]+", listed)
        if not source:  # `import a.b` brings `a` too.
            return [
                module
                for name in (*names, *(each.partition(".")[0] for each in names))
                for module in self.resolve(importer, name)
            ]
        modules = self.resolve(importer, source)
        return modules + [
            each for module in modules for name in names for each in self.submodules(module, name)
        ]

    def files(self, module: str) -> list[str]:
        return self._files(module)

    def _find_files(self, module: str) -> list[str]:
        paths = ((module + ending).removeprefix("/") for ending in _ENDINGS)
        return [path for path in paths if path in self.worktree.paths]

    def submodules(self, module: str, name: str) -> list[str]:
        return [inside(module, name)] if self._exists(inside(module, name)) else []

    def siblings(self, path: str) -> list[str]:
        return [path]

    def spellings(self, path: str) -> list[str]:
        name = posixpath.basename(path).rpartition(".")[0]
        if name != "__init__":
            return [name]
        return [posixpath.basename(folder_of(path)), ". import"]

    def _exists(self, module: str) -> bool:
        return module in self._folders or bool(self.files(module))

    def _is_package(self, folder: str) -> bool:
        return any(inside(folder, name) in self.worktree.paths for name in ("__init__.py", "__init__.pyi"))

    def _find_start(self, folder: str) -> str:
        """Return the folder that holds the outermost package around this one."""
        return next(above for above in ancestors(folder) if not above or not self._is_package(above))

    def _find_absolute(self, start: str, name: str) -> list[str]:
        """Look where a script or a test run would, and then in the other projects of the repository."""
        relative = name.replace(".", "/")
        own = [inside(root, relative) for root in ancestors(start) if not root or not self._is_package(root)]
        if found := [each for each in own if self.files(each)]:
            return found[:1]
        others = self._installed(name)
        if found := [each for each in others if self.files(each)]:
            return [max(found, key=lambda each: len(posixpath.commonprefix([each, start])))]
        return sorted(self._folders.intersection(own + others))  # The portions of a namespace package.

    def _find_installed(self, name: str) -> list[str]:
        if name.partition(".")[0] in sys.stdlib_module_names:
            return []
        return list(filter(self._exists, (inside(root, name.replace(".", "/")) for root in self._roots)))

    @cached_property
    def _roots(self) -> list[str]:
        """Return the folders that an installed project puts on the path."""
        marks = ("pyproject.toml", "setup.py", "setup.cfg")
        roots = {folder_of(path) for mark in marks for path in self.worktree.named(mark)}
        roots |= {folder for folder in self._folders if posixpath.basename(folder) in ("src", "lib")}
        roots |= {folder_of(folder) for folder in self.worktree.folders if self._is_package(folder)}
        return sorted(
            (root for root in roots if not self._is_package(root)), key=lambda root: (len(root), root)
        )
