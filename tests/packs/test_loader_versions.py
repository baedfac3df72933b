"""An old pin loads under the old rules. The literal hashes were computed with the released code."""

import pytest

from methodpack.errors import Refusal
from methodpack.packs.loader_versions import SINCE
from methodpack.packs.model import LOADER
from methodpack.packs.tree import content_hash
from tests.packs.builders import (
    LFS_POINTER,
    application,
    loaded,
    loaded_from,
    mac_zip,
    skill,
    skills,
    with_fields,
    write,
)

# For each rule, a pack that it changes.
PACKS = {
    "internal-skills": {"a/SKILL.md": with_fields("metadata:\n  internal: true")},
    "field-types": {
        "a/SKILL.md": with_fields("argument-hint: [topic]"),
        "b/SKILL.md": with_fields("argument-hint: [from] [to]", name="b"),
    },
    "ignored-files": skills("a") | {".gitignore": "*.key\n", "a/.env": "K=1\n", "a/my.key": "k\n"},
    "lfs-pointers": skills("a") | {"a/logo.png": LFS_POINTER},
    "application-root": {"SKILL.md": skill("app")} | application(),
    "zip-names": {"kit/skills/a/SKILL.md": skill("a"), "kit/skills/a/résumé 日本.md": "r\n"},
}
# The start of the hash of its sources, and of its installed files.
RELEASED = {
    "internal-skills": ("36286255232814de", "36286255232814de"),
    "field-types": ("03230f1a0e034668", "2b1443ef73339c49"),
    "ignored-files": ("e4b07ae5c80503e3", "e4b07ae5c80503e3"),
    "lfs-pointers": ("f9bf7f2343f5a2a4", "f9bf7f2343f5a2a4"),
    "application-root": ("014c17092791e899", "ce22d00b40f534c3"),
    "zip-names": ("00df253e66299f70", "347ae943be708097"),
}


def hashes(pack):
    files = {
        f"{each.folder}/{path}": content
        for each in pack.skills
        if not each.internal
        for path, content in each.files.items()
    }
    return content_hash(pack.sources)[7:23], content_hash(files)[7:23]


@pytest.mark.parametrize("rule", PACKS)
def test_the_first_loader_gives_what_the_release_gave(tmp_path, get, rule):
    source = (
        mac_zip(tmp_path / "kit.zip", PACKS[rule])
        if rule == "zip-names"
        else write(tmp_path / "kit", PACKS[rule])
    )
    tree = get(str(source)).tree
    assert hashes(loaded_from(tree, loader=1)) == RELEASED[rule]
    assert hashes(loaded_from(tree, loader=SINCE[rule])) != RELEASED[rule]


def test_the_first_loader_follows_no_dependencies(tmp_path):
    files = skills("a") | {".claude-plugin/plugin.json": '{"name": "kit", "dependencies": ["glue"]}'}
    assert [len(loaded(tmp_path, files, loader=each).requires) for each in (1, LOADER)] == [0, 1]


def test_a_pack_records_its_loader(tmp_path):
    assert [loaded(tmp_path, skills("a"), **options).loader for options in ({}, {"loader": 1})] == [LOADER, 1]


def test_a_newer_loader_is_refused(tmp_path):
    with pytest.raises(Refusal, match="newer") as refusal:
        loaded(tmp_path, skills("a"), loader=LOADER + 1)
    assert refusal.value.hint == "Upgrade methodpack."


def test_a_skill_is_internal_only_from_the_second_loader(tmp_path):
    files = {"a/SKILL.md": "---\nname: a\ndescription: d\nmetadata:\n  internal: true\n---\n"} | skills("b")
    pack = loaded(tmp_path, files)
    assert [skill.internal for skill in pack.skills] == [True, False]
    assert "--skill: a/SKILL.md" in pack.notes[0]
    assert not any(skill.internal for skill in loaded(tmp_path, loader=1).skills)
