"""The one exception that users are meant to see. The quickest hooks load this, so it imports nothing."""


class Refusal(Exception):
    """Something a user can cause and mend. Shown as `path:line: cause`, then the hint."""

    def __init__(self, cause: str, hint: str = "", *, path: object = None, line: int | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.hint = hint
        self.path = None if path is None else str(path)
        self.line = line

    def at(self, path: object) -> "Refusal":
        """Return a copy that names the file, for errors raised by code that was given only its text."""
        return Refusal(self.cause, self.hint, path=self.path or path, line=self.line)

    def __str__(self) -> str:
        if self.path is None:
            return f"line {self.line}: {self.cause}" if self.line else self.cause
        return f"{self.path}:{self.line}: {self.cause}" if self.line else f"{self.path}: {self.cause}"


def unknown(kind: str, word: str, known: list[str]) -> Refusal:
    """Return a refusal for a mistyped name that offers the nearest one."""
    from difflib import get_close_matches  # Hooks import this module and never get here.

    if near := get_close_matches(word.lower(), known, n=1):
        return Refusal(f"unknown {kind} '{word}'", f"Did you mean '{near[0]}'?")
    return Refusal(f"unknown {kind} '{word}'", f"Choose from: {', '.join(sorted(known))}." if known else "")


def too_new(path: object) -> Refusal:
    return Refusal("written by a newer methodpack", "Upgrade methodpack.", path=path)


class naming:
    """A context that puts this file's name on any refusal that has none."""

    def __init__(self, path: object) -> None:
        self._path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: object, traceback: object) -> None:
        if isinstance(error, Refusal):
            raise error.at(self._path) from None
