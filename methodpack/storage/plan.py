"""A command's options and its plan."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from methodpack.errors import Refusal
from methodpack.hosts.catalog import Catalog, load_catalog
from methodpack.runtime.gate import Stance
from methodpack.runtime.places import Places
from methodpack.storage.allowed_code import Code
from methodpack.storage.draft import Draft
from methodpack.storage.steps import Step
from methodpack.storage.store import Store

Side = Literal["mine", "new"]
Kind = Literal["edited", "merged", "conflict", "missing", "released", "linked"]


class Options(NamedTuple):
    dry_run: bool = False
    recover: bool = True  # May roll back a command that was killed.
    allow_hooks: bool = False  # Allows the code of the packs that the command asks about.
    frozen: bool = False  # The lock file may not change.
    progress: Callable[[str], None] = lambda message: None
    allowed: Collection[str] = ()  # Code that the user has read and allowed, by its name.
    no_hooks: bool = False  # Goes on without the code that has not been allowed.
    fetch: bool = True  # May contact a git source.
    sources: Collection[str] = ()  # Sources outside the project that the user agrees to.
    can_ask: bool = False  # A user is there to allow a new plugin's code. Otherwise it comes without.
    checking: bool = False  # What only this user would be given is not missed.
    renew_commands: bool = False  # See `Install.renews_commands`.


class Policy(NamedTuple):
    """What a command lets a reconcile do beyond following the intent."""

    restore: Collection[str] = ()  # Packs whose missing files and blocks are put back.
    restate: Collection[str] = ()  # Packs whose blocks take the scope's mode instead of keeping their state.
    adopt: Collection[str] = ()  # Packs whose files are on disk without a receipt, as in a fresh clone.
    unverified: Collection[str] = ()  # Those of them whose installed version cannot be had to compare with.
    resolve: Mapping[tuple[str, str], Side] = {}  # By real path and pack.
    asked: Collection[str] = ()  # The packs that the user asked for, and is asked about if they have code.
    purge: bool = False  # The launcher goes too, if no pack is left on this machine.
    uninstalled: Collection[str] = ()  # Packs whose consent ends, unless they are installed elsewhere too.
    held: Collection[str] = ()  # Packs that stay exactly as they are. The engine fills this in.
    hosts: Collection[str] = ()  # If given, other hosts' files stay as they are.
    personal: Collection[str] = ()  # Packs that get their hooks for subfolders. The engine fills this in.


class Deviation(NamedTuple):
    """Something of ours that is not as the pack has it, and that the plan leaves to the user."""

    kind: Kind
    pack: str
    path: str
    mine: bytes = b""
    new: bytes = b""


@dataclass(eq=False, repr=False)
class Plan:
    """One command's planned changes, and what the user should be told about them."""

    places: Places
    store: Store
    options: Options
    notes: list[str] = field(default_factory=list)
    deviations: list[Deviation] = field(default_factory=list)
    undoes: int | None = None  # The earliest of the changes that it reverses.
    confirmed: bool = False  # The user has been shown its files and notes, and has said yes.
    # Why a pack is left as it is, by scope and name. One pack's trouble never stops another.
    troubles: dict[tuple[str, str], Refusal] = field(default_factory=dict)
    # Planned as if allowed; nothing is written until it is.
    requests: list[Code] = field(default_factory=list)
    granted: list[Code] = field(default_factory=list)  # Newly allowed by the command's options.
    printed: dict[str, Stance] = field(default_factory=dict)  # What its output tells an agent, by pack.

    @cached_property
    def draft(self) -> Draft:
        return Draft(self.places, self.store)

    @cached_property
    def catalog(self) -> Catalog:
        return load_catalog(self.places)

    @cached_property
    def steps(self) -> list[Step]:
        """The steps of the finished plan. While planning goes on, ask the draft instead."""
        return self.draft.steps()

    def blobs(self, digests: Collection[str]) -> dict[str, bytes]:
        """Return the stored content for those of these digests that can be had."""
        return self.draft.recall(digests)

    def blob(self, digest: str) -> bytes | None:
        return self.draft.blob(digest)

    def aside(self) -> "Plan":
        """Return a separate plan, for trying something that will not be written."""
        return Plan(self.places, self.store, self.options, troubles=dict(self.troubles))

    def note(self, *texts: str) -> None:
        self.notes += [text for text in dict.fromkeys(texts) if text not in self.notes]
