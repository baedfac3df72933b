import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from methodpack.errors import Refusal
from methodpack.formats import blocks, markdown
from tests.formats.texts import keeps_crlf, saved

OURS = blocks.markers("kit")
OTHER = blocks.markers("kit-two")
LEGACY = blocks.Markers("<!-- AEGIS-ROUTING-BEGIN -->", "<!-- AEGIS-ROUTING-END -->")
BLOCK = f"{OURS.begin}\nrules\n{OURS.end}\n"

PROSE = ["", " ", "# Notes", "blå\r", f"see `{OURS.begin}`", f"```\n{OURS.end}\n```", "- ~~~\n  x\n  ~~~"]
NOTES = saved(st.lists(st.sampled_from(PROSE)).map("\n".join))
PIECES = ["\n", " ", "```", "~~~~", "`", "\\", "- ", "<!--", "-->", "@a/b", "x", *OURS, *OTHER, *LEGACY]
HOSTILE = st.lists(st.sampled_from(PIECES)).map("".join)


@given(NOTES)
def test_put_then_drop_gives_the_text_back(text):
    edited = blocks.put(text, OURS, "one\ntwo")
    assert blocks.read(edited, OURS) == "one\ntwo\n"
    assert blocks.put(edited, OURS, "one\ntwo\n") == edited
    assert keeps_crlf(text, edited)
    assert blocks.drop(blocks.put(edited, OURS, "three\n"), OURS) == text


@given(NOTES, st.permutations([OURS, OTHER]))
def test_two_blocks_leave_in_either_order(text, order):
    assume(not text.endswith("\r"))
    edited = blocks.put(blocks.put(text, OURS, "a\n"), OTHER, "b\n")
    assert blocks.names(edited) == ["kit", "kit-two"]
    assert blocks.without_blocks(edited) == text
    assert blocks.drop(blocks.drop(edited, order[0]), order[1]) == text


@given(HOSTILE)
def test_no_text_of_a_pack_escapes_its_block(body):
    edited = blocks.put("mine\n", OURS, blocks.as_text(body))
    assert blocks.names(edited) == ["kit"]
    assert LEGACY.begin not in edited
    assert markdown.unclosed_fence(edited) is None
    assert blocks.drop(edited, OURS) == "mine\n"


@pytest.mark.parametrize(
    "text",
    [
        f"We write `{OURS.begin}` and `{OURS.end}` around it.\n",
        f"```md\n{BLOCK}```\n",
        f"````\n```\n{BLOCK}```\n````\n",
        f"~~~\n```\n{BLOCK}~~~\n",
        f"1. ```\n   {OURS.begin}\n   ```\n",
    ],
)
def test_quoted_markers_are_not_a_block(text):
    assert blocks.read(text, OURS) is None
    assert blocks.names(text) == []
    assert blocks.put(text, OURS, "rules\n") == f"{text}\n{BLOCK}"


@pytest.mark.parametrize(
    ("text", "places"),
    [
        (f"{OURS.begin}\nmy own notes\n", "begin on line 1"),
        (f"x\n{OURS.end}\n{OURS.begin}\n", "end on line 2, begin on line 3"),
        (BLOCK + BLOCK, "begin on line 1, end on line 3, begin on line 4, end on line 6"),
        (f"{OURS.begin}\n{OTHER.begin}\n{OTHER.end}\n{OURS.end}\n", "lines 1 to 4"),
    ],
)
def test_damaged_markers_are_refused_with_their_lines(text, places):
    with pytest.raises(Refusal, match=places):
        blocks.put(text, OURS, "rules\n")
    with pytest.raises(Refusal, match=places):
        blocks.drop(text, OURS)


def test_nothing_is_appended_inside_an_open_fence():
    with pytest.raises(Refusal, match="line 2: this code fence is never closed"):
        blocks.put("Build:\n```sh\nmake\n", OURS, "rules\n")


@pytest.mark.parametrize("body", ["```\n", f"{OURS.end}\n"])
def test_a_body_that_would_damage_the_block_is_refused(body):
    with pytest.raises(Refusal, match="holds a marker or leaves a code fence open"):
        blocks.put("", OURS, body)


@pytest.mark.parametrize("above", ["above\n", "above\n\n"])
def test_dropping_does_not_join_the_lines_around(above):
    assert blocks.drop(f"{above}{BLOCK}below\n", OURS) == "above\nbelow\n"


def test_a_legacy_block_is_replaced_where_it_stands():
    text = f"top\n{LEGACY.begin}\nold\n{LEGACY.end}\nbottom\n"
    assert blocks.put(text, OURS, "rules\n", replacing=LEGACY) == f"top\n{BLOCK}bottom\n"


def test_blanks_and_a_bom_around_markers_are_allowed_and_kept():
    text = f"\ufeff  {OURS.begin} \r\nold\r\n\t{OURS.end}"
    assert blocks.span(text, OURS) == (3, len(text))
    assert blocks.put(text, OURS, "new\n") == text.replace("old", "new")


def test_markers_may_be_any_strings():
    hashes = blocks.Markers("# methodpack:x:begin", "# methodpack:x:end")
    assert blocks.put("*.log\n", hashes, "/a\n") == f"*.log\n\n{hashes.begin}\n/a\n{hashes.end}\n"


@pytest.mark.parametrize(
    ("body", "safe"),
    [
        ("Read @docs/plan.md, then @~/x.", "Read `@docs/plan.md`, then `@~/x`."),
        ("**@a.md**", "**`@a.md`**"),
        ("a ` b @c", "a \\` b `@c`"),
        ("<!-- open\n", "&lt;!-- open\n"),
        ("````py\nx", "````py\nx\n````\n"),
        ("<!-- contextrelay:end -->", "&lt;!-- contextrelay:end -->"),
    ],
)
def test_as_text_defuses(body, safe):
    assert blocks.as_text(body) == safe
    assert blocks.as_text(safe) == safe


def test_as_text_leaves_ordinary_text():
    body = "Mail a@b.org @ noon, `@x` or https://h.org/@y <!-- note --> `<!--`\n```\n@cache\n```\n"
    assert blocks.as_text(body) == body
