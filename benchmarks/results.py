"""What was measured."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median
from typing import NamedTuple

OURS = "methodpack"
JOBS = {
    "fresh": "Fresh install",
    "no-op": "Re-run with nothing to do",
    "check": "Check for drift",
}


class Sample(NamedTuple):
    seconds: float
    mebibytes: float
    written: int | None = None  # Files made, changed or deleted in the project and the home.


@dataclass
class Series:
    """The runs of one program at one job."""

    samples: list[Sample] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        return median(each.seconds for each in self.samples)

    @property
    def mebibytes(self) -> float:
        return max(each.mebibytes for each in self.samples)


class Comparison(NamedTuple):
    pack: str
    large: bool
    jobs: dict[str, dict[str, Series]]  # By job, then by program.


class Verdict(NamedTuple):
    """methodpack at one job, beside what it is measured against."""

    job: str
    seconds: float
    against: str
    their_seconds: float
    bound: float | None


class Growth(NamedTuple):
    """methodpack at one job, on an input and on one ten times its size."""

    job: str
    sizes: str
    series: Sequence[Series]


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds:.2f} s"
