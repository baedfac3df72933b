"""Finding the files whose text holds a name."""

import re
from collections.abc import Mapping

from methodpack.impact.syntax import word_pattern

MANY_SEARCHES = 25  # After which it pays to boil each text down to its words.
_WORD = re.compile(rb"[\w$]+")
_SPACED = bytes(each if _WORD.match(bytes([each])) else ord(" ") for each in range(256))


class Holders:
    def __init__(self, texts: Mapping[str, bytes]) -> None:
        self._texts = texts
        self._words: dict[str, bytes] = {}
        self._found: dict[str, list[str]] = {}

    def of(self, word: str) -> list[str]:
        if word not in self._found:
            self._found[word] = self._search(word)
        return self._found[word]

    def _search(self, word: str) -> list[str]:
        piece, whole = word.encode(errors="replace"), word_pattern(word)
        if len(self._found) < MANY_SEARCHES or not _WORD.fullmatch(piece):
            return [path for path, text in self._texts.items() if piece in text and whole.search(text)]
        self._words = self._words or {path: _words_of(text) for path, text in self._texts.items()}
        spaced = b" %s " % piece
        return [path for path, words in self._words.items() if spaced in words]


def _words_of(text: bytes) -> bytes:
    return b" ".join((b"", *set(text.translate(_SPACED).split()), b""))


def member_pattern(word: str) -> re.Pattern[bytes]:
    """Match a name where it can be a member's, and not in prose, in a path or as a new variable."""
    name = re.escape(word.encode(errors="replace"))
    accessed = rb"(?<=\.%s)|(?<=\[['\"]%s)" % (name, name)
    apart = b"".join(rb"(?<!%s%s)" % (each, name) for each in (rb"[\w$/@-]", b"const ", b"let ", b"var "))
    return re.compile(name + rb"(?![\w$])(?:%s|%s[ \t]*(?:[:(,}=?!<;\r\n]|/?>))" % (accessed, apart))
