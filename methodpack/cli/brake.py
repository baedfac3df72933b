"""brake."""

import typer

app = typer.Typer()
