"""Files as version 1 wrote them stay readable. A new format gets new fixtures beside these."""

import base64
import json
from pathlib import Path
from unittest import mock

from methodpack.handoff import shelf
from methodpack.handoff.journal import NOTES, TURNS, WORDS, Journal, TrackedConversation
from methodpack.runtime.places import locate
from tests.handoff.talk import record_of
from tests.machine import read, write

STORED = Path(__file__).parent / "stored"
HANDOFF = json.loads(read(STORED / "handoff-1.json"))


def test_a_handoff_and_a_trust_file(machine):
    write(machine.home / ".config/methodpack/trusted-keys.json", read(STORED / "trusted-keys-1.json"))

    with mock.patch("time.time", return_value=HANDOFF["record"]["created"] + 60):
        machine.run("handoff", "import", STORED / "handoff-1.json")
        text = machine.run("handoff", "show").out

    assert "signed by sender\n| Goal: Add coupons to the cart." in text
    assert "| Changed since the handoff: coupons.py\n" in text


def test_a_key_file(machine):
    # The fixture's key is all zeros, so that no real key is ever committed.
    text = read(STORED / "signing-key-1.json")
    write(machine.home / ".local/share/methodpack/signing-key.json", text)

    (own,) = machine.run("handoff", "trust", "--json").json["keys"]

    assert base64.b64decode(json.loads(text)["private"]) == bytes(32)
    assert own["key"] == HANDOFF["key"]


def test_a_journal(machine):
    journal = Journal(locate(machine.env, str(machine.project)), TrackedConversation("claude-code", "stored"))
    for log in (NOTES, TURNS):
        write(Path(journal.path(log)), read(STORED / f"journal-1.{log}.jsonl"))

    machine.run("handoff", "create")

    assert record_of(machine)["work"].items() >= HANDOFF["record"]["work"].items()


def test_a_handoff_with_its_account_its_full_record_and_its_patch(shop):
    shop.git("remote", "add", "origin", "https://example.com/mill/shop")
    write(shop.home / ".config/methodpack/trusted-keys.json", read(STORED / "trusted-keys-1.json"))
    record = json.loads(read(STORED / "handoff-1-account.json"))["record"]
    place = shelf.next_place(locate(shop.env, str(shop.project)), record["id"])
    for suffix in ("", ".txt"):
        write(Path(place.path + suffix), read(STORED / f"handoff-1-account.json{suffix}"))

    with mock.patch("time.time", return_value=record["created"] + 60):
        assert "Its error: FAILED test_expiry" in shop.run("handoff", "show").out
        assert "| They do now" in shop.run("handoff", "show", "--full").out
        shop.run("handoff", "import", STORED / "handoff-1-patch.json", "--apply")

    assert read(shop.project / "cart.py") == "total = 1\n"


def test_a_journal_whose_words_have_a_log_of_their_own(machine):
    journal = Journal(locate(machine.env, str(machine.project)), TrackedConversation("claude-code", "stored"))
    for log in (NOTES, TURNS, WORDS):
        write(Path(journal.path(log)), read(STORED / f"journal-1-words.{log}.jsonl"))

    machine.run("handoff", "create")

    record = record_of(machine)
    assert (record["work"]["reply"][:11], record["account"]["failure"]["command"]) == (
        "They do now",
        "pytest",
    )


def test_a_later_format_asks_for_an_upgrade(machine):
    file = write(machine.root / "later.json", json.dumps(HANDOFF | {"format": 2}))

    assert "Upgrade methodpack" in machine.run("handoff", "verify", file, code=1).err
