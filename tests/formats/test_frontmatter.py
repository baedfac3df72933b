import pytest
from hypothesis import given
from hypothesis import strategies as st

from methodpack.errors import Refusal
from methodpack.formats import frontmatter
from tests.formats.texts import STRINGS, keeps_crlf, saved

SKILLS = [
    "# No front matter\n",
    "---\n---\n",
    "---\nname: blå😀 # x\ndescription: >-\n  a\n  b\n\n# note\nmetadata:\n  name: x\n---\nBody\n---\n",
    "---\ndescription:\nname: 'a'\n---\n",
]


@given(saved(st.sampled_from(SKILLS)), st.sampled_from(["name", "description", "metadata", "new"]), STRINGS)
def test_put_changes_one_field(text, key, value):
    fields, body = frontmatter.parse(text)
    edited = frontmatter.put(text, key, value)
    assert frontmatter.parse(edited) == (fields | {key: value}, body.removeprefix("\ufeff"))
    assert frontmatter.put(edited, key, value) == edited
    assert keeps_crlf(text, edited)


def test_scalars_are_strings_and_folded_text_is_joined():
    text = "\ufeff---\r\nversion: 1.10\r\nhidden: true\r\ndescription: >-\r\n  a\r\n  b\r\n---\r\nBody"
    assert frontmatter.parse(text) == ({"version": "1.10", "hidden": "true", "description": "a b"}, "Body")


def test_a_new_field_goes_first_and_an_old_one_stays_in_place():
    text = "---\nname: a # short\n---\n"
    assert frontmatter.put(text, "hidden", True) == "---\nhidden: true\nname: a # short\n---\n"
    assert frontmatter.put(text, "name", "no") == '---\nname: "no" # short\n---\n'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("---\nname: a\ndescription: Use when: stuck\n---\n", "line 3: invalid YAML"),
        ("---\nname: a\nname: b\n---\n", "line 3: 'name' is set twice"),
        ("---\n- a\n---\n", "not a set of fields"),
        ("---\nname: a\n", "line 1: the front matter is never closed"),
    ],
)
def test_bad_front_matter_is_refused(text, message):
    with pytest.raises(Refusal, match=message):
        frontmatter.parse(text)


def test_mend_fixes_what_hosts_drop_a_skill_for():
    text = (
        '\ufeff---\r\ndescription: Use when: "stuck"\r\n  or lost\r\nnote: |\r\n  a: b: c\r\n---\r\nx: y: z'
    )
    mended, done = frontmatter.mend(text)
    assert mended == (
        '---\r\ndescription: "Use when: \\"stuck\\" or lost"\r\nnote: |\r\n  a: b: c\r\n---\r\nx: y: z'
    )
    assert done == ["removed a byte order mark", "quoted the value of 'description', which contains ': '"]


@pytest.mark.parametrize("text", [*SKILLS, "---\nname: a # note: b\n---\n", "---\nname: [\n---\n"])
def test_mend_leaves_everything_else(text):
    assert frontmatter.mend(text) == (text, [])
