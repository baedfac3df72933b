"""Finding the files whose text holds a name."""

import re
from collections.abc import Iterable, Mapping

from methodpack.impact.syntax import word_pattern

MANY_WORDS = 20  # For more, it is quicker to split each text into its words than to search it for each.
_WORD = re.compile(rb"[\w$]+")
_SPACED = bytes(each if _WORD.match(bytes([each])) else ord(" ") for each in range(256))


class Holders:
    def __init__(self, texts: Mapping[str, bytes]) -> None:
        self._texts = texts
        self._found: dict[bytes, list[str]] = {}

    def expect(self, words: Iterable[str]) -> None:
        """Look for all of these in one pass, if they are many."""
        wanted = {each for word in words if _WORD.fullmatch(each := word.encode(errors="replace"))}
        if len(wanted) > MANY_WORDS:
            self._found |= {each: [] for each in wanted}
            for path, text in self._texts.items():
                for each in wanted.intersection(text.translate(_SPACED).split()):
                    self._found[each].append(path)

    def of(self, word: str) -> list[str]:
        if (piece := word.encode(errors="replace")) not in self._found:
            whole, texts = word_pattern(word), self._texts.items()
            self._found[piece] = [path for path, text in texts if piece in text and whole.search(text)]
        return self._found[piece]


def member_pattern(word: str) -> re.Pattern[bytes]:
    """Match a name where it can be a member's, and not in prose, in a path or as a new variable."""
    name = re.escape(word.encode(errors="replace"))
    accessed = rb"(?<=\.%s)|(?<=\[['\"]%s)" % (name, name)
    apart = b"".join(rb"(?<!%s%s)" % (each, name) for each in (rb"[\w$/@-]", b"const ", b"let ", b"var "))
    return re.compile(name + rb"(?![\w$])(?:%s|%s[ \t]*(?:[:(,}=?!<;\r\n]|/?>))" % (accessed, apart))
