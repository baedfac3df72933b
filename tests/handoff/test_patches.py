"""Uncommitted work travels under the signature, and is applied only when asked."""

import base64
import json
import os
import random
import subprocess

import pytest
from msgspec.structs import replace

from methodpack.handoff import envelope, keys, shelf
from methodpack.handoff.record import Patch
from methodpack.runtime.places import locate
from tests.handoff.talk import handoffs, noise
from tests.handoff.test_commands import exported, teammate
from tests.machine import read, snapshot, write


def checkout(machine):
    found = snapshot(machine.project).items()
    names = ((path.relative_to(machine.project), value) for path, value in found)
    return {name: value for name, value in names if name.parts[:1] != (".git",)}


@pytest.fixture
def pair(shop):
    """A sender with uncommitted work of every kind, the exported file, and a receiver who trusts them."""
    write(shop.project / "old.txt", "gone soon\n")
    write(shop.project / ".gitignore", ".env\n")
    shop.commit()
    shop.git("config", "diff.noprefix", "true")
    file, key = exported(shop)
    receiver = teammate(shop)
    receiver.run("handoff", "trust", key)
    write(shop.project / "cart.py", "total = 1\ntoken = read_token(path)\n")
    write(shop.project / "new folder/kø.txt", b"\xef\xbb\xbfcaf\xe9 \r\nno end")
    write(shop.project / "logo.png", bytes(range(256)))
    write(shop.project / "empty", "")
    write(shop.project / "run.sh", "true\n").chmod(0o755)
    shop.git("add", "run.sh")
    (shop.project / "old.txt").unlink()
    shop.run("handoff", "export", "--patch", "-o", file)
    return shop, file, receiver


def test_import_shows_the_patch_and_applies_it_only_when_asked(pair):
    sender, file, receiver = pair
    before = checkout(receiver)

    out = receiver.run("handoff", "import", file).out
    receiver.run("handoff", "import", file, "--apply", "--dry-run")
    assert "-total = 0\n+total = 1\n" in out
    assert checkout(receiver) == before

    advice = out.partition("run: methodpack ")[2].partition("\n")[0].split()
    assert "6 files" in receiver.run(*advice).out
    assert checkout(receiver) == checkout(sender)
    assert "applied already" in receiver.run(*advice).out
    receiver.run("undo")
    assert checkout(receiver) == before


def sh(machine, script):
    env = machine.env | {"PATH": f"{machine.env['PATH']}:{os.defpath}"}
    subprocess.run(["sh", "-ec", script], cwd=machine.project, env=env, check=True)


CRLF = r"printf 'a\r\nb\r\n' > lib/dos.txt"


@pytest.mark.parametrize(
    ("committed", "uncommitted"),
    [
        pytest.param("", "rm cart.py; mkdir cart.py; echo x > cart.py/x", id="file to folder"),
        pytest.param("", "rm -r lib; echo x > lib", id="folder to file"),
        pytest.param("", "mv lib pkg", id="moved folder"),
        pytest.param("seq 40 > lib/n", "git mv lib/n 'ñ 2'; echo 41 >> 'ñ 2'", id="renamed and edited"),
        pytest.param(
            "echo 'password = \"tulip77tulip\"' > f", "git mv f lib", id="renamed with an old secret"
        ),
        pytest.param("mv ../film .", "git mv film lib", id="renamed and large"),
        pytest.param("mv ../film .", "mv film lib; seq 400000 > n", id="moved without git and large"),
        pytest.param("", "echo x > ./-", id="named as standard input"),
        pytest.param(
            f"echo '*.txt text eol=crlf' > lib/.gitattributes; {CRLF}",
            r"printf 'a\r\nc\r\n' | tee lib/dos.txt > lib/new.txt",
            id="converted line ends",
        ),
        pytest.param(CRLF, r"printf 'a\r\nc\r\n' > lib/dos.txt", id="committed line ends"),
    ],
)
def test_the_receiver_ends_up_with_the_senders_files(shop, committed, uncommitted):
    write(shop.project.parent / "film", random.Random(0).randbytes(5 * 2**20))
    write(shop.project / "lib/deep/tax.py", "rate = 1\n")
    sh(shop, committed)
    shop.commit()
    file, key = exported(shop)
    receiver = teammate(shop)
    receiver.run("handoff", "trust", key)
    before = checkout(receiver)
    sh(shop, uncommitted)
    shop.run("handoff", "export", "--patch", "-o", file)

    receiver.run("handoff", "import", file, "--apply")

    assert checkout(receiver) == checkout(shop)
    assert "applied already" in receiver.run("handoff", "import", file, "--apply").out
    receiver.run("undo")
    assert checkout(receiver) == before


@pytest.mark.parametrize("move", ["git mv", "mv"])
def test_a_renamed_link_is_refused(shop, move):
    (shop.project / "link").symlink_to("cart.py")
    shop.commit()
    exported(shop)
    sh(shop, f"{move} link moved")

    assert "symbolic link" in shop.run("handoff", "export", "--patch", code=1).err


@pytest.mark.parametrize("source", ["../outside", ".git/config", "link/outside"])
def test_a_signed_renaming_takes_nothing_from_outside_the_projects_files(shop, source):
    file, _ = exported(shop)
    write(shop.project.parent / "outside", "mine\n")
    (shop.project / "link").symlink_to(shop.project.parent)
    places = locate(shop.env, str(shop.project))
    diff = f"diff --git a/{source} b/taken\nsimilarity index 100%\nrename from {source}\nrename to taken\n"
    record = replace(envelope.verify(places, str(file)).record, patch=Patch("", diff.encode()))
    write(file, envelope.sign(record, keys.signing_key(places)).data)

    assert "outside the project's files" in shop.run("handoff", "import", file, "--apply", code=1).err
    assert (shop.project / source).exists() and not (shop.project / "taken").exists()


def test_a_plain_move_travels_as_one_and_leaves_the_senders_repository_alone(shop):
    file, _ = exported(shop)
    sh(shop, "mv cart.py basket.py")
    before = snapshot(shop.project)

    shop.run("handoff", "export", "--patch", "-o", file)

    assert b"rename from cart.py" in base64.b64decode(json.loads(read(file))["record"]["patch"]["diff"])
    assert snapshot(shop.project) == before


def test_undoing_an_import_with_its_patch_does_what_the_advice_says(pair):
    _, file, receiver = pair
    before = checkout(receiver)
    assert "takes back the patch and the import" in receiver.run("handoff", "import", file, "--apply").out
    shelf.waiting(locate(receiver.env, str(receiver.project))).claim(shelf.DELIVERED)

    receiver.run("undo")

    assert (checkout(receiver), handoffs(receiver)) == (before, [])


def test_a_patch_that_does_not_fit_changes_nothing(pair):
    sender, file, receiver = pair
    write(receiver.project / "cart.py", "mine\n")
    before = checkout(receiver)

    error = receiver.run("handoff", "import", file, "--apply", code=1).err

    assert "cart.py" in error
    assert sender.git("rev-parse", "HEAD")[:12] in error
    assert checkout(receiver) == before


def test_an_altered_patch_is_refused(pair):
    _, file, receiver = pair
    content = json.loads(read(file))
    patch = content["record"]["patch"]
    patch["diff"] = base64.b64encode(base64.b64decode(patch["diff"]).replace(b"= 1", b"= 9")).decode()
    write(file, json.dumps(content))

    assert "altered" in receiver.run("handoff", "import", file, "--apply", code=1).err


@pytest.mark.parametrize(
    ("path", "mode"),
    [("../outside", "100644"), (".git/hooks/pre-commit", "100755"), ("link/x", "100644"), ("x", "120000")],
)
def test_a_signed_patch_still_cannot_write_outside_the_projects_files(shop, path, mode):
    file, _ = exported(shop)
    (shop.project / "link").symlink_to(shop.home)
    places = locate(shop.env, str(shop.project))
    diff = f"diff --git a/{path} b/{path}\nnew file mode {mode}\n"
    diff += f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n"
    record = replace(envelope.verify(places, str(file)).record, patch=Patch("", diff.encode()))
    write(file, envelope.sign(record, keys.signing_key(places)).data)

    shop.run("handoff", "import", file, "--apply", code=1)

    assert not (shop.project / path).exists()


def test_a_secret_stops_the_export_until_it_is_allowed_and_ignored_files_stay_home(pair):
    sender, _, _ = pair
    write(sender.project / ".env", "PASSWORD=ignored-by-git\n")
    write(sender.project / "cart.py", f'total = 1\nAPI_KEY = "{noise(12)}"\n')

    assert "secrets: cart.py:2" in sender.run("handoff", "export", "--patch", code=1).err
    patch = sender.run("handoff", "export", "--patch", "--allow-secrets").json["record"]["patch"]
    assert b"ignored-by-git" not in base64.b64decode(patch["diff"])


def test_asking_for_a_patch_that_is_not_there_is_explained(shop):
    file, _ = exported(shop)

    assert "no uncommitted work" in shop.run("handoff", "export", "--patch", code=1).err
    assert "carries no patch" in shop.run("handoff", "import", file, "--apply", code=1).err


def test_an_earlier_export_in_the_checkout_is_no_part_of_the_patch(pair):
    sender, file, _ = pair
    sender.run("handoff", "export", "--patch", "-o", "handoff.json")

    again = sender.run("handoff", "export", "--patch").json

    assert again["record"]["patch"] == json.loads(read(file))["record"]["patch"]
