"""Choosing the instruction files that carry the block: the fewest that reach every host and hide nothing."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from itertools import combinations, zip_longest

from msgspec import Struct

from methodpack.hosts.host import Host
from methodpack.hosts.profile import Instructions
from methodpack.hosts.reading import View, fallbacks_below, files_involved, files_read

Files = tuple[str, ...]  # Real paths.
Cost = tuple[int, ...]  # The worst kind first: what `_harm` counts, then what the files themselves cost.


class Target(Struct, frozen=True):
    path: str
    file: Instructions
    readers: tuple[Host, ...]


def place_blocks(
    hosts: Sequence[Host], view: View, carrying: Collection[str], allowed: Callable[[str], bool]
) -> list[Target]:
    """Return the files for the block. It stays in the real paths `carrying` it now, unless that does harm."""
    targets = []
    for group in _groups(hosts, view):
        options = _options(group, view, carrying, allowed)
        best = _cheapest(group, view, list(options), carrying)
        for real in best:
            if readers := tuple(host for host in group if real in files_read(host, view, best)):
                targets.append(Target(*options[real], readers))
    return targets


def hidden_files(host: Host, view: View, added: Collection[str]) -> set[str]:
    """The user's files that the host would stop reading."""
    return (files_read(host, view) - files_read(host, view, added)) | set(fallbacks_below(host, view, added))


def _groups(hosts: Sequence[Host], view: View) -> list[list[Host]]:
    """Return the hosts in groups that share no file. Placing each apart keeps the search small."""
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


def _cheapest(hosts: Sequence[Host], view: View, options: list[str], carrying: Collection[str]) -> Files:
    """Return the best files. Only the few that several hosts read are tried in every combination.

    Costs add up, so given those, each host can choose among its own files without regard to the others.
    """
    involved = [files_involved(host, view) for host in hosts]
    shared = [path for path in options if sum(path in each for each in involved) > 1]

    def of_files(files: Files) -> Cost:
        kept, new = sum(path in carrying for path in files), sum(view.text(path) is None for path in files)
        return (0, 0, 0, 0, -kept, len(files), new, sum(map(options.index, files)))

    @cache
    def for_host(index: int, given: Files) -> tuple[Cost, Files]:
        own = _subsets([path for path in options if path in involved[index] and path not in shared])
        return min((_sum(_harm(hosts[index], view, given + each), of_files(each)), each) for each in own)

    def completed(given: Files) -> tuple[Cost, Files]:
        choices = [
            for_host(index, tuple(path for path in given if path in paths))
            for index, paths in enumerate(involved)
        ]
        files = {*given, *(path for _, own in choices for path in own)}
        total = _sum(of_files(given), *(cost for cost, _ in choices))
        return total, tuple(path for path in options if path in files)

    return min(map(completed, _subsets(shared)), key=lambda each: each[0])[1]


def _harm(host: Host, view: View, files: Files) -> Cost:
    copies = len(files_read(host, view, files) & set(files))
    is_lost = not copies and not host.has_gate  # A gate can stand in for a block.
    return (is_lost, len(hidden_files(host, view, files)), not copies, copies > 1)


def _subsets(paths: Sequence[str]) -> Iterator[Files]:
    return (subset for count in range(len(paths) + 1) for subset in combinations(paths, count))


def _sum(*costs: Cost) -> Cost:
    return tuple(map(sum, zip_longest(*costs, fillvalue=0)))
