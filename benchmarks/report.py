"""The results as Markdown."""

import os
import platform
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from benchmarks.provide import NODE_VERSION
from benchmarks.results import JOBS, OURS, Comparison, Growth, Series, Verdict, duration
from benchmarks.scaling import FACTOR
from benchmarks.tools import TOOLS

# For a small pack, and for one of 1,000 files or more.
BOUNDS = {"fresh": (0.5, 0.5), "no-op": (0.6, 0.15), "check": (0.2, 0.07)}
MEMORY_BOUNDS = (50, 60)
YARDSTICKS = {"check": "rulesync"}  # Other jobs go by the fastest peer.
VERDICT = ("Job", OURS, "Against", "Ratio", "Bound", "Holds")


def markdown(
    comparisons: Sequence[Comparison],
    sections: Mapping[str, Sequence[Verdict]],
    growths: Sequence[Growth],
    loads: Sequence[float],
) -> str:
    parts = []
    for each in comparisons:
        parts += [f"## Pack: {each.pack}", _table(VERDICT, _verdicts(each))]
        headings = ("Job", "Program", "Median", "Range", "Runs", "Peak MiB", "Files written")
        parts.append(_table(headings, _figures(each)))
    for title, verdicts in sections.items():
        parts += [f"## {title}", _table(VERDICT, map(_row, verdicts))]
    if growths:
        headings = ("Input", "Job", "Time", "Ratio", "Peak MiB", "Ratio", f"Within {FACTOR}x")
        parts += ["## Scaling", _table(headings, map(_growth, growths))]
    return "\n\n".join([*filter(None, parts), "## Setting", _setting(loads)])


def _verdicts(comparison: Comparison) -> Iterator[Sequence[str]]:
    ours = {job: programs[OURS] for job, programs in comparison.jobs.items() if OURS in programs}
    for job, series in ours.items():
        others = {
            name: each.seconds
            for name, each in comparison.jobs[job].items()
            if name != OURS and YARDSTICKS.get(job, name) == name
        }
        if others:
            name = min(others, key=others.__getitem__)
            yield _row(Verdict(JOBS[job], series.seconds, name, others[name], BOUNDS[job][comparison.large]))
    if ours:
        peak, limit = max(each.mebibytes for each in ours.values()), MEMORY_BOUNDS[comparison.large]
        yield "Peak memory", f"{peak:.1f} MiB", "", "", f"{limit} MiB", _yes(peak <= limit)


def _row(verdict: Verdict) -> Sequence[str]:
    job, seconds, against, theirs, bound = verdict
    holds = (f"{bound}x", _yes(seconds / theirs <= bound)) if bound else ("", "")
    return job, duration(seconds), f"{against}, {duration(theirs)}", f"{seconds / theirs:.2f}x", *holds


def _figures(comparison: Comparison) -> Iterator[Sequence[str]]:
    for job, programs in comparison.jobs.items():
        for name, series in programs.items():
            times = sorted(each.seconds for each in series.samples)
            spread = f"{duration(times[0])} to {duration(times[-1])}"
            peak = f"{series.mebibytes:.0f}"
            yield JOBS[job], name, duration(series.seconds), spread, str(len(times)), peak, _written(series)


def _written(series: Series) -> str:
    counts = [each.written for each in series.samples if each.written is not None]
    return f"{max(counts):,}" if counts else ""


def _growth(growth: Growth) -> Sequence[str]:
    small, large = growth.series
    time, memory = large.seconds / small.seconds, large.mebibytes / small.mebibytes
    return (
        growth.sizes,
        growth.job,
        f"{duration(small.seconds)} to {duration(large.seconds)}",
        f"{time:.1f}x",
        f"{small.mebibytes:.0f} to {large.mebibytes:.0f}",
        f"{memory:.1f}x",
        _yes(max(time, memory) <= FACTOR),
    )


def _setting(loads: Sequence[float]) -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    cores = len(os.sched_getaffinity(0))
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    lines = (
        f"{model[1] if model else platform.machine()}, {cores} cores, {gibibytes:.0f} GiB.",
        f"Linux {platform.release()}, Python {platform.python_version()}, Node {NODE_VERSION}.",
        f"Load average: {loads[0]:.1f} at the start, {loads[-1]:.1f} at the end.",
        f"{', '.join(f'{tool.name} {tool.version}' for tool in TOOLS.values())}.",
        "Times are wall time of the whole process; memory is the highest peak of any run.",
        "A hook's time includes the shells that start it.",
        "skills installs no standing text. Neither it nor ruler has a check for drift.",
    )
    return "\n".join(f"- {line}" for line in lines)


def _yes(holds: bool) -> str:
    return "yes" if holds else "**no**"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    body = list(rows)
    lines = (headings, ["---"] * len(headings), *body) if body else ()
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
