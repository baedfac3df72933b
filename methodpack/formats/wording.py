"""Phrases that many messages share."""

from collections.abc import Iterable


def some(names: Iterable[str], limit: int = 3) -> str:
    """Name the first few, and count the rest."""
    every = list(names)
    rest = f" and {len(every) - limit} more" if len(every) > limit else ""
    return ", ".join(every[:limit]) + rest
