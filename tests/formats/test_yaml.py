import pytest
from hypothesis import given
from hypothesis import strategies as st

from methodpack.errors import Refusal
from methodpack.formats import yaml
from methodpack.formats.address import Address, find
from tests.formats.texts import VALUES, keeps_crlf, saved

ROW = Address(tag="kit-gate")
OURS = {"id": "kit-gate"}
POLICY = Address(("policy", "allow_implicit_invocation"))

LISTS = [
    "[]\n",
    "# none yet\n[] # really\n",
    "---\n- id: blå😀 # first\n\n# last\n",
    "- id: a\n  path: !!js process.cwd() + '/x'\n",
    "  - &base {id: a}\n  - *base\n",
    "-\n  # why\n  id: a\n-\n",
    "- text: |\n    # kept\n    - too\n# end\n",
    "- text: |+\n    a\n\n\n# end\n",
    "[a, b]\n",
    "[\n  a, # one\n  b,\n]\n...\n",
]
MAPPINGS = [
    "",
    "# only a comment\n",
    "{}\n",
    "interface:\n    name: Blå # shown\n",
    "policy:\n  products: [a]\n\n# tools\ntools:\n- a\n",
    "policy: {}\n",
    "policy: {a: 1}\nprompt: >\n  folded\n",
    "base: &base {a: 1}\npolicy:\n  <<: *base\n",
    "prompt: |\n  text\n",
]


@given(saved(st.sampled_from(LISTS)), VALUES, VALUES)
def test_a_row_comes_changes_and_goes_without_a_trace(text, first, second):
    edited = yaml.put(text, ROW, {**OURS, "x": first})
    assert find(yaml.parse(edited), ROW) == [{**OURS, "x": first}]
    assert yaml.put(edited, ROW, {**OURS, "x": first}) == edited
    assert keeps_crlf(text, edited)
    assert yaml.drop(yaml.put(edited, ROW, {**OURS, "x": second}), ROW, yaml.parse(text)) == text


@given(saved(st.sampled_from(MAPPINGS)), VALUES, VALUES)
def test_a_key_comes_changes_and_goes_without_a_trace(text, first, second):
    edited = yaml.put(yaml.put(text, POLICY, first), POLICY, second)
    assert find(yaml.parse(edited), POLICY) == [second]
    assert yaml.drop(edited, POLICY, yaml.parse(text)) == text


def test_an_empty_list_becomes_rows():
    edited = yaml.put("# patches\n[]\n", ROW, {"insert": [{"id": "kit-gate", "name": "/a b/x.js"}]})
    assert edited == '# patches\n- insert:\n    - id: kit-gate\n      name: "/a b/x.js"\n'


@pytest.mark.parametrize("text", ["", "# nothing yet\n"])
def test_dropping_the_last_row_leaves_a_list(text):
    assert yaml.drop(yaml.put(text, ROW, OURS), ROW) == f"{text}[]\n"


def test_copies_collapse_and_comments_in_a_dropped_row_stay():
    text = "- id: kit-gate\n- id: other\n- id: kit-gate # one\n  # two\n  x: '# no'\n"
    assert yaml.put(text, ROW, OURS) == "- id: kit-gate\n- id: other\n# one\n# two\n"


def test_a_key_follows_the_indentation_of_the_file():
    text = "interface:\n    name: x\n"
    assert yaml.put(text, POLICY, False) == f"{text}policy:\n    allow_implicit_invocation: false\n"


def test_a_changed_value_keeps_its_comment():
    text = "policy:\n  allow_implicit_invocation:  true  # why\n"
    assert yaml.put(text, POLICY, False) == text.replace("true", "false")


def test_a_mapping_that_was_there_before_stays():
    text = "policy:\n  allow_implicit_invocation: true\n"
    assert yaml.drop(text, POLICY, yaml.parse(text)) == "policy: {}\n"


def test_unknown_tags_are_read_as_written():
    assert yaml.parse("- !!js a + b\n- !x {on: 2020-13-45}\n- !y [1]") == ["a + b", {True: "2020-13-45"}, [1]]


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: c: d\n", "line 2: invalid YAML"),
        ("a: 1\n---\nb: 2\n", "line 2: invalid YAML"),
        ("ø: 1\nb: \x01\n", "line 2: invalid YAML: a control character"),
        ("a: !!int x\n", "does not fit its type"),
        ("a: 1\npolicy: [x]\n", "line 2: 'policy' must be a table"),
        ("policy: {}\npolicy: {}\n", "line 2: the key 'policy' is set twice"),
        ("a: &a {x: 1}\npolicy: *a\n", "line 2: this value comes from an alias"),
        ("policy: &a {x: 1}\nb: *a\n", "without changing something else"),
        ("a: &a [*a]\n", "aliases expand"),
        pytest.param(BOMB, "aliases expand", id="bomb"),
        pytest.param("[" * 5000, "nest", id="deep"),
    ],
)
def test_what_cannot_be_edited_is_refused(text, message):
    with pytest.raises(Refusal, match=message):
        yaml.put(text, POLICY, False)
