"""handoff."""

import typer

app = typer.Typer()
