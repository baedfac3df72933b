"""Merging a shared file again once our parts agree on all sides, so that only the user's conflicts stay."""

from collections.abc import Callable, Mapping

from methodpack.errors import Refusal
from methodpack.formats import conflicts
from methodpack.operations.merging.checkout import Conflict, Sides
from methodpack.reconcile.merge import merge_file
from methodpack.runtime.files import BOM, decode


def remerge(conflict: Conflict, align: Callable[[Sides[str]], Sides[str]], env: Mapping[str, str]) -> bytes:
    """Return the file merged anew from what `align` makes of its sides.

    Its bytes stay if there is nothing to align, or if the sides do not parse.
    """
    for sides in dict.fromkeys([conflict.marked, conflict.exact]):
        try:
            aligned = Sides(*(each.encode() for each in align(Sides(*map(decode, sides)))))
        except Refusal:
            continue
        if (aligned.ours, aligned.theirs) == (sides.ours, sides.theirs):
            break
        return _merged(aligned, conflict, env)
    return conflict.data


def _merged(sides: Sides[bytes], conflict: Conflict, env: Mapping[str, str]) -> bytes:
    """Return git's merge, in the style and with the labels of the markers that the file has."""
    hunk, bom = conflict.hunks[0], BOM.encode()
    options = ["--no-diff3" if hunk.texts[1] is None else "--diff3"]
    options += [word for label in hunk.labels for word in ("-L", label)]
    ending = b"\r\n" if b"\r\n" in sides.ours else b"\n"
    # A side that had no such file has just been given the other line endings.
    mended = (data if ending in data else data.replace(b"\n", ending) for data in sides)
    status, merged = merge_file([each.removeprefix(bom) for each in mended], env, options)
    if status and not conflicts.hunks(merged):
        return conflict.data
    return bom + merged if sides.ours.startswith(bom) else merged
