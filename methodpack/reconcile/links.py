"""Links that the user has put in place of our skills. We never write or delete through one."""

from functools import cached_property

from methodpack.intent.lockfile import read_pins
from methodpack.intent.origins import source_files
from methodpack.runtime.places import ancestors
from methodpack.storage import Disk, Receipt
from methodpack.storage.receipt import plugin_folders, skill_folders


class UserLinks:
    def __init__(self, disk: Disk, scope: str, last: Receipt) -> None:
        self._disk, self._scope, self._last = disk, scope, last
        # The judge adds those that are wanted.
        self.folders = skill_folders(last.packs) | plugin_folders(last.packs)

    def on_the_way(self, path: str) -> str | None:
        """Return the link on the way to the file that is at or in a folder of ours, or leads to a source.

        Any other link above the skill, such as one from a config folder to the user's dotfiles, is followed.
        """
        disk = self._disk
        if disk.real(path) == path:
            return None
        steps = ancestors(path)
        depth = max((at for at, step in enumerate(steps) if step in self.folders), default=-1)
        steps = steps if disk.real(path) in self._sources else steps[: depth + 1]
        return next((step for step in steps if disk.real(step) != disk.unfollowed(step)), None)

    @cached_property
    def _sources(self) -> set[str]:
        pins, found = read_pins(self._disk, self._scope), set()
        for name in self._last.packs.keys() & pins.keys():
            names = self._last.packs[name].snapshot.sources
            found |= source_files(self._disk, self._scope, pins[name].source, names)
        return found
