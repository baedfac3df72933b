"""Which commit a branch, tag or version range stands for."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from methodpack.errors import Refusal, unknown
from methodpack.packs.tree import join, relative, within
from methodpack.sources.address import RANGE_SIGNS, SourceAddress
from methodpack.sources.versions import ANY_SERIES, Series, newest, versions_of

TAGS = "refs/tags/"
_HEADS = "refs/heads/"
_CHOICES_SHOWN = 10

Refs = Mapping[str, str]  # From a ref's full name to its commit.


class Revision(NamedTuple):
    commit: str  # May be abbreviated, where the user typed it.
    ref: str = ""
    full_length: int = 0  # Of a commit's name on this remote, which tells SHA-1 from SHA-256.

    @property
    def version(self) -> str:
        return self.ref.removeprefix(TAGS) if self.ref.startswith(TAGS) else ""


def is_commit(text: str) -> bool:
    return re.fullmatch("[0-9a-fA-F]{7,64}", text) is not None


def parse_refs(listing: str) -> dict[str, str]:
    """Read the output of `git ls-remote`, where an annotated tag is followed by the commit it marks."""
    rows = (line.partition("\t") for line in listing.splitlines())
    return {name.removesuffix("^{}"): commit for commit, _, name in rows}


def settle(address: SourceAddress, refs: Refs) -> SourceAddress:
    """Tell the ref from the subfolder in a browser's URL."""
    both = address.ref_and_sub
    if not both:
        return address
    ref = max(
        (name for name in _short_names(refs) if within(both, name)), key=len, default=both.split("/")[0]
    )
    return replace(
        address, ref=address.ref or ref, sub=join(relative(both, ref), address.sub), ref_and_sub=""
    )


def choose(wanted: str, refs: Refs, series: Series = ANY_SERIES) -> Revision:
    names = (
        [TAGS + wanted, _HEADS + wanted, wanted, f"{TAGS}v{wanted}", f"refs/{wanted}"] if wanted else ["HEAD"]
    )
    if not wanted:
        # A repository whose HEAD names a branch that was never pushed.
        names += (f"{_HEADS}main", f"{_HEADS}master")
    for name in names:
        if name in refs:
            return Revision(refs[name], name)
    if is_commit(wanted):
        return Revision(wanted.lower())
    tags = [name.removeprefix(TAGS) for name in sorted(refs) if name.startswith(TAGS)]
    if wanted.startswith(RANGE_SIGNS):
        name = TAGS + newest(wanted, tags, series)
        return Revision(refs[name], name)
    for tag in versions_of(tags, series).values():
        if "." in wanted and re.search(rf"[-_/@]v?{re.escape(wanted.removeprefix('v'))}\Z", tag):
            return Revision(refs[TAGS + tag], TAGS + tag)
    if not wanted:
        raise Refusal("the repository is empty or has no default branch", "Name a branch, as in SOURCE@main.")
    known = _short_names(refs)
    near = unknown("ref", wanted, known).hint
    hint = near if len(known) <= _CHOICES_SHOWN or near.endswith("?") else "See `git ls-remote` for its refs."
    raise Refusal(f"no branch or tag '{wanted}'", hint)


def pinned(wanted: str, refs: Refs, commit: str, series: Series = ANY_SERIES) -> Revision:
    """Return a pinned commit, with the ref that led to it if that can still be told."""
    tags = {name: at for name, at in refs.items() if name.startswith(TAGS) and at.startswith(commit)}
    branches = {name: commit for name in refs if not name.startswith(TAGS)}
    try:
        return Revision(commit, choose(wanted, tags | branches, series).ref)
    except Refusal:
        return Revision(commit)


def _short_names(refs: Refs) -> list[str]:
    return [name.split("/", 2)[2] for name in refs if name.startswith((TAGS, _HEADS))]
