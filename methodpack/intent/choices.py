"""What the user chose to install in a scope."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

import msgspec
from msgspec import Struct, field

from methodpack.errors import Refusal, unknown
from methodpack.formats import conflicts, schema
from methodpack.intent import config
from methodpack.packs.names import valid_pack_name
from methodpack.runtime.activation import MODE, table_in
from methodpack.runtime.places import SCOPES, Places
from methodpack.storage import Disk, Draft, digest, receipt


class Choice(Struct, frozen=True):
    """A `[packs.NAME]` table. Its other keys are the mode and the pack's settings."""

    source: str = ""  # A table without one only holds settings.
    hosts: tuple[str, ...] = ()
    plugin: str = ""
    prefix: str = ""
    skills: tuple[str, ...] = ()  # All, when empty.
    disabled: tuple[str, ...] = ()
    renamed: tuple[str, ...] = field(default=(), name="renamed-skills")  # Installed as PACK-NAME.
    no_hooks: bool = field(default=False, name="no-hooks")  # No pack's setting can have a hyphen.
    pulled_in: bool = field(default=False, name="pulled-in")  # It leaves with the last pack that needs it.

    @property
    def host_words(self) -> tuple[str, ...]:
        """The hosts, for which a table that names none has the generic one."""
        return self.hosts or ("generic",)


KEYS = Choice.__struct_encode_fields__
_FIRST_KEYS = KEYS[:6]  # Committed cards have a digest of these, whether they are set or not.


def fingerprint(content: str, mode: str, choice: Choice) -> str:
    """Return a digest that changes with every change to a pack's installed files."""
    keys = {key: value for key, value in msgspec.to_builtins(choice).items() if value or key in _FIRST_KEYS}
    return digest(msgspec.json.encode([content, mode, keys]))


def choices_file(places: Places, scope: str) -> str:
    return places.choices_file(scope)


def sync_command(scope: str) -> str:
    """Return the command that syncs this scope from here. In a project, a bare `sync` skips the user's."""
    return "methodpack sync --scope user" if scope == "user" else "methodpack sync"


def read_choices(disk: Disk, scope: str) -> dict[str, Choice]:
    path = choices_file(disk.places, scope)
    text, choices = disk.text(path) or "", {}
    with conflicts.explained(disk.read(path), path, sync_command(scope)):
        document = config.read(disk, path)
    for name in sorted(table_in(document, path, ("packs",)).values):
        table = table_in(document, path, ("packs", name)).values
        choice = schema.convert(table, Choice, text, path)
        if table.keys() & set(KEYS):
            with _at_table(disk, scope, name):
                valid_pack_name(name)
        if choice.source:
            choices[name] = choice
        elif table.keys() & set(KEYS) or any(
            key.lower() in KEYS or _is_slip(key, ["source"]) for key in table
        ):
            # A table without a source would read as a wish to uninstall the pack.
            refuse_slips(disk, scope, name, _installed_settings(disk, name))
            if table.keys() & set(KEYS):
                with _at_table(disk, scope, name):
                    hint = "Add it, or remove the table to uninstall the pack."
                    raise Refusal(f"[packs.{name}] has no source", hint)
    return choices


def refuse_slips(disk: Disk, scope: str, name: str, settings: Collection[str]) -> None:
    """Refuse a mistyped key, which would read as a wish to drop the pack's hosts or other choices."""
    path = choices_file(disk.places, scope)
    table = table_in(config.read(disk, path), path, ("packs", name)).values
    for key in sorted(table.keys() - {*KEYS, *settings, MODE, "strict"}):
        if _is_slip(key, KEYS):
            with _at_table(disk, scope, name):
                raise unknown("key", key, list(KEYS))


def _is_slip(key: str, keys: Sequence[str]) -> bool:
    return bool(get_close_matches(key.lower(), keys, cutoff=0.8))


def _installed_settings(disk: Disk, name: str) -> set[str]:
    records = (receipt.read(disk, scope).packs.get(name) for scope in SCOPES)
    return {key for record in records if record for key in record.snapshot.settings}


@contextmanager
def _at_table(disk: Disk, scope: str, name: str) -> Iterator[None]:
    try:
        yield
    except Refusal as error:
        path = choices_file(disk.places, scope)
        line = schema.line_of(disk.text(path) or "", name)
        raise Refusal(error.cause, error.hint, path=path, line=line) from None


def write_choice(draft: Draft, scope: str, name: str, choice: Choice) -> None:
    """Record a pack's choice. The empty choice removes the pack."""
    for key, value in msgspec.to_builtins(choice).items():
        plain = list(value) if isinstance(value, tuple) else value
        config.put(draft, scope, choices_file(draft.places, scope), ("packs", name, key), plain or None)
