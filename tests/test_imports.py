"""`@file` lines in instruction files."""

import os

import pytest

from methodpack.hosts.catalog import load_catalog
from methodpack.hosts.host import host_at
from methodpack.hosts.reading import View, files_read
from methodpack.runtime.places import locate


@pytest.mark.parametrize("name", ["~/rules.md", "../rules.md"])
def test_an_import_is_followed(machine, name):
    places = locate(machine.env, str(machine.project))
    host = host_at(load_catalog(places)["claude-code"], places, "user")
    texts = {f"{places.home}/.claude/CLAUDE.md": f"See @{name}.", f"{places.home}/rules.md": "Be brief."}
    assert files_read(host, View(os.path.realpath, texts.get)) == set(texts)
