"""Checking the shape of parsed JSON, for code that has no library to do it."""

from typing import Any


def fits(value: object, shape: Any) -> bool:
    """Return whether a value has a shape, which is one of these:

    - a type, or a union of types;
    - `[item]`, a list of such items;
    - `{str: item}`, an object whose values are all such items;
    - `{"key": item, "other?": item}`, an object with at least those keys, but for any that end in `?`.
    """
    if isinstance(shape, list):
        return isinstance(value, list) and all(fits(item, shape[0]) for item in value)
    if not isinstance(shape, dict):
        return isinstance(value, shape)
    if not isinstance(value, dict):
        return False
    if str in shape:
        return all(fits(item, shape[str]) for item in value.values())
    return all(
        fits(value[name], item) if (name := key.removesuffix("?")) in value else name != key
        for key, item in shape.items()
    )


def as_list(value: Any) -> list[Any]:
    """Return a list as it is, and any other value as a list of one."""
    return value if isinstance(value, list) else [value]
