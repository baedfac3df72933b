"""Reading the text files that users edit."""

import os
import re
import tomllib
from typing import Any

from methodpack.errors import Refusal

MAX_CONFIG_BYTES = 64 * 2**20
BOM = "\ufeff"


def check_size(path: str | os.PathLike[str]) -> None:
    if os.path.isfile(path) and os.path.getsize(path) > MAX_CONFIG_BYTES:
        raise Refusal("larger than the limit of 64 MB for a config file", "Trim it.", path=path)


def read_config(path: str | os.PathLike[str]) -> bytes | None:
    """The bytes of a config or instruction file. Only a missing file gives None."""
    if not os.path.isfile(path):
        return None
    check_size(path)
    with open(path, "rb") as file:
        return file.read()


def decode(data: bytes, path: object = None) -> str:
    """UTF-8 text with its BOM and line endings intact."""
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
    try:
        return tomllib.loads(text.removeprefix(BOM))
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


def read_toml(path: str) -> dict[str, Any]:
    return parse_toml(decode(read_config(path) or b"", path), path)
