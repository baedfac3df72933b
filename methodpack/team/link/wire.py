"""What a machine and a hub say to each other. Both use these types, and so does the API's description."""

from typing import Annotated, Any

from msgspec import Meta, Struct

from methodpack.errors import Refusal

PROTOCOL = 1
PROTOCOL_HEADER = "Methodpack-Protocol"
MAX_BODY = 256 * 2**10
MAX_FACT = 128 * 2**10
MAX_BATCH = 200

# The patterns must mean the same in JavaScript, and Python's `$` would let a last newline through.
Word = Annotated[str, Meta(pattern=r"^[0-9A-Za-z_-]*$(?!\n)", max_length=100)]
Name = Annotated[str, Meta(pattern=r"^[^\x00-\x1f]*$(?!\n)", max_length=200)]
PublicKey = Annotated[str, Meta(pattern=r"^ed25519:[0-9a-f]{64}$", max_length=72)]
Moment = Annotated[float, Meta(ge=0, le=2**33)]  # Seconds since 1970.
Count = Annotated[int, Meta(ge=0, lt=2**53)]
Mark = Annotated[str, Meta(pattern=r"^[0-9]{1,18}$(?!\n)")]  # A place among a project's facts.


class HubRefusal(Refusal):
    """Its status is that of HTTP, or 0 if no answer came."""

    def __init__(self, status: int, cause: str, hint: str = "") -> None:
        super().__init__(cause, hint)
        self.status = status


class Complaint(Struct, frozen=True):
    """The body of every refusal."""

    error: str
    fix: str = ""


class Done(Struct, frozen=True):
    ok: bool = True


class Application(Struct, frozen=True):
    code: Word
    project: Annotated[str, Meta(pattern=r"^[^\x00-\x1f]+$(?!\n)", max_length=200)]
    key: PublicKey


class Admission(Struct, frozen=True):
    token: Word
    machine: Word
    person: Name
    role: Word


class Rotation(Struct, frozen=True):
    key: PublicKey


class Parcel(Struct, frozen=True):
    """A fact on its way to the hub. Each is checked by itself, so that a bad one holds up no other."""

    kind: Word
    fact: dict[str, Any]


class Offer(Struct, frozen=True):
    clock: Moment  # The machine's, by which the hub corrects the facts' times.
    cursor: Mark = "0"  # These two are as the hub last gave them.
    wrote: Mark = "0"
    parcels: Annotated[list[Parcel], Meta(max_length=MAX_BATCH)] = []


class Delivered(Struct, frozen=True):
    kind: str
    fact: Any
    is_own: bool  # This machine sent it.


class Returned(Struct, frozen=True):
    """A fact that the hub will never accept."""

    place: int  # Among the parcels.
    cause: str
    is_overruled: bool = False  # Someone else had the task,
    holder: str = ""  # by the earlier take that has this id.


class News(Struct, frozen=True):
    clock: Moment
    cursor: Mark
    wrote: Mark
    facts: list[Delivered] = []
    returned: list[Returned] = []
    has_more: bool = False
    has_forgotten: bool = False  # The hub is back at a backup. It took nothing, and wants all from the start.
    wants_rotation: bool = False


class BrakeWish(Struct, frozen=True):
    whose: Name  # A person, or "all".
    conversation: Word = ""
    reason: Name = ""


class PageLink(Struct, frozen=True):
    path: Annotated[str, Meta(pattern=r"^/[!-~]*$(?!\n)", max_length=200)]  # After the hub's address.
    seconds: Count  # For which it can be opened.
