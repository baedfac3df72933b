"""A pack as it was loaded, kept so that only `install` and `upgrade` need its source or its YAML."""

from collections.abc import Mapping

from methodpack.packs.model import Content, Pack, Skill
from methodpack.reconcile.draft import Draft
from methodpack.reconcile.plan import Plan
from methodpack.reconcile.receipt import Listing, SkillSnapshot, Snapshot


def take(draft: Draft, pack: Pack, folder: str, plugin: str, prefix: str) -> Snapshot:
    def listing(files: Mapping[str, Content]) -> Listing:
        return {path: (draft.keep(data), executable) for path, (data, executable) in files.items()}

    return Snapshot(
        folder=folder,
        loaded_as=(pack.name, plugin, prefix),
        sources=listing(pack.sources),
        version=pack.version,
        description=pack.description,
        skills=[
            SkillSnapshot(
                each.name, each.folder, each.description, listing(each.files), each.explicit_only, each.hooks
            )
            for each in pack.skills
        ],
        entry=pack.entry.name if pack.entry else "",
        templates=dict(pack.templates),
        settings=dict(pack.settings),
        hooks=pack.hooks,
        servers=pack.servers,
        support=listing(pack.support),
    )


def restore(plan: Plan, snapshot: Snapshot) -> Pack | None:
    """None if the store has lost some of it."""
    listings = (snapshot.sources, snapshot.support, *(skill.files for skill in snapshot.skills))
    digests = {digest for listing in listings for digest, _ in listing.values()}
    if len(blobs := plan.blobs(digests)) < len(digests):
        return None

    def files(listing: Listing) -> dict[str, Content]:
        return {path: Content(blobs[digest], executable) for path, (digest, executable) in listing.items()}

    skills = tuple(
        Skill(each.name, each.folder, each.description, files(each.files), each.explicit_only, each.hooks)
        for each in snapshot.skills
    )
    return Pack(
        name=snapshot.loaded_as[0],
        version=snapshot.version,
        description=snapshot.description,
        skills=skills,
        entry=next((skill for skill in skills if skill.name == snapshot.entry), None),
        templates=snapshot.templates,
        settings=snapshot.settings,
        hooks=snapshot.hooks,
        servers=snapshot.servers,
        support=files(snapshot.support),
        sources=files(snapshot.sources),
        notes=(),
    )
