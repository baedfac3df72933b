"""gate-check. Scripts call it often, so the usual forms are answered without loading Typer or the engine."""

import json
import sys
from collections.abc import Sequence

from methodpack.errors import Refusal
from methodpack.packs.names import valid_pack_name
from methodpack.runtime import activation
from methodpack.runtime.files import read_toml
from methodpack.runtime.places import DEFAULT_PACK, SCOPES, Places, here

FLAGS = ("--status", "--json", "--why")


def run_if_plain(words: Sequence[str]) -> None:
    """Answer and exit, unless these arguments need Typer, as --help and mistakes do."""
    rest = [each for each in words if each not in FLAGS]
    pack = words[words.index("--pack") + 1] if len(rest) == 2 and rest[0] == "--pack" else None
    if not rest or pack == rest[-1]:
        sys.exit(check(pack, *(flag in words for flag in FLAGS)))


def check(pack: str | None, status: bool, as_json: bool, why: bool) -> int:
    """Print what the flags ask for, and return the exit code."""
    try:
        places = here()
        packs = _installed(places) if pack is None else [valid_pack_name(pack)]
        decisions = [activation.decide(activation.mode_chain(places, name)) for name in packs]
        decision = next((each for each in decisions if each.value == "auto"), decisions[0])
    except (Refusal, OSError) as error:
        decision = activation.Decision("auto", f"auto, because of {error}")
    word = "active" if decision.value == "auto" else "dormant"
    if as_json:
        print(json.dumps({"active": word == "active", "reason": decision.reason}, indent=2))
    elif why:
        encoding = sys.stdout.encoding  # Not every console can show every path.
        print(f"{word} - {decision.reason}".encode(encoding, "backslashreplace").decode(encoding))
    elif status:
        print(word)
    return int(word != "active")


def _installed(places: Places) -> list[str]:
    tables = (
        activation.table_in(read_toml(path), path, ("packs",)) for path in map(places.choices_file, SCOPES)
    )
    names = {
        name
        for each in tables
        for name, own in each.values.items()
        if isinstance(own, dict) and own.get("source")
    }
    return sorted(map(valid_pack_name, names)) or [DEFAULT_PACK]
