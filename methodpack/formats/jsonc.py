"""JSON that may hold comments and trailing commas. The standard library does all the parsing."""

import json
import re
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NoReturn

from methodpack.errors import Refusal
from methodpack.formats import brackets, editing
from methodpack.formats.address import Address, Route
from methodpack.formats.brackets import Brackets, MemberSpan
from methodpack.formats.lines import Splice, indent_at, number_at, past, splice, split_bom, starts_line
from methodpack.formats.patterns import regex

_STRING = r'"[^"\\]*(?:\\.[^"\\]*)*"'
_COMMENT = r"//[^\r\n]*(?![^\r\n])|/\*[^*]*\*+(?:[^/*][^*]*\*+)*/"
_BLANK = rf"[ \t\r\n]*(?:(?:{_COMMENT})[ \t\r\n]*)*"
_GAP = regex(_BLANK)
# Plain JSON is skipped in long runs, since a match per token would be slow on a large file.
# A comma straight after an opening bracket counts as plain, so that the parser rejects it.
_PLAIN = rf'[^"/,\[{{]+|{_STRING}|[\[{{](?:{_BLANK},)?|,(?!{_BLANK}[\]}}])'
_TOKEN = regex(rf"(?:{_PLAIN}){{1,1000}}|(?P<extra>{_COMMENT}|,)|.+", re.S)
_STRING_OR_CONSTANT = regex(rf"{_STRING}|(NaN|Infinity)")
_FIRST_INDENT = regex(r'\n([ \t]+)["\[{]')
_HINT = "Mend that line and run again."


def parse(text: str, strict: bool = False) -> Any:
    """Return the plain data. `strict` is for hosts that drop a file with a comment or a trailing comma."""
    _, text = split_bom(text)
    document = _JsonDocument(text)
    if strict and not document.is_plain and (extra := next(_extras(text, 0, len(text)), None)):
        what = _kind(extra)
        raise Refusal(
            f"{what}, which plain JSON does not allow", "Remove it.", line=number_at(text, extra.start())
        )
    return document.data


def liberties(text: str) -> list[str]:
    """Return which of "a comment" and "a trailing comma" the text has."""
    return sorted({_kind(extra) for extra in _extras(text, 0, len(text))})


def put(text: str, address: Address, value: Any) -> str:
    bom, body = split_bom(text)
    if past(_GAP, body, 0) == len(body):
        separator = "\n" if body and not body.endswith("\n") else ""
        empty = "{}" if address.keys else "[]"
        text = bom + splice(body, [Splice(len(body), len(body), f"{separator}{empty}\n")])
    return editing.put(_JsonDocument, text, address, value)


def drop(text: str, address: Address, before: Any = None) -> str:
    return editing.drop(_JsonDocument, text, address, before)


def _extras(text: str, start: int, end: int) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text, start, end) if token["extra"])


def _kind(extra: re.Match[str]) -> str:
    return "a trailing comma" if extra[0] == "," else "a comment"


def _blanked(text: str) -> str:
    """Return the text as plain JSON, with every value at the same offset."""
    return _TOKEN.sub(lambda token: " " * len(token[0]) if token["extra"] else token[0], text)


def _read(text: str) -> tuple[str, Any]:
    """Return the text as plain JSON, and its data. Blanking is slow, and most files do not need it."""
    try:
        return text, _load(text, text)
    except Refusal:
        plain = _blanked(text)
    return plain, _load(text, plain)


def _load(text: str, plain: str) -> Any:
    def refuse_constant(word: str) -> NoReturn:
        offset = next(found.start() for found in _STRING_OR_CONSTANT.finditer(plain) if found[1])
        raise json.JSONDecodeError(f"{word} is not a JSON value", plain, offset)

    try:
        data = json.loads(plain, parse_constant=refuse_constant)
    except json.JSONDecodeError as error:
        line = number_at(text, min(error.pos, len(text.rstrip())))
        cause = re.sub(r"( starting)? at$", "", error.msg)
        raise Refusal(f"invalid JSON: {cause}", _HINT, line=line) from None
    except RecursionError:
        raise editing.too_deep() from None
    except ValueError:
        raise Refusal("the JSON holds a number with thousands of digits", "Shorten it.") from None
    if not isinstance(data, dict | list):
        raise Refusal("the top level must be a JSON object or list", _HINT, line=1)
    editing.check_depth(data)
    return data


class _JsonDocument:
    def __init__(self, text: str) -> None:
        self.text = text
        self._root = past(_GAP, text, 0)
        self._plain, self.data = _read(text if self._root < len(text) else "{}")
        self.is_plain = self._plain is text
        self._containers: dict[Route, tuple[Brackets, list[str | int]]] = {}

    def line(self, route: Route) -> int:
        return number_at(self.text, self._member(route).start if route else self._root)

    def insert(self, parent: Route, key: str | None, value: Any) -> str:
        container, _ = self._container(parent)
        label = "" if key is None else f"{self._render(key, None)}:{self._space}"
        spreads = not parent or starts_line(self.text, self._member(parent).start)
        return brackets.append(
            self.text,
            container,
            lambda indent: label + self._render(value, indent),
            step=self._step if spreads else "",
            space=self._space,
        )

    def replace(self, route: Route, value: Any) -> str:
        start, value_start, end, _ = self._member(route)
        indent = indent_at(self.text, start)
        spread = self.text.find("\n", value_start, end) >= 0
        comments = "".join(f"{comment}\n{indent}" for comment in self._comments(value_start, end))
        new = self._render(value, indent if spread else None)
        return splice(self.text, [Splice(start, start, comments), Splice(value_start, end, new)])

    def remove(self, doomed: list[Route]) -> str:
        cuts = []
        for parent, children in editing.by_parent(doomed).items():
            container, steps = self._container(parent)
            indexes = {index for index, step in enumerate(steps) if step in children}
            cuts += brackets.removals(self.text, container, indexes, self._comments)
        return splice(self.text, cuts)

    @cached_property
    def _step(self) -> str:
        first = _FIRST_INDENT.search(self.text)
        return first[1] if first else "  "

    @cached_property
    def _space(self) -> str:
        """Return what follows a colon or a comma, which is nothing in a minified file."""
        return "" if '":' in self.text and '": ' not in self.text else " "

    def _render(self, value: Any, indent: str | None) -> str:
        colon = f":{self._space}"
        if indent is None:
            return json.dumps(value, ensure_ascii=False, separators=(f",{self._space}", colon))
        spread = json.dumps(value, ensure_ascii=False, separators=(",", colon), indent=self._step)
        return spread.replace("\n", f"\n{indent}")

    def _comments(self, start: int, end: int) -> list[str]:
        return [extra[0].replace("\r\n", "\n") for extra in _extras(self.text, start, end) if extra[0] != ","]

    def _member(self, route: Route) -> MemberSpan:
        container, steps = self._container(route[:-1])
        step = route[-1]
        if isinstance(step, int):
            return container.members[step]
        first, *others = (member for member, key in zip(container.members, steps, strict=True) if key == step)
        if others:
            cause = f"the key '{step}' is set twice, first on line {number_at(self.text, first.start)}"
            raise Refusal(cause, "Merge the two into one.", line=number_at(self.text, others[0].start))
        return first

    def _container(self, route: Route) -> tuple[Brackets, list[str | int]]:
        if route not in self._containers:
            self._containers[route] = self._scan(self._member(route).value_start if route else self._root)
        return self._containers[route]

    def _scan(self, opening: int) -> tuple[Brackets, list[str | int]]:
        """Return the members at one level, and the key or index of each."""
        text, decode = self.text, json.JSONDecoder().raw_decode
        members: list[MemberSpan] = []
        steps: list[str | int] = []
        start = past(_GAP, text, opening + 1)
        while text[start] not in "]}":
            step, value_start = len(members), start
            if text[opening] == "{":
                step, key_end = decode(self._plain, start)
                value_start = past(_GAP, text, self._plain.index(":", key_end) + 1)
            _, end = decode(self._plain, value_start)
            following = past(_GAP, text, end)
            comma = following if text[following] == "," else None
            members.append(MemberSpan(start, value_start, end, comma))
            steps.append(step)
            start = following if comma is None else past(_GAP, text, comma + 1)
        return Brackets(opening, start, members), steps
