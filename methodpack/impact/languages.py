"""The languages that are understood, and what sets each apart."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol

from methodpack.impact.go import mentions as go_mentions
from methodpack.impact.go import signatures as go_signatures
from methodpack.impact.go.modules import GoModules
from methodpack.impact.names import EXPORTS, Export, Found
from methodpack.impact.python import mentions as python_mentions
from methodpack.impact.python import signatures as python_signatures
from methodpack.impact.python.modules import PythonModules
from methodpack.impact.typescript import mentions as typescript_mentions
from methodpack.impact.typescript import signatures as typescript_signatures
from methodpack.impact.typescript.modules import NodeModules
from methodpack.impact.worktree import Worktree

if TYPE_CHECKING:
    from tree_sitter import Node


class Modules(Protocol):
    """How a language finds what is imported. A module is named by a path in the worktree."""

    def resolve(self, importer: str, specifier: str) -> list[str]: ...

    def files(self, module: str) -> list[str]: ...

    def submodules(self, module: str, name: str) -> list[str]: ...

    def siblings(self, path: str) -> list[str]:
        """Return the files that share this one's top-level names, itself included."""

    def glimpsed(self, path: str, name: str) -> Iterable[str]:
        """Return the modules from which a file may get a name, without parsing it. Too many do no harm."""

    def spellings(self, path: str) -> list[str]:
        """Return pieces of text, one of which stands in every import of this file."""


@dataclass(frozen=True, eq=False)
class Language:
    grammars: dict[str, str]  # By file extension.
    exports: Callable[[Node, str], Iterable[Export]]
    mentions: Callable[[Node, bytes, str], Found]
    modules: Callable[[Worktree], Modules]
    stars: re.Pattern[bytes]  # Found in every file that takes another's names wholesale.
    demands: re.Pattern[str]  # Matches the signature of a member that those who make the type must supply.
    exports_owner: str = ""

    def grammar(self, path: str) -> str:
        return self.grammars[path.rpartition(".")[2]]


TYPESCRIPT = Language(
    # JavaScript is read as TSX, which includes it, so that one set of node types serves both.
    dict.fromkeys(("ts", "mts", "cts", "vue", "svelte"), "tree_sitter_typescript:language_typescript")
    | dict.fromkeys(("tsx", "js", "jsx", "mjs", "cjs"), "tree_sitter_typescript:language_tsx"),
    typescript_signatures.exports,
    typescript_mentions.mentions,
    NodeModules,
    re.compile(rb"export\s*(?:type\s*)?\*|exports\s*=\s*require|\.\.\.require"),
    re.compile(r"(?:interface|type) \S+ \{ (?:readonly )?[\w$]+[:(<]|class \S+ \{ (?:\w+ )?abstract "),
    EXPORTS,
)
PYTHON = Language(
    dict.fromkeys(("py", "pyi"), "tree_sitter_python:language"),
    python_signatures.exports,
    python_mentions.mentions,
    PythonModules,
    re.compile(rb"import\s*\*"),
    re.compile(r"class \w+: (?:\w+: [^=]+$|.*@abstractmethod)"),
)
GO = Language(
    {"go": "tree_sitter_go:language"},
    go_signatures.exports,
    go_mentions.mentions,
    GoModules,
    re.compile(rb'\.[ \t]+"'),
    re.compile(r"type \w+ interface "),
)
_BY_EXTENSION = {extension: each for each in (TYPESCRIPT, PYTHON, GO) for extension in each.grammars}


def language_of(path: str) -> Language | None:
    _, dot, extension = path.rpartition(".")
    return _BY_EXTENSION.get(extension) if dot else None
