"""Finding a profile's probe."""

import tomllib
from pathlib import Path

import msgspec

from methodpack.hosts.probe import Probe
from methodpack.hosts.profile import Profile

_TABLES = tomllib.loads(Path(__file__).with_name("probes.toml").read_text("utf-8"))


def probe_of(profile: Profile) -> Probe | None:
    return msgspec.convert(_TABLES[profile.host], Probe) if profile.host in _TABLES else None
