"""Time methodpack and its peers on the same jobs. Prints Markdown; fails only if a job was not done."""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks import chart, comparison, plugin, report, scaling, startup, team
from benchmarks.handoff import recall
from benchmarks.impact import job as impact
from benchmarks.inputs import Pack, generate_pack
from benchmarks.results import JOBS, OURS, Comparison
from benchmarks.tools import TOOLS
from benchmarks.workspace import Failure
from tests.hosts import namespace

SIZES = {"small": 14, "large": 200}  # In skills.
LARGE_FILES = 1000


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks",
        description=__doc__,
        epilog="Example: make bench ARGS='--sizes small --jobs fresh no-op --tools methodpack ruler skills'",
    )
    jobs = [*JOBS, "startup", "plugin", "scaling", "handoff", "team", "impact"]
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=list(TOOLS))
    parser.add_argument("--jobs", nargs="+", choices=jobs, default=jobs)
    parser.add_argument(
        "--sizes", nargs="+", choices=SIZES, help="generated packs; both unless --pack is given"
    )
    parser.add_argument("--pack", type=Path, help="a real pack: a folder that holds skills/NAME/SKILL.md")
    parser.add_argument("--runs", type=int, default=7, help="of each install job (%(default)s)")
    parser.add_argument(
        "--large-runs", type=int, default=3, help="from 1,000 files, and of scaling (%(default)s)"
    )
    parser.add_argument("--hook-runs", type=int, default=101, help="of the gate and the hooks (%(default)s)")
    parser.add_argument("--chart", type=Path, help="write an SVG of the install jobs here")
    impact.add_options(parser)
    options = parser.parse_args()
    if options.jobs == ["impact"] and not options.repository:
        parser.error("the job impact needs --repository")
    if min(options.runs, options.large_runs, options.hook_runs) < 1:
        parser.error("a number of runs must be 1 or more")
    if options.pack and not any(options.pack.glob("skills/*/SKILL.md")):
        parser.error(f"{options.pack} holds no skills/NAME/SKILL.md")
    if options.chart and not any(job in TOOLS[name].jobs for name in options.tools for job in options.jobs):
        parser.error(f"--chart needs one of the jobs {', '.join(comparison.INSTALL_JOBS)}")
    return options


def measure(options: argparse.Namespace, scratch: Path) -> None:
    load = os.getloadavg()[0]
    tools = [tool for tool in TOOLS.values() if tool.name in options.tools]
    sizes = options.sizes or ([] if options.pack else SIZES)
    packs = [generate_pack(scratch, size, SIZES[size]) for size in sizes]
    if options.pack:
        packs.append(Pack(options.pack.resolve().name, options.pack.resolve() / "skills"))

    # Brings every program's files into memory.
    comparison.installs(scratch, generate_pack(scratch, "warm-up", 2), tools, {"fresh"} & {*options.jobs}, 1)
    comparisons = []
    for pack in packs:
        large = len(pack.files) >= LARGE_FILES
        jobs = comparison.installs(
            scratch, pack, tools, options.jobs, options.large_runs if large else options.runs
        )
        comparisons += [Comparison(pack.title, large, jobs)] if jobs else []
    small, sections = generate_pack(scratch, "usual", SIZES["small"]), {}
    if "startup" in options.jobs:
        sections["Hooks and short commands"] = list(startup.verdicts(scratch, small, options.hook_runs))
    if "plugin" in options.jobs and plugin.PEER in options.tools:
        title = f"A plugin: the small pack, {plugin.COUNT} commands and {plugin.COUNT} subagents"
        sections[title] = list(plugin.verdicts(scratch, small, options.runs))
    growths = list(scaling.growths(scratch, options.large_runs)) if "scaling" in options.jobs else []

    print(report.markdown(comparisons, sections, growths, (load, os.getloadavg()[0])))
    if "handoff" in options.jobs:
        print(f"\n{recall.markdown(recall.measure(scratch))}")
    if "team" in options.jobs:
        print(f"\n{team.markdown(team.measure(scratch, options.hook_runs))}")
        print(f"\n{team.growth(scratch)}")
    if "impact" in options.jobs and options.repository:
        print("", *impact.report(options, scratch), sep="\n\n")
    if options.chart:
        options.chart.write_text(chart.svg(comparisons), encoding="utf-8")


def main() -> None:
    options = parse_arguments()
    if not namespace.is_isolated():
        for name in dict.fromkeys([OURS, *options.tools]):
            TOOLS[name].provide(name, TOOLS[name].version)
        namespace.main([sys.executable, "-m", "benchmarks", *sys.argv[1:]])  # Replaces this process.
    with TemporaryDirectory(prefix="methodpack-bench-") as scratch:
        try:
            measure(options, Path(scratch).resolve())
        except Failure as failure:
            sys.exit(f"Not measured: {failure}")


if __name__ == "__main__":
    main()
