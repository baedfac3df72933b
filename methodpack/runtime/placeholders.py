"""Filling `{name}` placeholders in the data of a profile."""

import re
from collections.abc import Mapping
from typing import Any


def fill(shape: Any, values: Mapping[str, Any]) -> Any:
    """Return a shape with its placeholders filled in.

    A string that is one placeholder takes the value's type, and a key whose value is None is left out.
    Values are inserted once and never scanned again, so a pack's text stays text.
    """
    if isinstance(shape, dict):
        filled = {fill(key, values): fill(value, values) for key, value in shape.items()}
        return {key: value for key, value in filled.items() if value is not None}
    if isinstance(shape, list | tuple):
        return [fill(item, values) for item in shape]
    if not isinstance(shape, str) or "{" not in shape:
        return shape
    if shape[0] == "{" and shape[-1] == "}" and shape[1:-1] in values:
        return values[shape[1:-1]]
    return re.sub(r"\{(\w+)\}", lambda match: str(values.get(match[1], match[0])), shape)
