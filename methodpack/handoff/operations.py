"""What the commands change, planned in a draft so that `--dry-run`, `history` and `undo` cover it."""

from typing import NamedTuple

from msgspec.structs import replace

from methodpack.errors import Refusal
from methodpack.handoff import discovery, envelope, keys, overview, sealing, shelf
from methodpack.handoff.envelope import Verified
from methodpack.handoff.journal import NOTES, modified, recent
from methodpack.handoff.record import Record, Work
from methodpack.handoff.sealing import ReadConversation, Sealed
from methodpack.handoff.settings import PACK
from methodpack.hosts.catalog import find_profile, recorded_name
from methodpack.hosts.profile import Profile
from methodpack.intent.choices import read_choices
from methodpack.operations.choose import rechoose
from methodpack.operations.install import Request, install
from methodpack.runtime.places import SCOPES, Places
from methodpack.runtime.redaction import excerpt
from methodpack.storage import Plan


class Wish(NamedTuple):
    """What `create` or `to` is asked to hand over."""

    given: Work = Work()
    conversation: str = ""
    handoff: str = ""


def create(
    plan: Plan, given: Work, reading: ReadConversation | None = None, source: Record | None = None
) -> Sealed:
    reading = reading or sealing.read(discovery.latest(plan.places))
    plan.note(*(f"Warning: damaged lines of {each} are left out." for each in reading.journal.damaged()))
    sealed = sealing.draw_up(reading, "command", given, plan.options.dry_run, source)
    plan.draft.write(sealed.place.path, sealed.verified.data)
    if sealed.full_record:
        plan.draft.write(sealed.place.full_record, sealed.full_record)
    return sealed


def prepare(plan: Plan, wish: Wish) -> Sealed | Verified:
    """Have a handoff waiting: a new one, or one that is there already if nothing has been done since."""
    places, given = plan.places, wish.given
    if wish.conversation:
        sealed = create(plan, given, sealing.read(discovery.named(places, wish.conversation)))
        plan.draft.write(f"{sealed.place.path}.{shelf.CHOSEN}", b"")
        return sealed
    if wish.handoff:
        handoff = shelf.find(places, wish.handoff)
    elif given.goal:
        return create(plan, given)
    elif reading := _last_at_work(places):
        return create(plan, given, reading)
    else:
        handoff = shelf.stored(places)[0]
    if given == Work():
        return offer(plan, handoff)
    source = envelope.verify_stored(places, handoff).record
    return create(plan, given, sealing.read(discovery.hostless(places)), source)


def _last_at_work(places: Places) -> ReadConversation | None:
    """Return the latest conversation that has work to hand over, or None if the newest handoff has it."""
    newest = next(iter(shelf.stored(places)), None)
    if not (newest and overview.standing(places, newest).verified):
        return sealing.read(discovery.latest(places))
    stands = newest.has_mark(shelf.CHOSEN)
    for journal, active in discovery.conversations(places):
        if stands and active < modified(newest.path):
            break
        if not sealing.is_idle(reading := sealing.read(journal)):
            return reading
        stands = True
    return None if stands else sealing.read(discovery.hostless(places))


def offer(plan: Plan, handoff: shelf.StoredHandoff) -> Verified:
    """Make a stored handoff the one that waits in this workspace, from whichever worktree it comes."""
    verified, place = envelope.verify_stored(plan.places, handoff), handoff
    if handoff != shelf.waiting(plan.places):
        place = shelf.next_place(plan.places, handoff.id)
        plan.draft.move(handoff.path, place.path)
        for path in handoff.belongings()[1:]:
            if path == handoff.full_record:
                plan.draft.move(path, place.full_record)
            else:
                plan.draft.delete(path)
    plan.draft.write(f"{place.path}.{shelf.CHOSEN}", b"")
    return verified


def give_back(plan: Plan, word: str | None) -> Verified:
    """Offer a delivered handoff again: by default, the one that was delivered last."""
    delivered = [each for each in shelf.stored(plan.places) if each.has_mark(shelf.DELIVERED)]
    if not (word or delivered):
        raise Refusal(
            "no handoff has been delivered here", "`methodpack handoff list` shows how each stands."
        )
    return offer(plan, shelf.find(plan.places, word) if word else delivered[0])


def note_declined(places: Places, identity: str) -> None:
    """Keep the conversations that gave a handoff back from building on it, or getting it again."""
    for each in recent(places, log=NOTES):
        if identity in each.held():
            each.add(NOTES, "declined", id=identity)


def take_in(plan: Plan, verified: Verified) -> None:
    """One that is here already stays as it is, so that importing twice does not deliver twice."""
    if all(each.id != verified.record.id for each in shelf.stored(plan.places)):
        plan.draft.write(shelf.next_place(plan.places, verified.record.id).path, verified.data)


def trust(plan: Plan, key: str, name: str | None) -> None:
    """A name of None withdraws the trust."""
    path = shelf.trust_file(plan.places)
    plan.draft.read(path)  # Before it is parsed, so that the transaction notices any change in between.
    data = keys.with_trust(plan.places, key, name and excerpt(name, 60))
    if data is None:
        plan.draft.delete(path)
    else:
        plan.draft.write(path, data)


def move(plan: Plan, profile: Profile, wish: Wish) -> Sealed | Verified:
    """Put the user's packs on a host, and have a handoff waiting for it."""
    for scope in ("user", "local"):
        if lacking := _lacking(plan, scope, profile):
            rechoose(
                plan,
                scope,
                lacking,
                lambda member: replace(
                    member.choice, hosts=tuple(sorted({*member.choice.hosts, recorded_name(profile)}))
                ),
            )
    if not any(
        PACK in read_choices(plan.draft, scope).keys() - _lacking(plan, scope, profile) for scope in SCOPES
    ):
        install(plan, Request(PACK, hosts=[recorded_name(profile)]))
    if shared := [name for name in _lacking(plan, "project", profile) if name != PACK]:
        plan.note(
            f"The project's {', '.join(shared)} is not set up for {profile.title}. That would change "
            f"committed files: see `methodpack install SOURCE --scope project --host {profile.host}`."
        )
    if wish == Wish() and _teammate_waits(plan):
        return offer(plan, shelf.stored(plan.places)[0])
    return prepare(plan, wish)


def can_inject(profile: Profile) -> bool:
    return any(event.injects for name, event in profile.hooks.events.items() if name in ("start", "prompt"))


def _lacking(plan: Plan, scope: str, profile: Profile) -> list[str]:
    return [
        name
        for name, choice in read_choices(plan.draft, scope).items()
        if all(find_profile(plan.catalog, word).host != profile.host for word in choice.hosts)
    ]


def _teammate_waits(plan: Plan) -> bool:
    handoff = shelf.waiting(plan.places)
    verified = handoff and overview.standing(plan.places, handoff).verified
    return bool(verified and verified.signer != keys.OWN)
