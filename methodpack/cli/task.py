"""task."""

from typing import Annotated

import typer

from methodpack.cli.options import Json
from methodpack.cli.team import show
from methodpack.team import task_queue

app = typer.Typer()
task_app = typer.Typer(
    help="Queue work for the project's agents.", epilog="Example: methodpack task list", no_args_is_help=True
)
app.add_typer(task_app, name="task")

Task = Annotated[str, typer.Argument(metavar="ID", help="The task's id, or the id's start.")]


@task_app.command(epilog='Example: methodpack task add "Show the currency" --priority 1')
def add(
    title: Annotated[str, typer.Argument(metavar="TITLE", help="What is to be done.")],
    priority: Annotated[
        int, typer.Option("--priority", metavar="N", help="0 is the most urgent.")
    ] = task_queue.USUAL_PRIORITY,
    who: Annotated[str, typer.Option("--for", metavar="WHO", help="A person or a conversation.")] = "",
    json: Json = False,
) -> None:
    """Add a task to the queue."""
    show(lambda board, _: task_queue.add(board, title, priority, who), json)


@task_app.command("list", epilog="Example: methodpack task list --all")
def list_(
    with_closed: Annotated[bool, typer.Option("--all", help="Also those done or dropped.")] = False,
    json: Json = False,
) -> None:
    """Show the queue, the most urgent first."""
    show(lambda board, _: task_queue.listing(board, with_closed), json)


@task_app.command(epilog="Example: methodpack task take")
def take(
    task: Annotated[str, typer.Argument(metavar="ID", help="Default: the most urgent one for you.")] = "",
    json: Json = False,
) -> None:
    """Take a task for this conversation, or from a plain shell for this worktree."""
    show(lambda board, places: task_queue.take(board, places, task), json)


@task_app.command(epilog='Example: methodpack task step "Write the migration"')
def step(
    text: Annotated[str, typer.Argument(metavar="STEP", help="Its text, or with --done its number.")] = "",
    done: Annotated[bool, typer.Option("--done", help="Finish it. Without STEP, finish the next.")] = False,
    task: Annotated[str, typer.Option("--task", metavar="ID", help="Default: the one that you took.")] = "",
    json: Json = False,
) -> None:
    """Add a step to your task, or finish one."""
    show(lambda board, _: task_queue.step(board, text, done, task), json)


@task_app.command(epilog="Example: methodpack task done 3f2a --link https://example.com/pull/7")
def done(
    task: Task,
    link: Annotated[str, typer.Option("--link", metavar="URL", help="Its commit or pull request.")] = "",
    json: Json = False,
) -> None:
    """Finish a task."""
    show(lambda board, _: task_queue.finish(board, task, link), json)


@task_app.command(epilog="Example: methodpack task drop 3f2a")
def drop(task: Task, json: Json = False) -> None:
    """Give a taken task back to the queue, or close an open one that is not to be done."""
    show(lambda board, _: task_queue.drop(board, task), json)
