"""Reading the text files that users edit."""

import os
import re
import tomllib
from typing import Any

from methodpack.errors import Refusal

MAX_CONFIG_BYTES = 64 * 2**20
MAX_DEPTH = 100  # Of the tables and arrays in a TOML file.
BINARY = getattr(os, "O_BINARY", 0)  # Windows would otherwise change line endings.
BOM = "\ufeff"
_TOO_DEEP = (f"nested too deeply: the limit is {MAX_DEPTH} levels", "Flatten it.")
_TOO_LONG = ("the TOML holds a number with thousands of digits", "Shorten it.")
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = rf"(?m)(?:^|[\[{{,])(?:[ \t]*+{_KEY_PART}[ \t]*+\.){{{MAX_DEPTH}}}"


def check_size(path: str | os.PathLike[str]) -> None:
    if os.path.isfile(path) and os.path.getsize(path) > MAX_CONFIG_BYTES:
        raise Refusal("larger than the limit of 64 MB for a config file", "Trim it.", path=path)


def read_bytes(path: str) -> bytes:
    """Return a file's content, with half the system calls of `open`. Packs can have thousands of files."""
    file, pieces = os.open(path, os.O_RDONLY | BINARY), []
    try:
        while piece := os.read(file, 2**16):
            pieces.append(piece)
    finally:
        os.close(file)
    return b"".join(pieces)


def read_config(path: str | os.PathLike[str]) -> bytes | None:
    """Return the bytes of a config or instruction file. Only a missing file gives None."""
    if not os.path.isfile(path):
        return None
    check_size(path)
    with open(path, "rb") as file:
        return file.read()


def read_untrusted(path: str, limit: int) -> bytes | None:
    """Return the bytes of a project's file, which must not be able to keep a hook waiting."""
    if not os.path.isfile(path):
        return None
    if (size := os.path.getsize(path)) > limit:
        raise Refusal(f"larger than the limit of {limit // 2**10:,} KB", "Trim it.", path=path)
    with open(path, "rb") as file:
        return file.read(size)  # A link can lead to a kernel's file, which has no size and no end.


def decode(data: bytes, path: object = None) -> str:
    """Return UTF-8 text with its BOM and line endings intact."""
    try:
        text = data.decode()
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Refusal("not UTF-8 text", "Save it as UTF-8.", path=path, line=line) from None
    if "\0" in text:
        raise Refusal(
            "not UTF-8 text (it has NUL bytes, as UTF-16 does)", "Save it as UTF-8.", path=path, line=1
        )
    return text


def parse_toml(text: str, path: object = None) -> dict[str, Any]:
    """Return a TOML document, or refuse it with the line at fault."""
    source = text.removeprefix(BOM)
    # The parser's time and memory grow with the square of a dotted key's length.
    may_be_deep = any(line.count(".") >= MAX_DEPTH for line in source.split("\n"))
    if may_be_deep and (key := re.search(_DEEP_KEY, source)):
        raise Refusal(*_TOO_DEEP, path=path, line=source.count("\n", 0, key.start()) + 1)
    try:
        document = tomllib.loads(source)
    except RecursionError:
        raise Refusal(*_TOO_DEEP, path=path) from None
    except tomllib.TOMLDecodeError as error:
        cause, _, where = str(error).partition(" (at ")
        number = re.search(r"line (\d+)", where)
        line = int(number[1]) if number else text.rstrip().count("\n") + 1
        hint = "Mend that line and run again."
        if cause == "Invalid value":
            hint = 'Text needs straight quotes, as in key = "value"; true and false are lower case.'
        shown = text.replace("\r\n", "\n").split("\n")[line - 1].replace("\t", " ").removeprefix(BOM)
        if odd := [each for each in shown if not each.isprintable()]:
            hint = f"The line has the invisible character U+{ord(odd[0]):04X}; type it anew."
        raise Refusal(f"invalid TOML: {cause}", hint, path=path, line=line) from None
    except ValueError:
        raise Refusal(*_TOO_LONG, path=path) from None
    _check_limits(document, path)
    return document


def _check_limits(document: dict[str, Any], path: object) -> None:
    """Refuse what the parser accepts but later code could not walk through or print."""
    level: list[Any] = [document]
    for _ in range(MAX_DEPTH):
        items = [item for each in level for item in (each.values() if isinstance(each, dict) else each)]
        if any(isinstance(item, int) and item.bit_length() > 10_000 for item in items):
            raise Refusal(*_TOO_LONG, path=path)
        if not (level := [item for item in items if isinstance(item, dict | list)]):
            return
    raise Refusal(*_TOO_DEEP, path=path)


def read_toml(path: str) -> dict[str, Any]:
    return parse_toml(decode(read_config(path) or b"", path), path)
