"""Naming another branch, tag or range of a source that is a git repository."""

import os
import re
from pathlib import Path

from methodpack.intent import origins
from methodpack.runtime.places import Places
from methodpack.sources.address import SourceAddress, parse_remote, split_selectors
from methodpack.sources.fetch import is_repository, local_path


def git_address(places: Places, scope: str, source: str) -> SourceAddress | None:
    """Return the parts of a source whose tags can be read, or else None."""
    base = Path(origins.base_of(places, scope))
    folder = local_path(source, base, places.env)
    if folder is None or source.startswith("file:"):
        address = parse_remote(source)
        return None if address is None or address.ref_and_sub else address
    if not is_repository(source, base, places.env):
        return SourceAddress(source, source) if os.path.exists(f"{folder}/.git") else None
    # The path may hold an @ of its own, so it is the shortest start that leads to the repository.
    ends = [*(mark.start() for mark in re.finditer("[@#]|//", source) if mark.start()), len(source)]
    end = next((at for at in ends if local_path(source[:at], base, places.env) == folder), len(source))
    return SourceAddress(source, source[:end], *split_selectors(source[end:]))


def url_of(places: Places, scope: str, address: SourceAddress) -> str:
    """Return the repository's location in a form that git finds from any folder."""
    base = Path(origins.base_of(places, scope))
    return local_path(address.location, base, places.env) or address.location


def spelled(address: SourceAddress) -> str:
    return address.location + f"@{address.ref}" * bool(address.ref) + f"//{address.sub}" * bool(address.sub)
