"""Choosing skill roots so that each host sees each skill once."""

from collections.abc import Callable, Sequence

from methodpack.errors import Refusal
from methodpack.hosts.host import Host


def choose_roots(
    hosts: Sequence[Host], pack: str, real: Callable[[str], str], is_plugin: bool = False
) -> dict[str, list[Host]]:
    """Return each root to install into, with the hosts that read it."""

    def readers(root: str) -> list[Host]:
        found = [host for host in hosts if real(root) in map(real, host.all_roots(pack))]
        if is_plugin and any(host.profile.loads_plugins for host in found):  # Its skills lie deeper there.
            return [host for host in found if host.profile.loads_plugins or host.profile.nested_skills]
        return found

    for host in hosts:
        if not host.layout.skills:
            other = "project" if host.scope == "user" else "user"
            raise Refusal(f"{host.name} has no skill folder at {host.scope} scope", f"Use --scope {other}.")

    chosen: dict[str, list[Host]] = {}
    # A private root that other hosts read too goes first, since it spares them a copy.
    for host in sorted(hosts, key=lambda host: -len(readers(host.usable_roots(pack)[0]))):
        usable = host.usable_roots(pack)
        if not set(map(real, usable)) & {real(root) for root, reading in chosen.items() if host in reading}:
            chosen[usable[0]] = readers(usable[0])

    for host in hosts:
        seen = [root for root, reading in chosen.items() if host in reading]
        if len(seen) > 1 and host.profile.duplicates_break:
            others = sorted({each.name for each in hosts if each.usable_roots(pack)[0] in seen} - {host.name})
            raise Refusal(
                f"{host.profile.name} would find {pack} in both {' and '.join(seen)}, and fail",
                f"Install for {host.name} or for {', '.join(others)}, not both, or use --mode explicit.",
            )
    return chosen
