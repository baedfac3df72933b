"""Finding the files that depend on changes.

Nothing is indexed in advance. A search of the text picks the few files that hold a name, and only those,
with the files that their imports lead through, are parsed.
"""

import os
import re
from collections.abc import Container, Iterable, Sequence

from methodpack.impact import index as stored
from methodpack.impact.change import ExportChange
from methodpack.impact.comparison import exported_names
from methodpack.impact.holders import Holders, member_pattern
from methodpack.impact.index import Index
from methodpack.impact.languages import GO, TYPESCRIPT, Language, language_of
from methodpack.impact.names import IMPORTS
from methodpack.impact.questions import Question, is_new_name, question
from methodpack.impact.syntax import word_pattern
from methodpack.impact.tracing import Tracer
from methodpack.impact.worktree import Worktree, folder_of

# When more files than these hold a top-level name or a member's, a quicker test comes before the parser.
FEW, COMMON = 10, 200
HEAVY = 2 * 2**20  # Bytes, beyond which it is quicker to follow every import than to parse in vain.


def dependents(root: str, changed: Sequence[ExportChange], cache: str) -> dict[str, list[ExportChange]]:
    """Return the files of the worktree that use what changed, each with the changes that concern it.

    The worktree may hold the code from before the changes or from after them. A change whose symbol is ""
    stands for the whole file. `cache` is a private folder, which worktrees may share.
    """
    if not changed:
        return {}
    worktree = Worktree(root, (change.path for change in changed))
    try:
        with stored.opened(worktree, cache) as index:
            return _dependents(index, changed)
    except stored.DAMAGE:
        stored.discard(cache)
    with stored.opened(worktree, None) as index:
        return _dependents(index, changed)


def _dependents(index: Index, changed: Sequence[ExportChange]) -> dict[str, list[ExportChange]]:
    by_language: dict[Language, list[ExportChange]] = {}
    for change in (each for each in dict.fromkeys(changed) if not is_new_name(each, changed)):
        language = language_of(change.path) or TYPESCRIPT  # Which can import JSON, GraphQL and the like.
        by_language.setdefault(language, []).append(change)
    found: dict[str, list[ExportChange]] = {}
    for language, group in by_language.items():
        search = Search(index, language)
        search.holders.expect(word for change in group for word in search.words(change))
        for change in group:
            for path in search.users(change) - {change.path}:
                found.setdefault(path, []).append(change)
    return dict(sorted(found.items()))


class Search:
    """Among the files of one language."""

    def __init__(self, index: Index, language: Language) -> None:
        self.index = index
        self.tracer = Tracer(index, language)
        paths = sorted(path for path in index.worktree.paths if language_of(path) is language)
        self.texts = {path: index.worktree.text(path) for path in paths}
        self.holders = Holders(self.texts)

    def words(self, change: ExportChange) -> list[str]:
        """Return the names that a change is about."""
        if _is_whole(change):
            return exported_names(change.path, self.texts.get(change.path, b""))
        return change.symbol.split(".")

    def users(self, change: ExportChange) -> set[str]:
        if not _is_whole(change):
            return self._answer(question(self.tracer, change), change.path)
        if change.symbol and change.kind == "added":
            return set()
        names = self.words(change)
        # In Go an import names the package, of which this is one file.
        users = set() if names and self.tracer.language is GO else self._importers(change.path)
        for name in names:
            asked = question(self.tracer, ExportChange(change.path, name, "changed", "", ""))
            users |= self._answer(asked, change.path, users)
        return users

    def _answer(self, asked: Question, origin: str, known: Container[str] = ()) -> set[str]:
        """Return the dependents. Those that are `known` are read only if they may export it renamed."""
        renamed = re.compile(word_pattern(asked.word).pattern + rb"\s+as\s|exports")
        paths = self._candidates(asked.word, origin, asked.owner)
        waiting = [
            (path, asked.word) for path in paths if path not in known or renamed.search(self.texts[path])
        ]
        seen, searched = set(waiting), {asked.word}
        roles: dict[str, set[str]] = {}
        while waiting:
            path, word = waiting.pop()
            for use in self.index.mentions(path, word).uses:
                if not use.passes and use.role in roles.get(path, ()) or not asked.concerns(path, use):
                    continue
                roles.setdefault(path, set()).add(use.role)
                if not asked.spreads and use.role in asked.roles:
                    break
                if not (asked.spreads and use.passes):
                    continue
                further = {(path, use.passes)}
                if use.role == "export" and (use.passes not in searched or use.passes == "default"):
                    searched.add(use.passes)
                    further |= {(each, use.passes) for each in self._candidates(use.passes, path)}
                waiting += sorted(further - seen)
                seen |= further
        return {path for path, found in roles.items() if _counts(path, found, asked)}

    def _candidates(self, word: str, origin: str, owner: str = "") -> list[str]:
        """Return the files that may use a name. A default export is imported by its file's name."""
        if word == "default" and self.tracer.language is TYPESCRIPT and not owner:
            paths = [origin, *self._spelling(origin)]
        else:
            paths = self.holders.of(word)
        if len(paths) > COMMON and owner:
            paths = self._near(paths, word, owner, origin)
        elif len(paths) > FEW and not owner:
            # In `shop.money.price`, the way can lead through modules that neither hold the word nor a star.
            dotted = f".{word}".encode(errors="replace")
            unsure = [path for path in paths if len(paths) <= COMMON and dotted in self.texts[path]]
            paths = sorted({*self._reaching(paths, origin, word), *unsure})
        if owner and sum(len(self.texts[path]) for path in paths) > HEAVY:
            paths = self._reaching(paths, origin)
        return paths

    def _reaching(self, holders: list[str], origin: str, word: str = "") -> list[str]:
        """Return those whose imports lead to the origin. A word passes only through barrels and holders."""
        importers: dict[str, list[str]] = {}
        waiting, seen = list(holders), set(holders)
        while waiting:
            for imported in self._glimpsed(path := waiting.pop(), word):
                importers.setdefault(imported, []).append(path)
                if imported not in seen:
                    seen.add(imported)
                    if not word or self.tracer.language.stars.search(self.texts.get(imported, b"")):
                        waiting.append(imported)
        waiting, reaching = [origin], {origin}
        while waiting:
            waiting += (further := set(importers.get(waiting.pop(), ())) - reaching)
            reaching |= further
        return [path for path in holders if path in reaching]

    def _glimpsed(self, path: str, word: str) -> set[str]:
        modules = self.tracer.modules
        return {file for module in set(modules.glimpsed(path, word)) for file in modules.files(module)}

    def _near(self, holders: list[str], member: str, owner: str, origin: str) -> list[str]:
        """Return those that have the name as a member, and name its type, share its folder or import it."""
        as_member, pieces = member_pattern(member), self._spellings(origin)

        def is_near(path: str, text: bytes) -> bool:
            if folder_of(path) == folder_of(origin) or owner.lower().encode() in text.lower():
                return True
            return any(piece in text for piece in pieces) and origin in self._glimpsed(path, "")

        return [
            path for path in holders if as_member.search(text := self.texts[path]) and is_near(path, text)
        ]

    def _spelling(self, imported: str) -> Iterable[str]:
        pieces = self._spellings(imported)
        return {path: None for piece in pieces for path, text in self.texts.items() if piece in text}

    def _spellings(self, imported: str) -> list[bytes]:
        return [os.fsencode(each) for each in self.tracer.modules.spellings(imported)]

    def _importers(self, imported: str) -> set[str]:
        likely = {path for path in self._spelling(imported) if imported in self._glimpsed(path, "")}
        return likely if len(likely) > COMMON else {path for path in likely if self._imports(path, imported)}

    def _imports(self, path: str, imported: str) -> bool:
        uses = self.index.mentions(path, IMPORTS).uses
        sites = (site for use in uses for site in self.tracer.named(path, use.chain, use.at))
        return any(not each.symbol and imported in self.tracer.modules.files(each.path) for each in sites)


def _is_whole(change: ExportChange) -> bool:
    """Whether it is of the whole file, or of all that the file takes from another."""
    return not change.symbol or change.symbol.startswith("*")


def _counts(path: str, roles: set[str], asked: Question) -> bool:
    """A file that only hands a name on is no dependent. One that imports it and has no use for it yet is."""
    about_to_use = roles == {"import"} and "read" in asked.roles and not path.endswith("__init__.py")
    return about_to_use or not roles.isdisjoint(asked.roles)
