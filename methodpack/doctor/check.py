"""The result of one check."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from methodpack.errors import Refusal

AUTOMATIC = "Run `methodpack doctor --fix`."


class Check(NamedTuple):
    name: str
    severity: Literal["ok", "warning", "error"]
    detail: str
    fix: str = ""
    host: str = ""  # Empty for what concerns no single host.

    def as_json(self) -> dict[str, object]:
        return {**self._asdict(), "ok": self.severity == "ok"}


def failed(name: str, error: Refusal | OSError, host: str = "") -> Check:
    hint = error.hint if isinstance(error, Refusal) else ""
    return Check(name, "error", str(error), hint or "Mend that and run the doctor again.", host)


def healthy(checks: Iterable[Check]) -> bool:
    """Tell whether there is no error. Warnings are about things that work, or that the user may mean."""
    return all(check.severity != "error" for check in checks)
