"""The files that we share with the user and their hosts, and how each was before we came."""

from collections.abc import Collection, Mapping

from methodpack.formats import parts
from methodpack.runtime.files import decode
from methodpack.storage import Draft, digest, receipt
from methodpack.storage.receipt import SIBLING, SharedFile


class SharedFiles:
    """The one way to edit shared files. `records`, by real path, goes into the new receipt."""

    def __init__(self, draft: Draft, scope: str, last: Mapping[str, SharedFile]) -> None:
        self.draft = draft
        self.records = {draft.real(path): self._followed(path, shared) for path, shared in last.items()}
        self.preambles: dict[str, str] = {}  # By real path, for the files that hold a wanted part.
        # The project and local scopes can share a file. Whichever leaves last gives it back.
        self._siblings = receipt.read(draft, SIBLING[scope]).shared if scope in SIBLING else {}

    def _followed(self, path: str, shared: SharedFile) -> SharedFile:
        """Return the record so that a file which the user has since moved behind a link is never deleted."""
        is_link = shared.original is None and self.draft.real(path) != self.draft.unfollowed(path)
        return SharedFile(self.draft.keep(shared.preamble.encode()), "") if is_link else shared

    def adopt(self, path: str) -> None:
        """Record a file that holds a part of ours already. It goes if nothing else is in it when we leave."""
        real = self.draft.real(path)
        if real in self.records and "methodpack" not in self.original(path):
            return
        self.records[real] = SharedFile(None, "", self.preambles.get(real, ""))

    def write(self, path: str, text: str, only_ours: bool = True) -> None:
        """Plan the text. Without `only_ours` it has the user's edits, so the original is never restored."""
        draft = self.draft
        real, old, new = draft.real(path), draft.read(path), text.encode()
        if old is None:
            original, exact = None, only_ours
        elif shared := self.records.get(real) or self._siblings.get(real):
            original, exact = shared.original, only_ours and digest(old) == shared.written
        else:
            original, exact = draft.keep(old), only_ours
        preamble = self.records[real].preamble if real in self.records else self.preambles.get(real, "")
        self.records[real] = SharedFile(original, digest(new) if exact else "", preamble)
        draft.write(path, new)

    def original(self, path: str) -> str:
        shared = self.records.get(self.draft.real(path))
        if shared is None:
            return ""
        return decode(self.draft.blob(shared.original) or b"") if shared.original else shared.preamble

    def give_back(self, in_use: Collection[str]) -> None:
        """Restore each file that has lost our last part and that nobody else has edited."""
        for path in self.records.keys() - in_use:
            shared, data = self.records.pop(path), self.draft.read(path)
            if data is None or path in self._siblings:
                continue
            untouched = digest(data) == shared.written
            if shared.original is None:
                text = decode(data, path)
                only_preamble = "".join(text.split()) == "".join(shared.preamble.split())
                if untouched or only_preamble or parts.is_empty(text):
                    self.draft.delete(path)
            elif untouched and (original := self.draft.blob(shared.original)) is not None:
                self.draft.write(path, original)
