"""One pass over a pack: the files it took and all that it found wrong. `load` and `check` share it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal, NamedTuple

from methodpack.errors import Refusal
from methodpack.formats.wording import some
from methodpack.packs.ignored import is_env_file
from methodpack.packs.loader_versions import rules_of
from methodpack.packs.model import LOADER, Content
from methodpack.packs.tree import MAX_DEPTH, OverLimit, Quota, Tree, join, over_limit, too_deep, within
from methodpack.runtime.files import BOM, decode

# Level      load      check
# fatal      refuses   error
# flaw       note      error
# note       note      warning
# advice     silent    warning
Level = Literal["fatal", "flaw", "note", "advice"]
_PATHS_PER_NOTE = 5
_MAX_FRONT_MATTER = 1_500_000  # Characters, in all of a pack's skills together.
_MAX_TEXT = 5 * 2**20  # Bytes of one manifest or template.


class Finding(NamedTuple):
    level: Level
    path: str
    line: int | None
    cause: str
    hint: str


class Reading:
    def __init__(self, tree: Tree, loader: int = LOADER) -> None:
        self.loader = loader
        self.rules = rules_of(loader)
        self.takes_all = "whole-plugins" in self.rules
        self._whole = tree if "zip-names" in self.rules else tree.garbled()
        self.ignored = tree.ignored() if "ignored-files" in self.rules else set()
        # Ignored files are not in it, just as they are not in `sources` when those are loaded again.
        self.tree = self._whole.without(self.ignored)
        self.sources: dict[str, Content] = {}
        self.findings: list[Finding] = []
        # Links and shared files can multiply a source that was itself within the limits.
        self.installed = Quota()
        self._taken = Quota()
        self._visits = Quota()
        self._front_matter = 0

    def report(self, level: Level, path: str, cause: str, hint: str = "", line: int | None = None) -> None:
        self.findings.append(Finding(level, path, line, cause, hint))

    def refuse(self, refusal: Refusal) -> None:
        self.report("fatal", refusal.path or "", refusal.cause, refusal.hint, refusal.line)

    @contextmanager
    def carrying_on(self) -> Iterator[None]:
        """Record a refusal and go on, so that an author sees every problem at once."""
        try:
            yield
        except Refusal as refusal:
            self.refuse(refusal)

    def is_file(self, path: str) -> bool:
        """Return whether a file that would be used is there. A stray link or a device is refused."""
        kind = self.tree.kind(path)
        if kind == "stray":
            with self.carrying_on():
                self.tree.resolve(path)
        elif kind == "device":
            self.report("fatal", path, "is a device, pipe or socket, not a file", "Remove it from the pack.")
        elif kind == "missing":
            self.note_if_ignored(path)
        return kind == "file"

    def is_ignored(self, path: str) -> bool:
        return bool(self.ignored) and self.tree.kind(path) == "missing" != self._whole.kind(path)

    def note_if_ignored(self, path: str) -> bool:
        if found := self.is_ignored(path):
            hint = "If one belongs in the pack, take it out of .gitignore; call a sample .env.example."
            self.report("note", path, "left out .env files and files that git ignores", hint)
        return found

    def admit(self, paths: Iterable[str]) -> None:
        """Let in the ignored files and folders that a manifest names, such as a build's output."""
        if named := {self._whole.resolve(path) for path in paths if self.is_ignored(path)}:
            self.ignored = {
                path
                for path in self.ignored
                if path not in named and (is_env_file(path) or named.isdisjoint(_folders_above(path)))
            }
            self.tree = self._whole.without(self.ignored)

    def count_front_matter(self, characters: int) -> None:
        self._front_matter += characters
        if self._front_matter > _MAX_FRONT_MATTER:
            raise over_limit(f"{_MAX_FRONT_MATTER:,} characters of front matter")

    def children(self, folder: str) -> Iterator[str]:
        """Yield the paths in a folder, ignored ones too, but no link back to a folder on the way to it."""
        if folder.count("/") > MAX_DEPTH:
            raise too_deep(folder)
        for name in self._whole.names(folder):
            self._visits.add(0)
            path = join(folder, name)
            if self.tree.kind(path) == "folder" and self._leads_back(path):
                self.report("note", path, "left out links to a folder that holds them", "Remove the link.")
            else:
                yield path

    def _leads_back(self, path: str) -> bool:
        real = self.tree.resolve(path)
        if real == path:
            return False
        return any(within(self.tree.resolve(folder), real) for folder in _folders_above(path))

    def files(self, folder: str, without: Collection[str] = ()) -> Iterator[str]:
        for path in self.children(folder):
            if path in without or self.note_if_ignored(path):
                continue
            kind = self.tree.kind(path)
            if kind == "folder":
                yield from self.files(path, without)
            elif kind == "missing":
                self.report("flaw", path, "left out links that lead nowhere", "Mend or remove the link.")
            elif kind == "file" or self.is_file(path):
                yield path

    def take(self, paths: Sequence[str]) -> None:
        """Read files into `sources`."""
        new = [path for path in dict.fromkeys(paths) if path not in self.sources]
        for path in new:
            self._taken.add(self.tree.size(path))
        self.sources.update(self.tree.read(new))

    def content(self, path: str) -> Content:
        self.take([path])
        return self.sources[path]

    def text(self, path: str) -> str:
        if self.tree.size(path) > _MAX_TEXT:
            raise OverLimit(f"this file is over the limit of {_MAX_TEXT >> 20} MB", "Shorten it.", path=path)
        return decode(self.content(path).data, path).removeprefix(BOM).replace("\r\n", "\n")

    def notes(self) -> tuple[str, ...]:
        """Return one line for each cause."""
        groups: dict[str, list[str]] = {}
        for finding in dict.fromkeys(self.findings):
            if finding.level in ("flaw", "note"):
                groups.setdefault(finding.cause, []).append(finding.path)
        return tuple(f"{cause}: {_some(paths)}" for cause, paths in groups.items())


def _folders_above(path: str) -> Iterator[str]:
    while path:
        path = path.rpartition("/")[0]
        yield path


def _some(paths: list[str]) -> str:
    """Name the paths that say most, which are those nearest the top, and count the others."""
    if len(paths) <= _PATHS_PER_NOTE:
        return ", ".join(paths)
    named = sorted(paths, key=lambda path: (path.count("/"), path.startswith(".")))
    return f"{some(named, _PATHS_PER_NOTE)}, which `methodpack pack check` lists"
