"""The lock file, which pins each pack of a scope to one version."""

from collections.abc import Mapping
from typing import Literal

import msgspec
from msgspec import Struct

from methodpack.errors import Refusal
from methodpack.formats import conflicts
from methodpack.intent.choices import choices_file, sync_command
from methodpack.packs.model import Requirement
from methodpack.runtime.places import Places
from methodpack.storage import Disk, Draft
from methodpack.storage.receipt import read_json


class Pin(Struct, frozen=True, omit_defaults=True):
    source: str
    hash: str
    version: str = ""
    commit: str = ""
    loader: int = 1  # The hash covers what this version of the loader read.
    plugin_commit: str = ""  # Where `commit` is a marketplace's, and the plugin is in another repository.
    requires: tuple[Requirement, ...] = ()

    @property
    def label(self) -> str:
        """The pin's version, with enough of the commit or content to tell two of one version apart."""
        identity = (self.plugin_commit or self.commit or self.hash.partition(":")[2])[:7]
        return f"{self.version} [{identity}]".strip()


class Lock(Struct, frozen=True):
    format: Literal[1] = 1
    packs: dict[str, Pin] = {}


def lock_file(places: Places, scope: str) -> str:
    return choices_file(places, scope).removesuffix(".toml") + ".lock"


def read_pins(disk: Disk, scope: str) -> dict[str, Pin]:
    hint = f"Restore it from git, or delete it and run `{sync_command(scope)}`."
    with conflicts.explained(disk.read(path := lock_file(disk.places, scope)), path, sync_command(scope)):
        return read_json(disk, path, Lock, hint).packs


def encode(pins: Mapping[str, Pin]) -> bytes:
    return msgspec.json.format(msgspec.json.encode(Lock(packs=dict(pins)), order="sorted")) + b"\n"


def out_of_date(places: Places, scope: str) -> Refusal:
    hint = f"Run `{sync_command(scope)}` without --frozen, and commit the result."
    return Refusal("out of date", hint, path=lock_file(places, scope))


def write_pins(draft: Draft, scope: str, pins: Mapping[str, Pin], frozen: bool) -> None:
    if pins == read_pins(draft, scope):
        return
    if frozen:
        raise out_of_date(draft.places, scope)
    draft.confine(scope, path := lock_file(draft.places, scope))
    if pins:
        draft.write(path, encode(pins))
    else:
        draft.clear(path, encode({}))
