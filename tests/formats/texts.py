"""Strategies for the ways in which people save the same file."""

from hypothesis import strategies as st

KEYS = st.sampled_from(["a", "b", "hooks", "two words", "blå"])
STRINGS = st.text("ab #/*\"'\\,:[]{}=-\n\r\tø😀\x1b\x7f\x85", max_size=6)
SCALARS = st.one_of(st.booleans(), st.integers(-9, 99), STRINGS)
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=5,
)


@st.composite
def saved(draw, texts):
    """LF, CRLF or mixed endings, with or without a BOM and a final newline."""
    text = draw(texts)
    if draw(st.booleans()):
        text = text.removesuffix("\n")
    text = text.replace("\n", "\r\n", draw(st.sampled_from([0, -1, 1])))
    return draw(st.sampled_from(["", "\ufeff"])) + text


def keeps_crlf(before, after):
    all_crlf = "\r\n" in before and "\n" not in before.replace("\r\n", "")
    return not all_crlf or "\n" not in after.replace("\r\n", "")
