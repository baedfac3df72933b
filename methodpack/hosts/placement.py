"""Choosing the instruction files that carry the block: the fewest that reach every host and hide nothing."""

from collections.abc import Callable, Collection, Sequence
from itertools import combinations

from msgspec import Struct

from methodpack.hosts.host import Host
from methodpack.hosts.profile import Instructions
from methodpack.hosts.reading import View, fallbacks_below, files_read


class Target(Struct, frozen=True):
    path: str
    file: Instructions
    readers: tuple[Host, ...]


def place_blocks(
    hosts: Sequence[Host], view: View, carrying: Collection[str], allowed: Callable[[str], bool]
) -> list[Target]:
    """`carrying` holds the real paths that have a block now, which stays put unless that does harm."""
    targets = []
    for group in _groups(hosts, view):
        options = _options(group, view, carrying, allowed)
        subsets = (subset for count in range(len(group) + 1) for subset in combinations(options, count))
        best = min(subsets, key=lambda subset: _cost(group, view, subset, carrying, list(options)))
        for real in best:
            if readers := tuple(host for host in group if real in files_read(host, view, best)):
                targets.append(Target(*options[real], readers))
    return targets


def hidden_files(host: Host, view: View, added: Collection[str]) -> set[str]:
    """The user's files that the host would stop reading."""
    return (files_read(host, view) - files_read(host, view, added)) | set(fallbacks_below(host, view, added))


def _groups(hosts: Sequence[Host], view: View) -> list[list[Host]]:
    """Hosts that share no file are placed apart, which keeps the search small."""
    groups: list[tuple[set[str], list[Host]]] = []
    for host in hosts:
        paths = {view.real(host.path(file.path)) for file in host.layout.instructions}
        members = [host]
        for other in [group for group in groups if group[0] & paths]:
            groups.remove(other)
            paths, members = paths | other[0], other[1] + members
        groups.append((paths, members))
    return [members for _, members in groups]


def _options(
    hosts: Sequence[Host], view: View, carrying: Collection[str], allowed: Callable[[str], bool]
) -> dict[str, tuple[str, Instructions]]:
    options: dict[str, tuple[str, Instructions]] = {}
    for host in hosts:
        for file in host.layout.instructions:
            path = host.path(file.path)
            exists = view.text(path) is not None or view.real(path) in carrying
            if host.scope in file.write and (exists or file.create) and allowed(path):
                options.setdefault(view.real(path), (path, file))
    return options


def _cost(
    hosts: Sequence[Host], view: View, subset: Sequence[str], carrying: Collection[str], order: list[str]
) -> tuple[int, ...]:
    copies = [(host, len(files_read(host, view, subset) & set(subset))) for host in hosts]
    unreached = [host for host, count in copies if not count]
    return (
        sum(not host.has_gate for host in unreached),  # A gate can stand in for a block.
        sum(len(hidden_files(host, view, subset)) for host in hosts),
        len(unreached),
        sum(count > 1 for _, count in copies),
        -sum(path in carrying for path in subset),
        len(subset),
        sum(view.text(path) is None for path in subset),
        sum(map(order.index, subset)),
    )
