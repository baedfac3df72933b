"""The `status` event. A host has room for one status line command, so ours is built around the user's."""

import shlex
from collections.abc import Iterator, Sequence

from methodpack.errors import naming
from methodpack.formats import parts
from methodpack.formats.address import Address
from methodpack.formats.parts import Part
from methodpack.formats.patterns import regex
from methodpack.hosts.host import Host
from methodpack.storage import Disk
from methodpack.wanted import launcher, spellings
from methodpack.wanted.install import Install
from methodpack.wanted.model import WantedPart

EVENT = "status"
# The full stop keeps the shell from trimming the input's last newline.
OPENING = 'methodpack_input=$(cat; echo .); methodpack_feed() { printf %s "${methodpack_input%.}"; }'
THEIRS = "; methodpack_feed | eval "
_OUR_CALLS = regex(r"\A(?:; methodpack_feed \| \{ .*?; \} (?:>/dev/null 2>&1|2>/dev/null))*")


def wanted(disk: Disk, installs: Sequence[Install]) -> Iterator[WantedPart]:
    """Yield one entry for each host, however many packs listen."""
    listeners: dict[str, tuple[Host, list[Install]]] = {}
    for install in installs:
        for host in install.hosts:
            if EVENT in install.events(host):
                path = host.path(host.profile.hooks.status_line)
                listeners.setdefault(path, (host, []))[1].append(install)
    for path, (host, packs) in listeners.items():
        renews = any(each.renews_commands for each in installs)
        yield WantedPart(_part(disk, path, host, packs, renews), wraps=True)


def _part(disk: Disk, path: str, host: Host, installs: Sequence[Install], renews: bool) -> Part:
    key, packs = host.events[EVENT].name, [each.name for each in installs]
    whole = Part(packs[0], path, "json", Address((key,)), None)
    with naming(path):
        found = parts.read(disk.text(path) or "", whole)
    entry = found[0] if found and isinstance(found[0], dict) else {}
    calls = [launcher.command(disk.places, "user", f"{EVENT} {host.name} user {pack}") for pack in packs]
    older = [spellings.first_command(disk.places.data, f"{EVENT} {host.name} user {pack}") for pack in packs]
    if not renews and any(each in str(entry.get("command")) for each in older):
        calls = older
    ours = "; ".join([OPENING, *map(_fed, installs, calls)])
    if theirs := _unwrapped(str(entry.get("command") or "")):
        # Their command stands in full in the entry, so it still runs when our data folder is gone.
        return Part(
            packs[0], path, "json", Address((key, "command")), ours + THEIRS + shlex.quote(theirs), theirs
        )
    return Part(packs[0], path, "json", whole.address, {"type": "command", **entry, "command": ours})


def _fed(install: Install, command: str) -> str:
    """Return the command with the host's input piped in. Only the team pack's output joins the line."""
    is_shown = any(each.python.startswith("methodpack.team.") for each in install.pack.hooks)
    return f"methodpack_feed | {{ {command}; }} {'2>/dev/null' if is_shown else '>/dev/null 2>&1'}"


def _unwrapped(command: str) -> str:
    if not command.startswith(OPENING):
        return command
    rest = _OUR_CALLS.sub("", command.removeprefix(OPENING))
    if not rest.startswith(THEIRS):
        return rest.lstrip("; &|")  # The user has added a command of their own to ours.
    quoted = rest.removeprefix(THEIRS)
    try:
        words = shlex.split(quoted)
    except ValueError:
        return quoted
    return " ".join(words)  # As `eval` joins them, should the user have added some.
