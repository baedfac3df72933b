"""What the user chose to install in a scope, and the lock file that pins it."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Literal

import msgspec
from msgspec import Struct

from methodpack.errors import Refusal, unknown
from methodpack.formats import schema
from methodpack.packs.names import valid_pack_name
from methodpack.reconcile import config
from methodpack.reconcile.plan import Plan
from methodpack.reconcile.receipt import read_json
from methodpack.runtime.activation import MODE, table_in
from methodpack.runtime.places import Places


class Choice(Struct, frozen=True):
    """A `[packs.NAME]` table. Its other keys are the mode and the pack's settings."""

    source: str = ""  # A table without one only holds settings.
    hosts: tuple[str, ...] = ()
    plugin: str = ""
    prefix: str = ""
    skills: tuple[str, ...] = ()  # All, when empty.
    disabled: tuple[str, ...] = ()


class Pin(Struct, frozen=True, omit_defaults=True):
    source: str
    hash: str
    version: str = ""
    commit: str = ""

    @property
    def label(self) -> str:
        """The version, and enough of the commit or content to tell two of one version apart."""
        identity = (self.commit or self.hash.partition(":")[2])[:7]
        return f"{self.version} [{identity}]".strip()


class Lock(Struct, frozen=True):
    format: Literal[1] = 1
    packs: dict[str, Pin] = {}


def choices_file(places: Places, scope: str) -> str:
    # People rewrite config.toml wholesale to set a mode, which must not uninstall their packs.
    return f"{places.config}/packs.toml" if scope == "user" else places.config_file(scope)


def lock_file(places: Places, scope: str) -> str:
    return choices_file(places, scope).removesuffix(".toml") + ".lock"


def read_choices(plan: Plan, scope: str) -> dict[str, Choice]:
    path = choices_file(plan.places, scope)
    document, text = config.read(plan, path), plan.draft.text(path) or ""
    choices = {}
    for name in sorted(table_in(document, path, ("packs",)).values):
        table = table_in(document, path, ("packs", name)).values
        choice = schema.convert(table, Choice, text, path)
        try:
            _check_table(name, table)
        except Refusal as error:
            raise Refusal(error.cause, error.hint, path=path, line=schema.line_of(text, name)) from None
        if choice.source:
            choices[name] = choice
    return choices


def _check_table(name: str, table: Mapping[str, object]) -> None:
    """A slip here would read as a wish to uninstall the pack, or to remove it from its hosts."""
    fields = list(Choice.__struct_fields__)
    for key in table.keys() - {*fields, MODE, "strict"}:
        if get_close_matches(key.lower(), fields, cutoff=0.8):
            raise unknown("key", key, fields)
    if table.keys() & fields:
        valid_pack_name(name)
        if not table.get("source"):
            raise Refusal(
                f"[packs.{name}] has no source", "Add it, or remove the table to uninstall the pack."
            )


def write_choice(plan: Plan, scope: str, name: str, choice: Choice) -> None:
    """The empty choice removes the pack."""
    for key, value in msgspec.structs.asdict(choice).items():
        plain = list(value) if isinstance(value, tuple) else value
        config.put(plan, scope, choices_file(plan.places, scope), ("packs", name, key), plain or None)


def read_pins(plan: Plan, scope: str) -> dict[str, Pin]:
    hint = "Restore it from git, or delete it and run `methodpack sync`."
    return read_json(plan, lock_file(plan.places, scope), Lock, hint).packs


def check_unfrozen(plan: Plan, scope: str) -> None:
    if plan.options.frozen:
        hint = "Run `methodpack sync` without --frozen, and commit the result."
        raise Refusal("out of date", hint, path=lock_file(plan.places, scope))


def write_pins(plan: Plan, scope: str, pins: Mapping[str, Pin]) -> None:
    path = lock_file(plan.places, scope)
    if pins == read_pins(plan, scope):
        return
    check_unfrozen(plan, scope)
    config.confine(plan, scope, path)
    if pins:
        plan.draft.write(
            path, msgspec.json.format(msgspec.json.encode(Lock(packs=dict(pins)), order="sorted")) + b"\n"
        )
    else:
        plan.draft.delete(path)
