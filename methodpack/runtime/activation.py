"""The precedence chain that decides a pack's mode and settings, for the gate and for every command."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from methodpack.errors import Refusal
from methodpack.runtime import free_text
from methodpack.runtime.files import decode, parse_toml, read_config, read_toml, read_untrusted
from methodpack.runtime.places import Places
from methodpack.runtime.shapes import fits

MODE = "activation_mode"
MODES = ("auto", "explicit")
ENABLED, REQUIRED = "enabled", "required"
DISABLING = f"`{ENABLED} = false`"
# The top-level keys of a project's config that the team pack reads.
TEAM_KEYS = (
    "project",
    "areas",
    "owners",
    "contracts",
    "depends",
    "collision",
    "privacy",
    "impacts",
    "handoff",
)
AUTO_CONNECT = {
    **dict.fromkeys(("1", "true", "yes", "on"), "auto"),
    **dict.fromkeys(("0", "false", "no", "off"), "explicit"),
}
MAX_PROJECT_CONFIG_BYTES = 128 * 2**10  # Even the slowest TOML of this size leaves the gate its time.

Marker = Mapping[str, Any]


class Table(NamedTuple):
    """A place in a config file where a mode and settings can stand."""

    path: str
    keys: tuple[str, ...]
    values: Mapping[str, Any]
    problem: str = ""  # Why the file cannot be read.

    @property
    def name(self) -> str:
        return f"{self.path} [{'.'.join(self.keys)}]" if self.keys else self.path


class Tier(NamedTuple):
    name: str
    value: str  # Empty when unset.
    problem: str = ""


class Decision(NamedTuple):
    value: str
    reason: str


def table_places(places: Places, scope: str, pack: str) -> list[tuple[str, tuple[str, ...]]]:
    """Return where one scope's config speaks of a pack: its own entry, then the top level."""
    path = places.config_file(scope)
    if scope == "user" and pack in places.own_configs:
        return [(places.own_configs[pack], ()), (path, ())]
    return [(path, ("packs", pack)), (path, ())]


def table_in(document: Any, path: str, keys: tuple[str, ...]) -> Table:
    for key in keys:
        document = document.get(key, {})
        if not isinstance(document, dict):
            raise Refusal(f"'{key}' must be a table", f"Write it as [{'.'.join(keys)}].", path=path)
    return Table(path, keys, document)


def read_tables(places: Places, pack: str) -> list[Table]:
    """Return the tables that speak of a pack, in order of precedence. A broken file is a table's problem."""
    documents: dict[str, Any] = {}
    tables = []
    for scope in ("local", "project", "user"):
        for path, keys in table_places(places, scope, pack):
            try:
                if path not in documents:
                    documents[path] = read_toml(path) if scope == "user" else _read_project_config(path)
                tables.append(table_in(documents[path], path, keys))
            except (Refusal, OSError) as error:
                tables.append(Table(path, keys, {}, str(error)))
    return tables


def _read_project_config(path: str) -> dict[str, Any]:
    return parse_toml(decode(read_untrusted(path, MAX_PROJECT_CONFIG_BYTES) or b"", path), path)


def parse_marker(data: bytes) -> Marker:
    """Return a marker's label and packs, None for all. One made or damaged by hand still means attached."""
    try:
        found = json.loads(data)
    except (ValueError, RecursionError):
        found = {}
    return {
        "packs": found["packs"] if fits(found, {"packs": [str]}) else None,
        "label": found["label"] if fits(found, {"label": str}) else "",
    }


def read_marker(places: Places) -> Marker | None:
    data = read_config(places.marker_file()) if os.path.isdir(f"{places.state}/activation") else None
    return None if data is None else parse_marker(data)


def word(value: object) -> str:
    """Return a config value in the form in which it is compared."""
    return str(value).strip().lower()


def variables(pack: str, key: str) -> list[str]:
    return [f"{owner}_{key}".upper().replace("-", "_") for owner in (pack, "methodpack")]


def all_variables(pack: str, settings: Iterable[str] = ()) -> list[str]:
    """Return every variable that can decide a pack's mode, or one of these settings."""
    return [name for key in (MODE, "auto_connect", *settings) for name in variables(pack, key)]


def file_tiers(key: str, tables: Sequence[Table]) -> list[Tier]:
    return [Tier(table.name, word(table.values.get(key, "")), table.problem) for table in tables]


def setting_tiers(pack: str, key: str, env: Mapping[str, str], tables: Sequence[Table]) -> list[Tier]:
    return [Tier(name, word(env.get(name, ""))) for name in variables(pack, key)] + file_tiers(key, tables)


def text_tiers(pack: str, key: str, env: Mapping[str, str], tables: Sequence[Table]) -> list[Tier]:
    """Return the tiers of a free-form setting. A value that will not do is its tier's problem."""

    def tier(name: str, value: object, problem: str = "") -> Tier:
        if fault := free_text.fault(value):
            return Tier(name, "", f"{name}, where {key} {fault}")
        return Tier(name, free_text.quoted(str(value).strip()), problem)

    names = [name for name in variables(pack, key) if not free_text.may_be_secret(name)]
    return [
        *(tier(name, env.get(name, "")) for name in names),
        *(tier(table.name, table.values.get(key, ""), table.problem) for table in tables),
    ]


def disabling(tables: Sequence[Table]) -> Table | None:
    """Return the table that switches the pack off, if the first to speak of that does."""
    saying = next((each for each in tables if word(each.values.get(ENABLED)) in ("true", "false")), None)
    return saying if saying and word(saying.values[ENABLED]) == "false" else None


def silences(places: Places, pack: str, scope: str, tables: Sequence[Table] = ()) -> bool:
    """Return whether even the hooks and servers that run in any mode are off.

    A repository can come with any config, so it takes the user's own command to stop their brake.
    """
    table = disabling(tables or read_tables(places, pack))
    if (
        table is None
        or scope != "user"
        or table.path in (places.config_file("user"), places.own_configs.get(pack))
    ):
        return table is not None
    return os.path.exists(places.disabled_file(pack))


def is_required(places: Places, tables: Sequence[Table]) -> bool:
    """Return whether the project wants the pack's rules followed in any mode."""
    own = (each for each in tables if each.path == places.config_file("project"))
    return next((word(each.values[REQUIRED]) for each in own if REQUIRED in each.values), "") == "true"


def mode_tiers(
    pack: str, env: Mapping[str, str], marker: Marker | None, tables: Sequence[Table]
) -> list[Tier]:
    attached = marker is not None and (marker["packs"] is None or pack in marker["packs"])
    off = disabling(tables)
    return [
        *([Tier(f"{DISABLING} in {off.name}", "explicit")] if off else []),
        *setting_tiers(pack, MODE, env, []),
        *(
            Tier(name, AUTO_CONNECT.get(word(env.get(name, "")), ""))
            for name in variables(pack, "auto_connect")
        ),
        Tier("attach marker", "auto" if attached else ""),
        *file_tiers(MODE, tables),
    ]


def mode_chain(places: Places, pack: str) -> list[Tier]:
    return mode_tiers(pack, places.env, read_marker(places), read_tables(places, pack))


def winner(tiers: Sequence[Tier]) -> Tier | None:
    return next((tier for tier in tiers if tier.value or tier.problem), None)


def decide(tiers: Sequence[Tier], values: Sequence[str] = MODES, default: str = "auto") -> Decision:
    """Return the value of the first tier that is set, or the default if that cannot be understood."""
    tier = winner(tiers)
    if tier is None:
        return Decision(default, f"default ({default})")
    if tier.problem:
        return Decision(default, f"{default}, because of {tier.problem}")
    if values and tier.value not in values:
        return Decision(default, f"{default}, because {tier.name} has the unknown value {tier.value!r}")
    verdict = "disabled by" if tier.name.startswith(DISABLING) else f"{tier.value} from"
    return Decision(tier.value, f"{verdict} {tier.name}")


def decide_setting(
    pack: str, key: str, values: Sequence[str], default: str, env: Mapping[str, str], tables: Sequence[Table]
) -> Decision:
    """Decide one of a pack's settings. Without `values` it is free-form."""
    if values:
        return decide(setting_tiers(pack, key, env, tables), values, default)
    return decide(text_tiers(pack, key, env, tables), (), free_text.quoted(default.strip()))


def resolve(
    places: Places, pack: str, settings: Mapping[str, Any], tables: Sequence[Table] = ()
) -> tuple[Decision, dict[str, str]]:
    """Return a pack's mode here and now, and the value of each of its `settings`."""
    tables = tables or read_tables(places, pack)
    values = {
        key: decide_setting(pack, key, spec["values"], spec["default"], places.env, tables).value
        for key, spec in settings.items()
    }
    return decide(mode_tiers(pack, places.env, read_marker(places), tables)), values
