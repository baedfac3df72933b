"""What each version of the loader does that the one before it did not.

A lock file pins a hash of the files that the loader read, so a pinned pack must load under the rules that it
was pinned with. A rule that changes which files are read or installed, or their bytes, gets a row here and
a new `model.LOADER`. A note, a limit or a check of what a host would run applies under every version.
"""

from typing import Literal

from methodpack.errors import Refusal
from methodpack.packs.model import LOADER

Rule = Literal[
    "internal-skills",
    "field-types",
    "ignored-files",
    "lfs-pointers",
    "application-root",
    "zip-names",
    "whole-plugins",
    "apm-layout",
]

SINCE: dict[Rule, int] = {
    "internal-skills": 2,  # A skill with `metadata.internal: true` is marked as internal.
    "field-types": 2,  # Front matter that YAML would misread, as `argument-hint: [topic]`, is mended.
    "ignored-files": 2,  # In a local folder, files that git ignores and `.env` files are left out.
    "lfs-pointers": 2,  # A Git LFS pointer is not installed in place of its file.
    "application-root": 2,  # A SKILL.md at the root of an application brings only what it names.
    "zip-names": 2,  # Names in a zip file are read as UTF-8 where they can be, and composed.
    # Commands, subagents, rules, a plugin's code and its dependencies come too, and its paths are followed.
    # This changes where files go, so `upgrade` takes a pack this far only with --whole.
    "whole-plugins": 3,
    "apm-layout": 3,  # The prompts, agents, instructions and hooks under .apm/ make a plugin.
}


def rules_of(loader: int) -> frozenset[Rule]:
    """Return the rules that a version of the loader follows."""
    if loader > LOADER:
        raise Refusal(f"pack loader {loader} is newer than this methodpack has", "Upgrade methodpack.")
    if loader < 1:
        raise Refusal(f"there is no pack loader {loader}", f"Give a number from 1 to {LOADER}.")
    return frozenset(rule for rule, since in SINCE.items() if since <= loader)
