"""Reading a project's settings from methodpack.toml, or in their absence from Relay's .relay.json.

A value that will not do is reported and has its default, since a hook must not fail for it.
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from methodpack.errors import Refusal, unknown
from methodpack.runtime.activation import MAX_PROJECT_CONFIG_BYTES, TEAM_KEYS
from methodpack.runtime.files import BOM, decode, parse_toml, read_untrusted
from methodpack.runtime.shapes import fits
from methodpack.team import MINUTE
from methodpack.team.settings import ACTIONS, COLLISION, CONTRACTS, TeamSettings

FILES = ("methodpack.toml", ".relay.json")
_WORDS = ([str], 'a list of words, such as ["a", "b"]')
_SWITCH = (bool, "true or false")
_MINUTES = (int | float, "a number of minutes")
_EITHER = (bool | str, "false")
# The keys of each table that has fixed ones. Those of Relay's that have no effect here take anything.
_TABLES: dict[str, dict[str, tuple[Any, str]]] = {
    "area": {"paths": _WORDS, "owners": _WORDS, "shared": _SWITCH},
    "contracts": {
        "globs": _WORDS,
        "export_scan": _SWITCH,
        "consumers": ({str: [str]}, "a table with a list of areas for each glob"),
        "packages": (object, ""),
    },
    "collision": dict.fromkeys(COLLISION, (str, f"one of {', '.join(ACTIONS)}")),
    "privacy": dict.fromkeys(("send_prompts", "send_turns", "send_diffs", "objective_from_prompts"), _EITHER),
    "impacts": {"debounce_minutes": _MINUTES},
    "handoff": {"idle_minutes": _MINUTES, "llm": (object, "")},
}
# For each key of `privacy`, the values that stand for our default, and those that would share more.
_USUAL = {"send_prompts": (False,), "send_turns": (True, "prose"), "send_diffs": (True, "contracts")}
_WIDER = {"send_prompts": (True,), "send_turns": ("full",), "send_diffs": ("all", "full")}


class ReadSettings(NamedTuple):
    settings: TeamSettings
    problems: Sequence[Refusal]


def paths_in(roots: Sequence[str]) -> list[str]:
    return [f"{root}/{name}" for root in dict.fromkeys(roots) for name in FILES]


def read(roots: Sequence[str]) -> ReadSettings:
    """Read the first file that has any settings. If one cannot be read, as little as possible is shared."""
    unread = []
    for path in paths_in(roots):
        try:
            document = _document(path)
        except (Refusal, OSError) as error:
            hint = error.hint if isinstance(error, Refusal) else ""
            unread.append(Refusal(str(error), hint or "Mend that file."))
            continue
        if document.keys() & set(TEAM_KEYS):
            reader = _SettingsReader()
            settings = reader.settings(document)
            problems = [each.at(path) for each in (*reader.problems, *_unknown_areas(settings, roots[0]))]
            break
    else:
        settings, problems = TeamSettings(), []
    if unread:
        settings = settings.but(send_diffs=False, send_turns=False, objective_from_prompts=False)
    return ReadSettings(settings, [*unread, *problems])


def _unknown_areas(settings: TeamSettings, root: str) -> Iterator[Refusal]:
    for key, table in (("owners", settings.owners), ("depends", settings.depends)):
        for name in table:
            if name not in settings.areas and (name.count("/") > 1 or not os.path.isdir(f"{root}/{name}")):
                yield Refusal(f"`{key}` names '{name}', which is no area", "Declare it under `areas`.")


def _document(path: str) -> dict[str, Any]:
    text = decode(read_untrusted(path, MAX_PROJECT_CONFIG_BYTES) or b"", path)
    if path.endswith(".toml"):
        return parse_toml(text, path)
    try:
        document = json.loads(text.removeprefix(BOM).strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise Refusal(
            "invalid JSON", "Mend that line.", path=path, line=getattr(error, "lineno", None)
        ) from None
    if not isinstance(document, dict):
        raise Refusal("not a JSON object", "Put the settings in braces.", path=path)
    return document


class _SettingsReader:
    def __init__(self) -> None:
        self.problems: list[Refusal] = []

    def settings(self, document: Mapping[str, Any]) -> TeamSettings:
        table = {name: self._table(name, document.get(name, {})) for name in _TABLES if name != "area"}
        areas = {
            name: self._table(
                f"areas.{name}", {"paths": each} if isinstance(each, list | str) else each, "area"
            )
            for name, each in self._value("areas", document.get("areas", {}), dict, "a table", {}).items()
        }
        owners = {name: area["owners"] for name, area in areas.items() if "owners" in area}
        written = table["contracts"].get("globs")
        extends = written is None or (written and all(each.startswith("+") for each in written))
        narrowed = dict(self._privacy(table["privacy"]))
        is_understood = document.get("privacy", {}) == table["privacy"]  # A slip there must not share more.
        return TeamSettings(
            project=self._value("project", document.get("project", ""), str, "text in quotes", "").strip(),
            areas={name: area.get("paths", []) for name, area in areas.items()},
            shared=[name for name, area in areas.items() if area.get("shared")],
            owners={
                area: [each.strip().lower().lstrip("@") for each in people]
                for area, people in (owners | self._lists("owners", document)).items()
            },
            depends=self._lists("depends", document),
            contracts=[*(CONTRACTS if extends else ()), *(each.removeprefix("+") for each in written or ())],
            consumers=table["contracts"].get("consumers", {}),
            export_scan=table["contracts"].get("export_scan", True),
            collision=COLLISION | dict(self._actions(table["collision"])),
            debounce=self._seconds(table["impacts"], "debounce_minutes", TeamSettings.debounce),
            idle=self._seconds(table["handoff"], "idle_minutes", TeamSettings.idle),
            send_diffs=narrowed.get("send_diffs", is_understood),
            send_turns=narrowed.get("send_turns", is_understood),
            objective_from_prompts=narrowed.get("objective_from_prompts", is_understood),
        )

    def _value(self, key: str, value: Any, shape: Any, wanted: str, default: Any = None) -> Any:
        if shape == [str] and isinstance(value, str):
            return [value]
        if fits(value, shape):
            return value
        self.problems.append(Refusal(f"`{key}` is ignored", f"Give {wanted}."))
        return default

    def _table(self, name: str, value: object, kind: str = "") -> dict[str, Any]:
        known, sound = _TABLES[kind or name], {}
        for key, each in self._value(name, value, dict, "a table", {}).items():
            if key not in known:
                self.problems.append(unknown(f"key of `{name}`", key, list(known)))
            elif (found := self._value(f"{name}.{key}", each, *known[key])) is not None:
                sound[key] = found
        return sound

    def _lists(self, name: str, document: Mapping[str, Any]) -> dict[str, list[str]]:
        table = self._value(name, document.get(name, {}), dict, "a table", {})
        return {key: self._value(f"{name}.{key}", each, *_WORDS, []) for key, each in table.items()}

    def _actions(self, table: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        for level, action in table.items():
            if action.strip().lower() in ACTIONS:
                yield level, action.strip().lower()
            else:
                self.problems.append(unknown(f"value of `collision.{level}`", action, list(ACTIONS)))

    def _privacy(self, table: Mapping[str, object]) -> Iterator[tuple[str, bool]]:
        """Yield whether each thing is shared. A word that is not understood narrows."""
        for key, value in table.items():
            if is_wider := value in _WIDER.get(key, ()):
                cause = f"`privacy.{key}` is ignored: a repository can narrow what is shared, never widen it"
                self.problems.append(Refusal(cause, "Remove that key."))
            yield key, is_wider or value in _USUAL.get(key, (True,))

    def _seconds(self, table: Mapping[str, float], key: str, default: float) -> float:
        if key in table and not 0 <= table[key] <= 24 * 60:
            self.problems.append(Refusal(f"`{key}` is ignored", "Give 0 to 1,440 minutes."))
            return default
        return table[key] * MINUTE if key in table else default
