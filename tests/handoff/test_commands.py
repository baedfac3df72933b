"""The commands: between teammates, to another host, and under dry run and undo."""

import json
import os
import tomllib

import pytest

from methodpack import bundled
from methodpack.handoff.settings import SETTINGS
from tests.handoff.talk import Talk, files_holding, handoffs
from tests.machine import Machine, read, write

REMOTE = "example.com/team/shop"


def exported(machine):
    machine.run("handoff", "create", "--goal", "Ship coupons")
    machine.run("handoff", "export", "--output", machine.root / "handoff.json")
    (own,) = machine.run("handoff", "trust", "--json").json["keys"]
    return machine.root / "handoff.json", own["key"]


def teammate(machine, *flags):
    machine.git("clone", *flags, f"file://{machine.project}", machine.root / "receivers-copy")
    return Machine(machine.root / "receiver", project=machine.root / "receivers-copy")


def fake_host(machine, program):
    script = '#!/bin/sh\necho "started with $* in $HANDOFF_ACTIVATION_MODE mode"; exit 7\n'
    write(machine.root / "bin" / program, script).chmod(0o755)
    machine.env["PATH"] = f"{machine.root / 'bin'}:{os.defpath}"


def test_a_teammate_trusts_the_key_imports_and_carries_on(shop):
    file, key = exported(shop)
    write(file, read(file).replace("\n", "\r\n"))
    receiver = teammate(shop)
    receiver.run("install", "handoff", "--host", "codex")
    assert f"handoff trust {key}" in receiver.run("handoff", "import", file, code=1).err

    receiver.run("handoff", "trust", key, "--name", "sender")
    receiver.run("handoff", "import", file)

    assert "signed by sender\n| Goal: Ship coupons" in Talk(receiver, "codex").start()
    assert "here already" in receiver.run("handoff", "import", file).out
    assert [each["state"] for each in handoffs(receiver)] == ["delivered"]
    receiver.run("handoff", "trust", key, "--remove")
    assert receiver.run("handoff", "verify", "--json", code=1).json["ok"] is False


def test_a_shallow_clone_is_known_by_its_remote_however_that_is_written(shop):
    shop.commit()
    shop.git("remote", "add", "origin", f"https://user@{REMOTE}")
    file, key = exported(shop)
    receiver = teammate(shop, "--depth=1")
    receiver.run("handoff", "trust", key)
    assert "another project" in receiver.run("handoff", "verify", file, code=1).err

    for url in (f"git@{REMOTE.replace('/', ':', 1)}.git", f"ssh://git@{REMOTE.replace('/', ':22/', 1)}/"):
        receiver.git("remote", "set-url", "origin", url)
        assert receiver.run("handoff", "verify", file, "--json").json["ok"] is True


def test_a_dry_run_writes_nothing_not_even_a_key(shop):
    before = shop.snapshot(ours=True)

    result = shop.run("handoff", "create", "--goal", "Ship coupons", "--dry-run")

    assert "Goal: Ship coupons" in result.out
    assert shop.snapshot(ours=True) == before


def test_undo_takes_a_handoff_back_and_the_history_never_holds_the_key(shop):
    shop.run("handoff", "create", "--goal", "The wrong thing")
    key = shop.home / ".local/share/methodpack/signing-key.json"

    shop.run("undo")

    assert handoffs(shop) == []
    assert "--goal" in shop.run("handoff", "create", code=1).err
    assert key.stat().st_mode & 0o777 == 0o600
    assert files_holding(json.loads(read(key))["private"], shop.home, shop.project) == [key]


def test_to_puts_the_packs_on_the_host_in_one_step_and_starts_it(shop):
    shop.run("install", "aegis", "--host", "claude-code", "--mode", "explicit")
    fake_host(shop, "codex")
    before = shop.snapshot()

    process = shop.start("handoff", "to", "codex", "--goal", "Ship coupons", "--", "--model", "m")
    output = process.communicate()[0]

    assert process.returncode == 7, output
    assert output.startswith("Sealed handoff")
    assert output.endswith("started with --model m in auto mode\n")
    assert (shop.home / ".codex/skills/using-aegis/SKILL.md").exists()
    assert "Goal: Ship coupons" in Talk(shop, "codex").start()
    shop.run("undo")
    assert shop.snapshot() == before


def test_to_passes_on_a_teammates_handoff_instead_of_burying_it(shop):
    file, key = exported(shop)
    receiver = teammate(shop)
    receiver.run("handoff", "trust", key)
    receiver.run("handoff", "import", file)

    result = receiver.run("handoff", "to", "generic")

    assert [each["state"] for each in handoffs(receiver)] == ["waiting"]
    assert "methodpack handoff show" in result.out


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["create"], "no conversation"),
        (["show"], "no handoff"),
        (["verify", "abc"], "matches 'abc'"),
        (["import", "cart.py"], "not a handoff"),
        (["import", "nowhere.json"], "no such file"),
        (["trust", "sender"], "not a public key"),
        (["trust", "ed25519:" + "0" * 64, "--remove"], "not among"),
        (["to", "codx"], "Did you mean 'codex'"),
        (["to", "codex", "--goal", "Ship coupons"], "cannot find the program"),
    ],
)
def test_a_mistake_is_explained_and_changes_nothing(machine, arguments, cause):
    write(machine.project / "cart.py", "total = 0\n")
    before = machine.snapshot()

    assert cause in machine.run("handoff", *arguments, code=1, env={"PATH": str(machine.root)}).err
    assert machine.snapshot() == before


def test_a_damaged_key_is_never_replaced_in_silence(shop):
    key = write(shop.home / ".local/share/methodpack/signing-key.json", "{")

    assert str(key) in shop.run("handoff", "create", "--goal", "Ship coupons", code=1).err
    assert read(key) == "{"


def test_the_code_and_the_manifest_agree_on_the_settings():
    assert tomllib.loads(read(bundled.PACKS / "handoff/pack.toml"))["settings"] == SETTINGS


def test_an_export_to_a_folder_is_advised_a_files_name(machine):
    machine.run("handoff", "create", "--goal", "Ship coupons")
    advice = machine.run("handoff", "export", "--output", "..", code=1).err.split()[-2:]

    machine.run("handoff", "export", *advice)

    assert "is intact" in machine.run("handoff", "verify", "../handoff.json").out
