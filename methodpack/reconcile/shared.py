"""The files that we share with the user and their hosts, and how each was before we came."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from methodpack.errors import Refusal
from methodpack.reconcile import editors
from methodpack.reconcile.disk import digest
from methodpack.reconcile.plan import Plan
from methodpack.reconcile.receipt import SharedFile
from methodpack.runtime.files import decode


@contextmanager
def naming(path: str) -> Iterator[None]:
    try:
        yield
    except Refusal as error:
        raise error.at(path) from None


class SharedFiles:
    """`records`, by real path, becomes the new receipt's."""

    def __init__(self, plan: Plan, last: Mapping[str, SharedFile]) -> None:
        self.plan = plan
        self.records = {plan.draft.real(path): shared for path, shared in last.items()}
        self.preambles: dict[str, str] = {}  # By real path, for the files that hold a wanted part.

    def adopt(self, path: str) -> None:
        """Its original is unknown, so it goes if nothing else is in it when we leave."""
        real = self.plan.draft.real(path)
        self.records.setdefault(real, SharedFile(None, "", self.preambles.get(real, "")))

    def write(self, path: str, text: str, only_ours: bool = True) -> None:
        """Without `only_ours`, the change has the user's text in it, and the original is no way back."""
        draft = self.plan.draft
        real, old, new = draft.real(path), draft.read(path), text.encode()
        if old is None:
            original, exact = None, only_ours
        elif shared := self.records.get(real):
            original, exact = shared.original, only_ours and digest(old) == shared.written
        else:
            original, exact = draft.keep(old), only_ours
        preamble = self.records[real].preamble if real in self.records else self.preambles.get(real, "")
        self.records[real] = SharedFile(original, digest(new) if exact else "", preamble)
        draft.write(path, new)

    def original(self, path: str) -> str:
        shared = self.records.get(self.plan.draft.real(path))
        if shared is None:
            return ""
        return decode(self.plan.blob(shared.original) or b"") if shared.original else shared.preamble

    def give_back(self, in_use: Collection[str]) -> None:
        """With our last part gone, a file that nobody else has edited is again exactly as we found it."""
        for path in self.records.keys() - in_use:
            shared, data = self.records.pop(path), self.plan.draft.read(path)
            if data is None:
                continue
            untouched = digest(data) == shared.written
            if shared.original is None:
                text = decode(data, path)
                only_preamble = "".join(text.split()) == "".join(shared.preamble.split())
                if untouched or only_preamble or editors.is_empty(text):
                    self.plan.draft.delete(path)
            elif untouched and (original := self.plan.blob(shared.original)) is not None:
                self.plan.draft.write(path, original)
