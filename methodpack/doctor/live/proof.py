"""What probing one host has shown."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from methodpack.doctor.check import Check, healthy
from methodpack.doctor.live.judge import Verdict
from methodpack.operations.cost import tokens

UNPROVEN = "unproven"
UNSEEN = (
    "your other hooks and plugins",
    "MCP servers",
    "settings outside the allow-list",
    "what your login or model changes",
    "resumed conversations",
)


@dataclass(frozen=True)
class Proof:
    host: str
    verdicts: Sequence[Verdict] = ()  # None without a request.
    remarks: Sequence[Check] = ()  # On the run itself.
    cost: Mapping[str, int] = field(default_factory=dict)  # Characters, by pack.
    unseen: Sequence[str] = ()  # Besides `UNSEEN`.

    @property
    def result(self) -> str:
        if not self.verdicts and all(each.detail.startswith(UNPROVEN) for each in self.remarks):
            return UNPROVEN
        return "proven" if healthy(self.checks) else "failed"

    @property
    def checks(self) -> list[Check]:
        checks = [
            *self.remarks,
            *(Check(f"live-{each.topic}", each.severity, each.detail, each.fix) for each in self.verdicts),
        ]
        for pack, size in self.cost.items():
            detail = f"{pack} takes {size} characters of the request (~{tokens(size)} tokens, an estimate)"
            checks.append(Check("live-cost", "ok", detail))
        if self.verdicts:
            checks.append(Check("live-limits", "ok", f"not shown: {'; '.join((*self.unseen, *UNSEEN))}"))
        return [each._replace(host=self.host) for each in checks]


def unproven(host: str, why: str, fix: str, named: bool) -> Proof:
    """Return a warning for a host that was not probed, or an error if the user named that host."""
    return Proof(host, remarks=[Check("live", "error" if named else "warning", f"{UNPROVEN}: {why}", fix)])
