"""Unpacking the samples in `stored/`, which a released methodpack wrote."""

import hashlib
import sqlite3
import tomllib
from contextlib import closing
from pathlib import Path

from methodpack.runtime.places import locate
from tests.machine import Machine, read, write

STORED = Path(__file__).with_name("stored")


def unpack(name, root, samples=STORED):
    """Return a machine under `root` that has the sample's files and nothing else."""
    machine = Machine(root, home=root / "home")
    key = locate(machine.env, str(machine.project)).workspace_key()
    texts = {
        path.name: read(path).replace("{root}", str(root)).replace("{key}", key)
        for path in (samples / name).iterdir()
    }
    # Content with a path in it has another digest here, and so has whatever names that digest.
    while stale := _stale_digests(texts.get("store.sql")):
        for old, new in stale.items():
            texts = {file: text.replace(old, new) for file, text in texts.items()}
    for path, text in tomllib.loads(texts["files.toml"]).items():
        write(root / path, text)
    if "store.sql" in texts:
        with closing(sqlite3.connect(machine.home / ".local/state/methodpack/store.db")) as store:
            store.executescript(texts["store.sql"])
    return machine


def _stale_digests(script):
    if not script:
        return {}
    with closing(sqlite3.connect(":memory:")) as store:
        store.executescript(script)
        found = {old: hashlib.sha256(data).hexdigest() for old, data in store.execute("SELECT * FROM blobs")}
    return {old: new for old, new in found.items() if old != new}
