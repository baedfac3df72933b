"""A record with its signature: the form in which a handoff is stored and sent."""

import json
import os
import re
import time
from typing import Any, NamedTuple

import msgspec
from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from methodpack.errors import Refusal
from methodpack.handoff import keys, repository
from methodpack.handoff.record import Record, timestamp
from methodpack.handoff.shelf import StoredHandoff
from methodpack.runtime import logs
from methodpack.runtime.places import Places

FORMAT = 1
MAX_BYTES = 16 * 2**20  # More than the fullest record takes, with the largest patch.
_AFRESH = "Seal a new one with `methodpack handoff create`, or ask its sender to."


class Rejected(Refusal):
    """A handoff that must not reach a model. The cause quotes nothing that its author could choose."""

    def __init__(self, state: str, cause: str, hint: str = _AFRESH) -> None:
        super().__init__(cause, hint)
        self.state = state


class Verified(NamedTuple):
    record: Record
    key: str
    signer: str  # The user's name for the key.
    data: bytes  # The envelope, holding what was verified and nothing else.


def sign(record: Record, key: Ed25519PrivateKey) -> Verified:
    plain, public = msgspec.to_builtins(record), keys.public_text(key)
    return Verified(record, public, keys.OWN, _encode(plain, public, key.sign(_message(plain)).hex()))


def is_signed(plain: object, key: str, signature: str) -> bool:
    try:
        keys.public_key(key).verify(bytes.fromhex(signature), _message(plain))
    except (InvalidSignature, ValueError, RecursionError):
        return False
    return True


def verify(places: Places, path: str) -> Verified:
    plain, key, signature = _read(path)
    if not is_signed(plain, key, signature):
        raise Rejected("altered", "it was altered after it was signed")
    if (signer := keys.signers(places).get(key)) is None:
        hint = f"If its sender confirms that this key is theirs, run: methodpack handoff trust {key}"
        raise Rejected("unknown-key", "it is signed with an unknown key", hint)
    try:
        record = msgspec.convert(plain, Record)
    except msgspec.ValidationError:
        raise Rejected("unreadable", "its record is not in a form that this methodpack reads") from None
    if not repository.is_project(places, record.project):
        raise Rejected("other-project", "it is for another project", "Change to a checkout of that project.")
    if record.expires <= time.time():
        raise Rejected("expired", f"it expired at {timestamp(record.expires)}")
    return Verified(record, key, signer, _encode(plain, key, signature))


def verify_stored(places: Places, handoff: StoredHandoff) -> Verified:
    verified = verify(places, handoff.path)
    if verified.record.id != handoff.id:  # Or an old handoff could be delivered again in a new one's place.
        raise Rejected("altered", "it was replaced with another handoff")
    return verified


def _read(path: str) -> tuple[Any, str, str]:
    if not os.path.isfile(path):
        raise Rejected("unreadable", "there is no such file", "Check the path.")
    with open(path, "rb") as file:
        envelope = logs.parse(file.read(MAX_BYTES))
    if not isinstance(envelope.get("record"), dict):
        raise Rejected("unreadable", "it is damaged, or is not a handoff")
    if envelope.get("format") != FORMAT:
        raise Rejected("unreadable", "it is in another format", "Upgrade methodpack.")
    key, signature = envelope.get("key"), envelope.get("signature")
    if not (key and signature):
        raise Rejected("unsigned", "it is not signed")
    if not (isinstance(key, str) and isinstance(signature, str) and re.match(keys.PUBLIC_KEY, key)):
        raise Rejected("altered", "it was altered after it was signed")
    return envelope["record"], key, signature


def _message(plain: object) -> bytes:
    """Return the bytes to sign. They ignore layout, so a file survives an editor or new line endings."""
    return f"methodpack handoff {FORMAT}\n{json.dumps(plain, sort_keys=True, separators=(',', ':'))}".encode()


def _encode(plain: object, key: str, signature: str) -> bytes:
    envelope = {"format": FORMAT, "record": plain, "key": key, "signature": signature}
    return json.dumps(envelope, indent=2).encode() + b"\n"
