"""Printing what the doctor has found."""

import os
from collections.abc import Sequence
from typing import get_args

import typer

from methodpack.cli.output import count, paragraph, say, short, verbatim
from methodpack.doctor.check import Check
from methodpack.doctor.live.proof import UNSEEN, Proof
from methodpack.hosts.probe import PartTopic, Topic
from methodpack.operations.cost import tokens

MARKS = {"ok": ("ok  ", "green"), "warning": ("warn", "yellow"), "error": ("FAIL", "red")}
HEADINGS = ("Host", "Bootstrap", "Block", "Skills", "Your rules", "Cost", "Result")
PART_HEADINGS = ("Host", "Subagents", "Commands")

Cell = tuple[str, str]  # Text and severity.


def print_checks(checks: Sequence[Check], home: str, verbose: bool = True) -> None:
    _print_groups([each for each in checks if verbose or each.severity != "ok"], home)
    if not verbose and (passed := [each for each in checks if each.severity == "ok"]):
        hosts = ", ".join(sorted({each.host for each in passed} - {""}))
        paragraph(
            f"{count(len(passed), 'check')} passed{f', for {hosts}' if hosts else ''}; --verbose lists them."
        )
    say(f"{_tally(checks)}.")


def print_proofs(checks: Sequence[Check], proofs: Sequence[Proof], home: str) -> None:
    """Print the table of hosts, which speaks for what passed, and spell out the rest."""
    packs = sorted({pack for proof in proofs for pack in proof.cost})
    for pack in packs or [""] * any(proof.host for proof in proofs):
        say(f"What each host sends to the model{f' for {pack}' if pack else ''}", "cyan")
        shown = [each for each in proofs if each.host and (pack in each.cost or not each.cost)]
        _print_table(HEADINGS, [_row(each, pack) for each in shown])
        say()
        parts = (_cells(each, pack, get_args(PartTopic)) for each in proofs)
        if rows := [row for row in parts if any(severity for _, severity in row)]:
            _print_table(PART_HEADINGS, rows)
            say()
    every = [*checks, *(check for proof in proofs for check in proof.checks)]
    if problems := [each for each in every if each.severity != "ok"]:
        _print_groups(problems, home)
        say()
    if packs:
        paragraph("Cost: characters measured in the request (~tokens, an estimate).")
        paragraph("A stand-in home cannot show:")
        paragraph(", ".join(UNSEEN), lead="  any host: ")
        for proof in (each for each in proofs if each.unseen):
            paragraph(", ".join(proof.unseen), lead=f"  {proof.host}: ")
    proven = sum(proof.result == "proven" for proof in proofs)
    hosts = sum(bool(proof.host) for proof in proofs)
    say(f"{_tally(every)}. Proven: {proven} of {count(hosts, 'host')}.")


def _cells(proof: Proof, pack: str, topics: Sequence[str]) -> list[Cell]:
    cells = [(proof.host, "")]
    for topic in topics:
        found = [each for each in proof.verdicts if each.topic == topic and each.pack in ("", pack)]
        worst = max(found, key=lambda each: list(MARKS).index(each.severity), default=None)
        cells.append((worst.word, worst.severity) if worst else ("", ""))
    return cells


def _row(proof: Proof, pack: str) -> list[Cell]:
    cells, size = _cells(proof, pack, get_args(Topic)), proof.cost.get(pack)
    severity = {"proven": "ok", "unproven": "warning", "failed": "error"}[proof.result]
    return [*cells, ("" if size is None else f"{size} (~{tokens(size)})", ""), (proof.result, severity)]


def _print_table(headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> None:
    lines = [[(heading, "") for heading in headings], *rows]
    widths = [max(len(text) for text, _ in column) for column in zip(*lines, strict=True)]
    for line in lines:
        padded = [text.ljust(width) for (text, _), width in zip(line[:-1], widths, strict=False)]
        verbatim("  ".join(map(_coloured, [*padded, line[-1][0]], (severity for _, severity in line))))


def _coloured(text: str, severity: str) -> str:
    return typer.style(text, MARKS[severity][1]) if severity and not os.environ.get("NO_COLOR") else text


def _print_groups(checks: Sequence[Check], home: str) -> None:
    for group in sorted({each.host for each in checks}):
        say(group or "General", "cyan")
        for each in (each for each in checks if each.host == group):
            mark, colour = MARKS[each.severity]
            paragraph(short(f"{each.name}: {each.detail}", home), colour, f"  {mark} ")
            if each.fix:
                paragraph(short(each.fix, home), lead="       Fix: ")


def _tally(checks: Sequence[Check]) -> str:
    errors, warnings = (sum(each.severity == kind for each in checks) for kind in ("error", "warning"))
    return f"{'Not healthy' if errors else 'Healthy'}: {count(errors, 'error')}, {count(warnings, 'warning')}"
