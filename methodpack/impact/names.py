"""What a file says about one name, in terms that all the languages share.

An expression is reduced to a chain of names: `(await shop.cart()).items[0].price` is
`("shop", "cart", "items", "price")`. Calls, subscripts and containers are seen through.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

Chain = tuple[str, ...]
Role = Literal["import", "export", "call", "run", "read"]  # To run is to call and drop the result.

MODULE = ":"  # Starts a chain at an imported module, as in (":./cart", "total").
TAKES = "("  # A step in a chain, from a function to the types of its parameters.
EXPORTS = "<exports>"  # The owner of a JavaScript module's exports, which are apart from its variables.
STARS = "*"  # Asked for like a name: the modules whose names a file takes wholesale,
IMPORTS = "<imports>"  # and all that it imports.


class Binding(NamedTuple):
    at: int  # The byte at which the chains below are to be understood.
    leads: tuple[Chain, ...] = ()  # Its type, its result or its bases: where its members come from.
    takes: tuple[Chain, ...] | None = None  # The types of its parameters. None leaves that to its leads.
    alias: bool = False  # It is only another name for what it leads to.
    owner: str = ""  # The type of which it is a member.
    scope: tuple[int, int] | None = None  # The bytes in which it is visible, unless that is the whole file.


class Use(NamedTuple):
    chain: Chain
    at: int
    role: Role = "read"
    passes: str = ""  # A name that may hand the thing on: an alias, a subclass or a function that takes it.


Found = Iterator[Binding | Use]


class Mentions(NamedTuple):
    definitions: tuple[Binding, ...] = ()
    uses: tuple[Use, ...] = ()


class Export(NamedTuple):
    symbol: str
    signature: str
    at: int
    # The signature of a forwarded name is in another file. So is that of an imported one, which is within
    # reach but not offered. A private type is not offered either, but an exported signature names it.
    origin: Literal["own", "forwarded", "imported", "private"] = "own"


def extended(chains: tuple[Chain, ...], *names: str) -> tuple[Chain, ...]:
    return tuple((*chain, *names) for chain in chains)
