"""What the message box and the brake buttons do. Each returns the id of the element to show afterwards."""

from collections.abc import Callable, Mapping

from methodpack.errors import Refusal, unknown
from methodpack.page.access import BrakeTarget
from methodpack.page.scene import Scene
from methodpack.team import arguments, identity
from methodpack.team.arguments import Addressee
from methodpack.team.rules import messages

Form = Mapping[str, str]
Action = Callable[[Scene, Form], str]


class Forbidden(Refusal):
    status = 403


def send(scene: Scene, form: Form) -> str:
    if (kind := form.get("kind", "fyi")) not in messages.KINDS:
        raise unknown("kind", kind, list(messages.KINDS))
    text = arguments.text(form.get("text", "").replace("\r\n", "\n").replace("\0", ""), "message")
    scene.visitor.send(_addressee(scene, form.get("to", "")), text, kind)
    return ""


def brake(scene: Scene, form: Form) -> str:
    if "release" in form:
        return _release(scene, form["release"])
    whose, conversation, _ = _addressee(scene, form.get("brake", ""))
    if not scene.visitor.may_brake(target := BrakeTarget(whose, conversation)):
        raise Forbidden("those agents are not yours to brake", "Ask their person, or an administrator.")
    scene.visitor.brake(target)
    return conversation and f"agent-{conversation}"


def _release(scene: Scene, name: str) -> str:
    if (held := next((each for each in scene.brakes if each.id == name), None)) is None:
        return ""  # Someone was quicker.
    if held.obstacle:
        raise Forbidden("you cannot release this brake here", held.obstacle)
    scene.visitor.release(held)
    return f"agent-{held.target.conversation}" if held.target and held.target.conversation else ""


def _addressee(scene: Scene, word: str) -> Addressee:
    """Return who is meant by `all`, `@PERSON` or `c-CONVERSATION`."""
    if word == identity.EVERYONE or (word.startswith("@") and word[1:] in scene.people):
        return Addressee(word.removeprefix("@"))
    if word.startswith("c-") and (each := scene.presences.get(word[2:])):
        return Addressee(each.person, each.id, each.name)
    raise Refusal("this project has no such person or conversation", "Choose one from the list.")
