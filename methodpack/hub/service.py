"""A systemd unit that runs the hub."""

import re
import sys
from collections.abc import Sequence

from methodpack.hub.settings import DATABASE_VARIABLE, sqlite_file
from methodpack.runtime.places import Places

UNIT = """\
# Save this as ~/.config/systemd/user/methodpack-hub.service, and run:
#   systemctl --user enable --now methodpack-hub && loginctl enable-linger
{advice}[Unit]
Description=methodpack team hub
StartLimitIntervalSec=600
StartLimitBurst=20

[Service]
ExecStart={command}
Environment={state}
{secrets}Restart=on-failure
RestartSec=5
KillMode=mixed
UMask=0077
NoNewPrivileges=yes

[Install]
WantedBy=default.target
"""


def unit(places: Places, database: str, options: Sequence[str]) -> str:
    """Return the unit. A URL can hold a password, so it goes in a private file and not in the command."""
    advice = secrets = ""
    if file := sqlite_file(database):
        options = [*options, "--database", file]
    else:
        path = f"{places.data}/hub.env"
        advice = f"# First put the line {DATABASE_VARIABLE}=URL in {path}, with mode 600.\n"
        secrets = f"EnvironmentFile={path.replace('%', '%%')}\n"
    words = [sys.executable, "-m", "methodpack", "hub", "serve", *options]
    return UNIT.format(
        advice=advice,
        command=" ".join(_quoted(each.replace("$", "$$")) for each in words),
        state=_quoted(f"METHODPACK_STATE_DIR={places.state}"),
        secrets=secrets,
    )


def _quoted(word: str) -> str:
    escaped = re.sub(r'["\\]', r"\\\g<0>", word).replace("\n", "\\n").replace("%", "%%")
    return escaped if re.fullmatch(r"[\w/.:=-]+", word) else f'"{escaped}"'
