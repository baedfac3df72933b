"""What a pack's templates are given, and the limit on the slim one. Installing and `check` share them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from methodpack.packs.model import Pack, Skill
from methodpack.runtime.gate import fixed_line

MAX_SLIM = 300


def context_of(pack: Pack, skills: Sequence[Skill], entry: Skill | None) -> dict[str, object]:
    """All but the settings."""
    return {
        "pack": {"name": pack.name, "version": pack.version, "description": pack.description},
        "entry": entry.folder if entry else None,
        "skills": [
            {"name": each.name, "folder": each.folder, "description": each.description} for each in skills
        ],
        "prefix": next((each.folder.removesuffix(each.name) for each in skills if each is not entry), ""),
    }


def combinations(pack: Pack) -> Iterator[dict[str, str]]:
    for values in product(*(setting.values for setting in pack.settings.values())):
        yield dict(zip(pack.settings, values, strict=True))


def slim_block(pack: str, text: str, settings: Mapping[str, str]) -> str:
    return f"{text}\n{fixed_line(pack, 'explicit', settings)}\n"


def slim_fits(pack: str, text: str, settings: Mapping[str, str]) -> bool:
    return len(slim_block(pack, text, settings)) <= MAX_SLIM
