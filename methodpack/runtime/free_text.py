"""Free-form settings, whose value is any one line of text.

The gate cannot render, so a template is given a placeholder, which is filled in once the value is known.
A resolved value is a Markdown code span. That keeps it inert in the mode line, and no listed word is one.
"""

import re
from collections.abc import Mapping

MAX_LENGTH = 200
HINT = f"Give one line of text, in quotes, of at most {MAX_LENGTH} characters."
# The spaces and joiners that some languages are written with, though Python calls them unprintable.
_OF_WRITING = dict.fromkeys(map(ord, "\xa0\u2009\u202f\u3000\u200c\u200d"))


def fault(value: object) -> str:
    """Return what is wrong with a value as the end of a sentence, or nothing."""
    if type(value) not in (str, int):
        return "is not text in quotes"
    if len(text := str(value).strip()) > MAX_LENGTH:
        return f"is over {MAX_LENGTH} characters"
    if not text.translate(_OF_WRITING).isprintable():
        return "has a line break, or a control or invisible character"
    return ""


def may_be_secret(variable: str) -> bool:
    """Tell whether a variable's name suggests a secret.

    A pack chooses its own name, so `token` of a pack `github` would hand GITHUB_TOKEN to the model.
    """
    return bool(re.search("TOKEN|SECRET|PASSW|CREDENTIAL|(API|ACCESS|PRIVATE)_?KEY", variable))


def quoted(text: str) -> str:
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    space = " " * ("`" in text)
    return text and f"{fence}{space}{text}{space}{fence}"


def is_quoted(value: str) -> bool:
    return value.startswith("`")


def placeholder(key: str) -> str:
    return f"{{setting:{key}}}"


def fill(text: str, settings: Mapping[str, str]) -> str:
    """Put the values in place of their placeholders, in one pass, so that no value is searched for more."""
    values = {placeholder(key): one.strip("`").strip() for key, one in settings.items() if is_quoted(one)}
    return re.sub(r"\{setting:\w+\}", lambda found: values.get(found[0], found[0]), text) if values else text
