"""Naming the likely cause of what a request shows."""

from collections.abc import Sequence
from typing import NamedTuple, get_args

from methodpack.doctor.check import Check
from methodpack.hosts.probe import PartTopic, Topic

EVERYTHING: tuple[Topic, ...] = get_args(Topic)
# The plain doctor's checks that bear on each topic, the most telling first.
_EXPLAINED_BY: dict[Topic | PartTopic, tuple[str, ...]] = {
    "bootstrap": (
        "home",
        "mode",
        "gate",
        "gate-output",
        "bootstrap-size",
        "block",
        "block-limit",
        "skills-once",
    ),
    "block": ("home", "mode", "block", "block-limit", "gate", "gate-output"),
    "skills": ("home", "skills", "skills-once"),
    "instructions": (),
    "subagents": ("home",),
    "commands": ("home",),
}


class Suspect(NamedTuple):
    topics: tuple[Topic | PartTopic, ...]
    cause: str
    fix: str


_LENGTH = Suspect(
    EVERYTHING,
    "the text is over the host's limit",
    "Shorten it, or raise the limit in the host's settings.",
)
_BUDGET = Suspect(
    ("skills",),
    "the host's budget for its list of skills is spent, or another skill has the same name",
    "Remove or disable skills that you do not use.",
)
_COPY = Suspect(
    EVERYTHING,
    "a second copy, from another scope, another installer or a pasted text",
    "Keep one; `methodpack status` lists ours.",
)
_TRUST = Suspect(
    EVERYTHING,
    "the host does not trust this folder, and skips the project's files",
    "Start the host here once, trust the folder, and accept any subagents that it asks about.",
)
_UNKNOWN = Suspect(
    EVERYTHING,
    "this version of the host differs from the one that its profile describes",
    "Compare its version with `methodpack profile show`, and update whichever is behind.",
)


def subfolder(project: str) -> Suspect:
    cause = "started in a subfolder, the host does not read the project's own skills and settings"
    return Suspect(("bootstrap", "skills", "subagents", "commands"), cause, f"Start it in {project}.")


def likely(
    topic: Topic | PartTopic,
    word: str,
    findings: Sequence[Check],
    suspects: Sequence[Suspect],
    in_project: bool,
) -> Suspect:
    """Return the likeliest cause. `findings` are the plain doctor's, and `word` is the verdict's."""
    named = [each for name in _EXPLAINED_BY[topic] for each in findings if each.name == name]
    sure = [each for each in named if each.severity == "error" or each.name in ("home", "mode")]
    drift = [each for each in findings if each.name == "files" and topic != "instructions"]
    keys = [each for each in suspects if topic in each.topics and each.topics != EVERYTHING]
    broken = [each for each in suspects if each.topics == EVERYTHING]
    match word.split()[-1]:
        case "missing":
            candidates = [*_told(sure), *keys, *broken, *_told(drift), *[_TRUST] * in_project]
        case "cut":
            limits = [each for each in named if each.name in ("bootstrap-size", "block-limit")]
            candidates = [*_told(limits), *keys, _LENGTH]
        case "bare":
            candidates = [*_told(named), *keys, _BUDGET]
        case "twice" | "times":
            candidates = [*_told(named), _COPY]
        case other:
            candidates = [*_told(named), *broken, *_told(drift)]
            if other == "shown" and in_project:
                candidates.append(_TRUST)
    return next(iter(candidates), _UNKNOWN)


def _told(findings: Sequence[Check]) -> list[Suspect]:
    return [Suspect(EVERYTHING, each.detail, each.fix) for each in findings]


def of_not_starting(findings: Sequence[Check], suspects: Sequence[Suspect]) -> Suspect:
    candidates = [
        *(each for each in suspects if each.topics == EVERYTHING),
        *_told([each for each in findings if each.severity == "error"]),
    ]
    fallback = Suspect(EVERYTHING, "a setting that it rejects", "Start the host yourself to see its message.")
    return next(iter(candidates), fallback)
