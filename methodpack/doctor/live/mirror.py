"""A folder that stands for the root of the disk, holding only what is put in it.

Every file keeps its whole path, so the home, the project and the folders above them lie to one another as
they really do. Links are kept as links, since hosts tell them from copies, but all lead within the mirror.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from methodpack.runtime.places import slashed


@dataclass(frozen=True)
class Mirror:
    root: str

    def path(self, real: str) -> str:
        return self.root + real

    def folder(self, real: str) -> None:
        self._place(real).mkdir(parents=True, exist_ok=True)

    def write(self, real: str, data: bytes) -> None:
        place = self._place(real)
        place.parent.mkdir(parents=True, exist_ok=True)
        place.write_bytes(data)

    def copy(self, real: str) -> None:
        # A file that the user cannot read is one that their host does not get either.
        if os.path.isfile(real) and os.access(real, os.R_OK):
            self.write(real, Path(real).read_bytes())

    def _place(self, real: str) -> Path:
        """Return where the content of `real` belongs, once each link on the way there has its counterpart."""
        reached = ""
        for name in filter(None, os.path.normpath(real).split(os.sep)):
            reached = f"{reached}/{name}"
            if os.path.islink(reached):
                link, reached = Path(self.path(reached)), slashed(os.path.realpath(reached))
                link.parent.mkdir(parents=True, exist_ok=True)
                if not link.is_symlink():
                    link.symlink_to(self.path(reached))
        return Path(self.path(reached))
