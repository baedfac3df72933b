"""Typer commands and their output: the only code that prints."""
