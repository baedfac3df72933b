"""The `${NAME}` and `${NAME:-default}` by which a server names its secrets."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

ROOT = "CLAUDE_PLUGIN_ROOT"
DATA = "CLAUDE_PLUGIN_DATA"
PROJECT = "CLAUDE_PROJECT_DIR"
GIVEN = (ROOT, DATA, PROJECT)  # The launcher sets these.
_OPTION = "user_config."
_VARIABLE = r"\$\{((?:user_config\.)?[A-Za-z_][A-Za-z0-9_]*)(?::-([^}]*))?\}"


class Variable(NamedTuple):
    written: str
    key: str  # As it stands between the braces.
    default: str | None

    @property
    def is_option(self) -> bool:
        """Tell whether it is one of the plugin's `userConfig`, for which Claude Code asks the user."""
        return self.key.startswith(_OPTION)

    @property
    def name(self) -> str:
        return option_name(self.key.removeprefix(_OPTION)) if self.is_option else self.key


def option_name(key: str) -> str:
    """Return the variable in which Claude Code gives a plugin's option to its hooks."""
    return f"CLAUDE_PLUGIN_OPTION_{key.upper()}"


def pieces(text: str) -> list[str | Variable]:
    """Return a text as its variables and the plain text between them."""
    found: list[str | Variable] = []
    end = 0
    for match in re.finditer(_VARIABLE, text):
        found += [text[end : match.start()], Variable(match[0], match[1], match[2])]
        end = match.end()
    return [each for each in (*found, text[end:]) if each]


def named_in(texts: Iterable[str]) -> list[Variable]:
    """Return the variables that the user has to give."""
    found = (each for text in texts for each in pieces(text) if isinstance(each, Variable))
    return [each for each in dict.fromkeys(found) if each.name not in GIVEN]


def expand(text: str, env: Mapping[str, str]) -> str:
    """Fill in the variables. One that is unset and has no default stays as written, as in Claude Code."""

    def value(each: Variable) -> str:
        if each.default is None:
            return env.get(each.name, each.written)
        return env.get(each.name) or each.default

    return "".join(each if isinstance(each, str) else value(each) for each in pieces(text))
