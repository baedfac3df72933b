"""Working out the desk: the project, the worktree and the person."""

import hashlib
import json
import os
import re
import unicodedata
from collections.abc import Mapping

from methodpack.errors import Refusal
from methodpack.runtime import private
from methodpack.runtime.places import Places
from methodpack.runtime.redaction import excerpt
from methodpack.runtime.repositories import main_of
from methodpack.runtime.shapes import fits
from methodpack.team import checkouts, joins, settings_files
from methodpack.team.desk import Desk
from methodpack.team.joins import Join

FORMAT = 1
PERSON_VARIABLES = ("METHODPACK_PERSON", "RELAY_DEV")
EVERYONE = "all"
MAX_NAME = 40


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def new_id() -> str:
    return os.urandom(4).hex()


def desk_at(places: Places, root: str = "") -> Desk:
    """Return the desk of a shell in a worktree, by default the one here."""
    root, saved = root or places.project, _saved(places)
    settings = settings_files.read([root, main_of(root)]).settings
    repository, join = _repository(places, root)
    project = project_name(settings.project) or repository
    if join:
        project = join.project
    elif joins.of_project(places, project):  # To name a joined project is not to read or add to its facts.
        project = f"{repository} (apart)"
    return Desk(
        project=project,
        repository=repository,
        root=root,
        worktree=digest(saved["machine"], root),
        branch=excerpt(checkouts.branch(root), 100),
        person=join.person if join else _own_name(places, root)[0],
        settings=settings,
    )


def project_name(word: str) -> str:
    return excerpt(" ".join(word.split()), 200)


def _repository(places: Places, root: str) -> tuple[str, Join | None]:
    """Return its name and its join. One that joined without a remote keeps its name when it gets one."""
    machine = _saved(places)["machine"]
    names = [
        excerpt(f"{os.path.basename(each)}#{digest(machine, each)[:8]}" if os.path.isabs(each) else each, 200)
        for each in (checkouts.origin(root), main_of(root))
    ]
    joined = (
        (each.local_name(each.repositories[name]), each)
        for each in joins.read(places)
        for name in names
        if name in each.repositories
    )
    return next(joined, (names[0], None))


def person(places: Places, root: str) -> tuple[str, str]:
    """Return the user's name, and where it comes from."""
    join = _repository(places, root)[1]
    return (join.person, "the hub's invitation") if join else _own_name(places, root)


def _own_name(places: Places, root: str) -> tuple[str, str]:
    saved = _saved(places)
    login = checkouts.email(root, places.home, places.env).partition("@")[0]
    sources = (
        *((places.env.get(name, ""), name) for name in PERSON_VARIABLES),
        (saved["person"], "`methodpack team iam`"),
        (re.sub(r"^\d+\+", "", login), "git's user.email"),  # GitHub's private addresses start with a number.
        *((places.env.get(name, ""), name) for name in ("USER", "USERNAME")),
    )
    named = ((handle(word), source) for word, source in sources)
    return next((each for each in named if each[0]), (f"unknown-{saved['machine'][:6]}", "this machine's id"))


def folded(word: str) -> str:
    """Return a name in lower case, and the same whichever way a keyboard composes its accents."""
    return unicodedata.normalize("NFC", word.lower())


def handle(word: str) -> str:
    """Return a name as one lower-case word, or nothing if it cannot be one."""
    # Many scripts write vowels as marks, which `\w` leaves out.
    marks = "".join(each for each in folded(word) if unicodedata.category(each).startswith("M"))
    name = re.sub(rf"[^\w.{marks}-]+", "-", folded(word)).strip("-.")[:MAX_NAME]
    return "" if name in (EVERYONE, "me") else name


def save_person(places: Places, name: str) -> None:
    if join := _repository(places, places.project)[1]:
        cause = f"the hub at {join.url} knows you as {join.person}"
        raise Refusal(cause, "For another name, join again with an invitation in that name.")
    _write(places, {**_saved(places), "person": name})


def identity_file(places: Places) -> str:
    return f"{places.state}/team/identity.json"


def _saved(places: Places) -> Mapping[str, str]:
    """Return this machine's id and the name that its user chose. They outlast a damaged store."""
    path = identity_file(places)
    if not os.path.exists(path):
        with private.locked(f"{path}.lock"):
            if not os.path.exists(path):
                _write(places, {"machine": os.urandom(16).hex(), "person": ""})
    try:
        with open(path, "rb") as file:
            saved = json.load(file)
    except ValueError:
        saved = None
    if not fits(saved, {"machine": str, "person": str}):
        raise Refusal("the file is damaged", "Delete it, and run `methodpack team iam NAME`.", path=path)
    return dict(saved)


def _write(places: Places, saved: Mapping[str, str]) -> None:
    private.replace(identity_file(places), json.dumps({**saved, "format": FORMAT}).encode())
