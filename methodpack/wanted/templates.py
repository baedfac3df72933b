"""Rendering templates. Results are kept in the receipt, since Jinja is a quarter of a run's time."""

import json
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, reduce
from operator import getitem
from typing import Any, cast

from methodpack import __version__, bundled
from methodpack.errors import Refusal
from methodpack.formats.patterns import regex
from methodpack.storage import digest

_NAME = regex(r"\{\{ (\w+(?:\.\w+)?) \}\}")
_NEEDS_JINJA = ("{{", "{%", "{#", "\r")
_MAX_PLAIN = 20_000  # The sandbox has the limits, and screens text that is not ASCII.


@cache
def template(name: str) -> str:
    try:
        return (bundled.TEMPLATES / name).read_text("utf-8")
    except FileNotFoundError:
        raise Refusal(f"a profile names the template '{name}', which does not exist") from None


def as_first_released(name: str) -> str:
    """Return the template for a pin of the first release, whose committed files must stay as they are."""
    return old if (bundled.TEMPLATES / (old := f"first-release/{name}")).exists() else name


class Renderer:
    def __init__(self, earlier: Mapping[str, str] = {}) -> None:
        self.earlier = earlier  # Results by the digest of all that went in.
        self.results: dict[str, str] = {}

    def file(self, name: str, context: Mapping[str, object]) -> str:
        return self.text(template(name), context, name, metered=False)

    def text(self, source: str, context: Mapping[str, object], origin: str, metered: bool = True) -> str:
        key = digest(json.dumps([__version__, source, context], sort_keys=True).encode())
        if key in self.earlier:
            self.results[key] = self.earlier[key]
        elif key not in self.results:
            self.results[key] = _render(source, context, origin, metered)
        return self.results[key]


def _render(source: str, context: Mapping[str, object], origin: str, metered: bool) -> str:
    """Render a template. One that only fills in plain text is spared the time that Jinja takes to load."""
    pieces = _NAME.split(source)
    if not any(mark in piece for piece in pieces[::2] for mark in _NEEDS_JINJA):
        with suppress(LookupError, TypeError):
            pieces[1::2] = [reduce(getitem, name.split("."), cast(Any, context)) for name in pieces[1::2]]
            if sum(map(len, pieces)) <= _MAX_PLAIN and (text := "".join(pieces)).isascii():
                return text
    from methodpack.packs.sandbox import render

    return render(source, context, origin, metered)
