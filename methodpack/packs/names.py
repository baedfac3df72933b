"""Names of packs and skills, in the form that every host accepts."""

import re
import unicodedata

from methodpack.errors import Refusal

MAX_PACK_NAME = 40
MAX_SKILL_NAME = 64
MAX_SUBAGENT_NAME = 50  # Qwen drops one with a longer name.


def kebab(text: str, limit: int) -> str:
    """Return the ASCII words of a text, joined by hyphens. The result may be empty."""
    return "-".join(re.findall("[a-z0-9]+", _without_accents(text).lower()))[:limit].rstrip("-")


def _without_accents(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def skill_name(*choices: str) -> str:
    """Return the first choice that survives in ASCII, else the first in its own script."""
    for choice in choices:
        if _without_accents(choice).isascii() and (name := kebab(choice, MAX_SKILL_NAME)):
            return name
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", next(filter(None, choices), "")).lower())
    return "-".join(words)[:MAX_SKILL_NAME].rstrip("-") or "skill"


def valid_pack_name(name: str) -> str:
    if not name or kebab(name, MAX_PACK_NAME) != name:
        raise _invalid("pack name", name)
    return name


def valid_prefix(prefix: str) -> str:
    """Return the prefix with its hyphen, whether or not it was typed with one."""
    stem = prefix.removesuffix("-")
    if prefix and (not stem or kebab(stem, MAX_PACK_NAME) != stem):
        raise _invalid("prefix", prefix)
    return f"{stem}-" if stem else ""


def _invalid(what: str, word: str) -> Refusal:
    example = kebab(word, MAX_PACK_NAME) or "my-pack"
    hint = f"Use up to {MAX_PACK_NAME} lower-case letters, digits and single hyphens, as in '{example}'."
    return Refusal(f"{word!r} is not a valid {what}", hint)
