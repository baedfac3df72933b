"""Frozen records, at a fraction of the import time of `dataclasses`."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self, dataclass_transform
else:

    def dataclass_transform(**_):
        return lambda cls: cls


@dataclass_transform(kw_only_default=True, frozen_default=True)
class TeamValue:
    """A subclass declares its fields as a dataclass does. Those that it does not know are kept."""

    REQUIRED = frozenset[str]()  # The names of the fields that have no default.

    def __init_subclass__(cls) -> None:
        cls.REQUIRED = frozenset(name for name in cls.field_names() if not hasattr(cls, name))

    def __init__(self, **fields: object) -> None:
        vars(self).update(fields)

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({vars(self)})"

    def but(self, **changes: object) -> Self:
        return type(self)(**vars(self) | changes)

    @classmethod
    def field_names(cls) -> list[str]:
        return [name for base in reversed(cls.__mro__[:-2]) for name in base.__annotations__]

    def as_json(self) -> dict[str, Any]:
        """Return every field, those with their default too."""
        return {name: getattr(self, name) for name in self.field_names()} | vars(self)
