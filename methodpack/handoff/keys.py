"""This machine's signing key, and the teammates' keys that the user trusts."""

import re
from typing import Literal, TypeVar

import msgspec
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey
from msgspec import Struct

from methodpack.errors import Refusal
from methodpack.handoff import teammates
from methodpack.handoff.shelf import trust_file
from methodpack.runtime import private
from methodpack.runtime.files import read_config
from methodpack.runtime.places import Places

PREFIX = "ed25519:"
PUBLIC_KEY = rf"\A{PREFIX}[0-9a-f]{{64}}\Z"
OWN = "this machine"

T = TypeVar("T")


class KeyFile(Struct, frozen=True):
    format: Literal[1]
    private: bytes


class TrustFile(Struct, frozen=True):
    format: Literal[1]
    keys: dict[str, str]  # The name that the user gave to each.


def key_file(places: Places) -> str:
    # Not with the config, which people commit, nor with the state, which a variable can put in a project.
    return f"{places.data}/signing-key.json"


def own_key(places: Places) -> Ed25519PrivateKey | None:
    path = key_file(places)
    if not (data := read_config(path)):
        return None
    hint = "Delete it to get a new one, which teammates will have to trust anew."
    private = _decode(data, KeyFile, path, hint).private
    if len(private) != 32:
        raise Refusal("the key is damaged", hint, path=path)
    return Ed25519PrivateKey.from_private_bytes(private)


def signing_key(places: Places, dry_run: bool = False) -> Ed25519PrivateKey:
    """Return this machine's key, made at first use outside any transaction, whose history would copy it."""
    if key := own_key(places):
        return key
    key = Ed25519PrivateKey.generate()
    if dry_run:
        return key
    with private.locked(f"{places.state}/handoff/key.lock"):
        if rival := own_key(places):
            return rival
        private.replace(key_file(places), msgspec.json.encode(KeyFile(1, key.private_bytes_raw())) + b"\n")
    return key


def public_text(key: Ed25519PrivateKey) -> str:
    return PREFIX + key.public_key().public_bytes_raw().hex()


def public_key(text: str) -> Ed25519PublicKey:
    return Ed25519PublicKey.from_public_bytes(bytes.fromhex(text.removeprefix(PREFIX)))


def trusted(places: Places) -> dict[str, str]:
    path = trust_file(places)
    data = read_config(path)
    return {} if data is None else _decode(data, TrustFile, path, "Mend it, or delete it.").keys


def signers(places: Places) -> dict[str, str]:
    """Return every key whose handoffs are accepted, with its name."""
    own = own_key(places)
    return {**teammates.keys_here(places), **trusted(places)} | ({public_text(own): OWN} if own else {})


def with_trust(places: Places, key: str, name: str | None) -> bytes | None:
    """Return the trust file with a key added, or removed if `name` is None; None when no key is left."""
    key, keys = key.strip().lower(), trusted(places)
    if not re.match(PUBLIC_KEY, key):
        hint = f"It is {PREFIX} and 64 hex digits, as `methodpack handoff trust` shows to its owner."
        raise Refusal("that is not a public key", hint)
    if name is not None:
        keys[key] = name or keys.get(key) or "a teammate"
    elif keys.pop(key, None) is None:
        raise Refusal("that key is not among the trusted ones", "`methodpack handoff trust` lists them.")
    return msgspec.json.format(msgspec.json.encode(TrustFile(1, keys))) + b"\n" if keys else None


def _decode(data: bytes, kind: type[T], path: str, hint: str) -> T:
    try:
        return msgspec.json.decode(data, type=kind)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise Refusal(f"damaged, or written by a newer methodpack ({error})", hint, path=path) from None
