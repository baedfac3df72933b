"""Parsing a shared file once, though every pack asks about it, so that time is linear in the packs."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, TypeVar, cast

F = TypeVar("F", bound=Callable[..., Any])
MAX_LENGTH = 2**20  # A larger text would take too much memory to keep.


def remembered(function: F) -> F:
    """Keep the results of a pure function whose first argument is a text. Callers must not change them."""
    cached = lru_cache(maxsize=128)(function)

    @wraps(function)
    def call(text: str | bytes, *rest: object) -> Any:
        return (cached if len(text) <= MAX_LENGTH else function)(text, *rest)

    return cast(F, call)
