"""The commits that an upgrade brings."""

import posixpath

from methodpack.intent.refs import git_address, url_of
from methodpack.operations.upgrade import Upgraded
from methodpack.packs.model import MARKETPLACES
from methodpack.packs.tree import join
from methodpack.runtime.places import Places
from methodpack.sources.history import subjects
from methodpack.sources.revisions import is_commit


def commit_subjects(places: Places, upgraded: Upgraded) -> list[str]:
    """Return what the upgrade's commits say of themselves. A source that is no repository has none."""
    install, old, new = upgraded.install, upgraded.old.commit, upgraded.install.member.pin.commit
    address = git_address(places, install.scope, install.member.choice.source)
    if not (address and is_commit(old) and new) or old == new or install.member.pin.plugin_commit:
        return []
    folders = [posixpath.dirname(path) for path in install.pack.sources if path not in MARKETPLACES]
    folder = join(address.sub, posixpath.commonpath(folders or [""]) if install.member.choice.plugin else "")
    return subjects(url_of(places, install.scope, address), old, new, folder, places.env)
