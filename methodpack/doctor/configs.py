"""Checks of the config files, the environment and the profiles."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from methodpack.doctor import aegis
from methodpack.doctor.check import Check
from methodpack.errors import Refusal, unknown
from methodpack.formats.schema import line_of
from methodpack.hosts.catalog import load_catalog
from methodpack.intent import choices, config, modes
from methodpack.intent.lockfile import read_pins
from methodpack.intent.requirements import needs, remedy
from methodpack.operations.dependencies import host_gap
from methodpack.packs.model import Setting
from methodpack.runtime import activation, free_text
from methodpack.runtime.activation import ENABLED, MODE, MODES, REQUIRED, word
from methodpack.runtime.places import DEFAULT_PACK, SCOPES, Places
from methodpack.storage import Disk, Plan
from methodpack.wanted import Install

Known = dict[str, Sequence[str]]  # Each key's values; empty where any will do.


def files(places: Places) -> list[str]:
    return [
        *map(places.config_file, SCOPES),
        choices.choices_file(places, "user"),
        *places.own_configs.values(),
    ]


def unavailable(scope: str, pack: str, trouble: Refusal) -> Iterator[Check]:
    fix = f"{trouble.hint} To do without it, run `methodpack uninstall {pack} --scope {scope}`."
    yield Check("config", "error", f"{pack} at {scope} scope: {trouble}", fix.strip())


def requirements(disk: Disk, scope: str) -> Iterator[Check]:
    chosen, pins = choices.read_choices(disk, scope), read_pins(disk, scope)
    if not (found := needs(chosen, pins)):
        return
    from methodpack.intent.required import fits  # Few packs need others, and `packaging` is slow to load.

    present = {name for each in SCOPES for name in choices.read_choices(disk, each)}
    catalog = load_catalog(disk.places)
    for need in found:
        wanted, pin = need.requirement.version, pins.get(need.name)
        if need.name not in present:
            detail = f"{need.user} needs {need.name}, which is not installed"
            yield Check("requires", "error", detail, remedy(need, scope))
        elif pin and not fits(wanted, pin):
            detail = f"{need.user} needs {need.name} {wanted}, but the lock file has {pin.label}"
            yield Check("requires", "error", detail, f"Run `{choices.sync_command(scope)}`.")
        elif gap := host_gap(catalog, scope, chosen, need):
            yield Check("requires", "warning", *gap)


def well_formed(plan: Plan, path: str, installs: Sequence[Install]) -> Iterator[Check]:
    if (text := plan.draft.text(path)) is None:
        return
    document = config.read(plan.draft, path)
    # Aegis's own keys are valid in its file whether or not the pack is installed.
    known: Known = {
        MODE: MODES,
        **dict.fromkeys(("strict", ENABLED, REQUIRED), ("true", "false")),
        **aegis.KEYS,
    }
    known |= {key: setting.values for install in installs for key, setting in install.pack.settings.items()}
    tables = (
        "packs",
        "format",
        *(activation.TEAM_KEYS if path == plan.places.config_file("project") else ()),
    )
    problems = list(_problems(document, known | dict.fromkeys(tables, ()), path, text))
    known[modes.HIDDEN] = ()
    if path != plan.places.config_file("user"):
        known |= dict.fromkeys(choices.KEYS, ())
    for name in activation.table_in(document, path, ("packs",)).values:
        problems += _problems(activation.table_in(document, path, ("packs", name)).values, known, path, text)
        if name != name.lower():
            cause, hint = (
                f"[packs.{name}] is not read, since no pack's name has capitals",
                f"Write {name.lower()}.",
            )
            problems.append(Refusal(cause, hint, path=path, line=line_of(text, f"packs.{name}")))
        if path == plan.places.config_file("user") and name in plan.places.own_configs:
            hint = f"Move its keys to the top level of {plan.places.own_configs[name]}."
            problems.append(
                Refusal(f"[packs.{name}] is not read here", hint, path=path, line=line_of(text, name))
            )
    yield from (Check("config", "warning", str(problem), problem.hint) for problem in problems)
    if not problems:
        yield Check("config", "ok", path)


def _problems(table: Mapping[str, Any], known: Known, path: str, text: str) -> Iterator[Refusal]:
    for key, value in table.items():
        if key in ("disable", "disabled") and key not in known:
            problem = Refusal(f"unknown key '{key}'", f"Write `{ENABLED} = false` to switch a pack off.")
        elif key not in known:
            problem = unknown("key", key, list(known))
        elif known[key] and word(value) not in ("", *known[key]):
            problem = unknown(key, str(value), list(known[key]))
        else:
            continue
        yield Refusal(
            f"{problem.cause}, so the default applies", problem.hint, path=path, line=line_of(text, key)
        )


def environment(plan: Plan, installs: Sequence[Install]) -> Iterator[Check]:
    env, found = plan.places.env, []
    settings = {install.name: install.pack.settings for install in installs} or {DEFAULT_PACK: {}}
    for pack, own in settings.items():
        tables = activation.read_tables(plan.places, pack)
        for name in activation.variables(pack, "auto_connect"):
            if word(env.get(name, "")) not in ("", *activation.AUTO_CONNECT):
                found.append(
                    Check("environment", "warning", f"{name}={env[name]} is skipped", "Set it to 1 or 0.")
                )
        found += _override(
            activation.mode_tiers(pack, env, None, []), activation.file_tiers(MODE, tables), MODES, "auto"
        )
        for key, setting in own.items():
            if not setting.values:
                found += _free_form(pack, key, setting, env, tables)
                continue
            variables = activation.setting_tiers(pack, key, env, [])
            found += _override(variables, activation.file_tiers(key, tables), setting.values, setting.default)
    yield from found or [Check("environment", "ok", "no variable overrides the config")]


def _free_form(
    pack: str, key: str, setting: Setting, env: Mapping[str, str], tables: Sequence[activation.Table]
) -> Iterator[Check]:
    variables = activation.text_tiers(pack, key, env, [])
    stored = activation.text_tiers(pack, key, {}, tables)
    tier = activation.winner([*variables, *stored])
    if tier and tier.problem:
        yield Check(
            "environment", "warning", f"the default applies, because of {tier.problem}", free_text.HINT
        )
    else:
        yield from _override(variables, stored, (), free_text.quoted(setting.default.strip()))


def _override(
    variables: Sequence[activation.Tier],
    stored: Sequence[activation.Tier],
    values: Sequence[str],
    default: str,
) -> Iterator[Check]:
    if (tier := activation.winner(variables)) is None:
        return
    forced, otherwise = (activation.decide(tiers, values, default) for tiers in (variables, stored))
    if values and tier.value not in values:
        yield Check(
            "environment", "warning", forced.reason, f"Set it to one of {', '.join(values)}, or unset it."
        )
    elif forced.value != otherwise.value:
        detail = f"{forced.reason} overrides {otherwise.reason}"
        yield Check("environment", "warning", detail, f"Unset {tier.name} if the config should decide.")


def profiles(plan: Plan) -> Iterator[Check]:
    yield Check("profiles", "ok", f"all {len(plan.catalog)} load")
