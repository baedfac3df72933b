"""Getting this machine's token, and replacing it. Both register its signing key."""

from methodpack.errors import Refusal
from methodpack.runtime.places import Places
from methodpack.team import joins
from methodpack.team.joins import Join
from methodpack.team.link import client
from methodpack.team.link.wire import Admission, Application, Rotation


def obtain(places: Places, join: Join, code: str) -> Join:
    if not (code.isascii() and code.replace("_", "").isalnum()):
        raise Refusal(
            "that is not an invitation's code", "Give the one that `methodpack hub invite` printed."
        )
    application = Application(code, join.hub_project, _public_key(places))
    admission = client.call(join._replace(token=""), "POST", "/v1/join", application, Admission)
    return join._replace(token=admission.token, machine=admission.machine, person=admission.person)


def rotate(places: Places, join: Join) -> Join:
    with joins.edited(places) as saved:
        latest = saved.get(join.project, join)
        if latest.token == join.token and join.project in saved:  # Or another process has just done it.
            admission = client.call(latest, "POST", "/v1/rotate", Rotation(_public_key(places)), Admission)
            saved[join.project] = latest = latest._replace(token=admission.token)
    return latest


def _public_key(places: Places) -> str:
    from methodpack.handoff import keys  # With cryptography, which most exchanges do without.

    return keys.public_text(keys.signing_key(places))
