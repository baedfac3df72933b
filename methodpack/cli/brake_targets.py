"""What the brake, budget and audit commands share: naming a project, and saying where hooks hold."""

import os
from typing import Annotated

import typer

from methodpack.cli.output import say, short
from methodpack.errors import Refusal
from methodpack.runtime.places import Places, locate

Project = Annotated[
    str | None, typer.Option("--project", metavar="PATH", help="Only this project; `.` for the one here.")
]


def project_of(places: Places, path: str | None, must_exist: bool = True) -> str:
    """Empty for all projects."""
    if path is None:
        return ""
    folder = locate(places.env, places.expand(path))
    if os.path.isdir(folder.cwd):
        return folder.project
    if must_exist:
        raise Refusal("no such folder", "Give the project's folder, or `.` from inside it.", path=path)
    return folder.cwd


def report_reach(places: Places, project: str) -> bool:
    """False when no host is known to obey."""
    from methodpack.brake.reach import reach

    hosts, gaps = reach(locate(places.env, project) if project else places)
    if hosts:
        say(f"Hosts that obey: {', '.join(hosts)}.")
    else:
        say("No host is known to obey, so agents may run on.", "red")
    for gap in gaps:
        say(short(gap, places.home), "yellow")
    return bool(hosts)
