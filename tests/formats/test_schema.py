import tomllib
from typing import Literal

import pytest
from msgspec import Struct

from methodpack.errors import Refusal
from methodpack.formats import schema


class Rule(Struct, forbid_unknown_fields=True):
    mode: Literal["auto", "explicit"] = "auto"


class Config(Struct, forbid_unknown_fields=True):
    name: str
    rules: tuple[Rule, ...] = ()
    packs: dict[str, Rule] | None = None


BROKEN = """\
nmae = "x"
[[rules]]
mode = "auto"
[[rules]]
mode = "explict"
[packs."my.kit"]
mode = 1
"""


def test_good_data_converts():
    assert schema.convert({"name": "x", "rules": [{}]}, Config, "", "c.toml") == Config("x", (Rule(),))


def test_every_problem_has_its_line_cause_and_hint():
    found = schema.problems(tomllib.loads(BROKEN), Config, BROKEN, "c.toml")
    assert [(str(problem), problem.hint) for problem in found] == [
        ("c.toml:1: unknown key 'nmae'", "Did you mean 'name'?"),
        ("c.toml:5: 'rules.mode' cannot be 'explict'", "Did you mean 'explicit'?"),
        ("c.toml:7: 'packs.my.kit.mode' must be text in quotes, not a whole number", "Mend that value."),
        ("c.toml: missing key 'name'", "Add it."),
    ]


def test_convert_raises_the_first_problem():
    with pytest.raises(Refusal, match="c.toml:1: unknown key 'nmae'"):
        schema.convert(tomllib.loads(BROKEN), Config, BROKEN, "c.toml")


@pytest.mark.parametrize(
    ("key", "line"), [("nmae", 1), ("mode", 3), ("packs", 6), ('packs."my.kit".mode', 7), ("absent", None)]
)
def test_line_of(key, line):
    assert schema.line_of(BROKEN, key) == line
