"""JSON from the scanner and the encoder inside `json`, at a fraction of that package's import time."""

from __future__ import annotations

from _json import encode_basestring_ascii, make_encoder, make_scanner

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Strict:
    """The options that `json.loads` gives to the scanner."""

    strict = True
    object_hook = object_pairs_hook = None
    parse_float = parse_constant = float
    parse_int = int


_scan: Any = make_scanner(_Strict)  # type: ignore[arg-type]


def parse(text: str) -> Any:
    """Return what `json.loads` would, from the scanner that it calls."""
    try:
        return _scan(text.lstrip(), 0)[0]
    except (StopIteration, SystemError):  # The second stands for its own error, until `json` is imported.
        raise ValueError("not JSON") from None


def spell(value: object) -> str:
    """Return a value as JSON in ASCII."""
    encode: Any = make_encoder(None, vars, encode_basestring_ascii, None, ":", ",", False, False, False)
    return "".join(encode(value, 0))
