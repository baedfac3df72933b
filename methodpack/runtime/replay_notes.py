"""Leaving the note from which `replay` repeats an answer, with every file and variable behind it."""

import marshal
import os
from collections.abc import Callable
from contextlib import suppress

from methodpack.runtime import (
    GATE_ONLY,
    activation,
    conversations,
    free_text,
    news,
    news_records,
    pack_code,
    replay,
)
from methodpack.runtime.calls import HookCall
from methodpack.runtime.files import read_config
from methodpack.runtime.places import FOLDER_VARIABLES, SCOPES, ancestors
from methodpack.runtime.private import make_private


def begin(call: HookCall) -> Callable[[bytes], None] | None:
    """Take down the inputs, and return a function that keeps the output unless they have changed."""
    cwd, files, variables = os.path.realpath(call.places.cwd), _files(call), _variables(call)
    borrowers = call.wiring["hooks"].get("borrowers", ())  # With one of these, the payload decides.
    if any(name in call.places.env for name in (*borrowers, *filter(free_text.may_be_secret, variables))):
        return None
    try:
        before = replay.inputs(cwd, files, variables)
    except OSError:
        return None

    def keep(output: bytes) -> None:
        with suppress(OSError):  # Without a note, the next answer only takes longer.
            if (record := _record(call)) is not None and replay.inputs(cwd, files, variables) == before:
                path = replay.note_path(cwd, call.event, call.host, call.scope, call.card["pack"])
                make_private(os.path.dirname(os.path.dirname(path)))
                note = {
                    "files": files,
                    "variables": variables,
                    "inputs": before,
                    "output": output,
                    "record": record,
                    "told": news_records.folder(call.places),
                    "session": call.wiring["hooks"]["fields"].get("session", pack_code.FIELDS["session"]),
                }
                conversations.store(path, marshal.dumps(note))

    return keep


def _files(call: HookCall) -> list[str]:
    places, pack = call.places, call.card["pack"]
    code = pack_code.folder_of(places, call.card)
    paths = (
        *(f"{folder}/.git" for folder in ancestors(places.cwd)),
        *(places.card_file(scope, pack) for scope in SCOPES),
        *(path for scope in SCOPES for path, _ in activation.table_places(places, scope, pack)),
        *(f"{code}/{name}" for name in (pack_code.MANIFEST, pack_code.DECLINED)),
        os.path.join(places.project, call.wiring["entry"]),
        places.marker_file(),
        places.disabled_file(pack),
    )
    return list(dict.fromkeys(paths))


def _variables(call: HookCall) -> list[str]:
    own = activation.all_variables(call.card["pack"], call.card["settings"])
    return ["HOME", *FOLDER_VARIABLES, GATE_ONLY, *call.wiring["hooks"].get("borrowers", ()), *own]


def _record(call: HookCall) -> bytes | None:
    """Return what a start has just recorded for the conversation, less the host's process at its end.

    It is empty where a call records nothing, and None where only this conversation has no record.
    """
    if call.event != "start" or "news" not in call.wiring:
        return b""
    record = read_config(news.record_path(call.places, call.card, call.scope, call.host, call.payload))
    return record and record.rpartition(b" ")[0]
