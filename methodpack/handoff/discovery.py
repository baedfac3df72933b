"""Finding the workspace's conversations, also those that no hook saw.

That is so when the pack is installed only after the limit was hit, or Codex's hooks await approval.
"""

import glob
import os
import re
from collections.abc import Iterator
from datetime import datetime

from methodpack.errors import Refusal
from methodpack.handoff import journal, transcripts
from methodpack.handoff.journal import Journal, TrackedConversation
from methodpack.hosts.catalog import load_catalog
from methodpack.hosts.host import home_of
from methodpack.runtime.places import Places, git_root, slashed

MAX_OPENED = 100
# For each host, the transcripts in its config folder.
_STORES = {
    "claude-code": "projects/{project}*/*.jsonl",
    "codex": "sessions/*/*/*/*.jsonl",
    "qwen": "projects/{project}*/chats/*.jsonl",
}


def latest(places: Places) -> Journal:
    """Return the latest conversation's journal, or else one of no host's for what the user states."""
    return next((each for each, _ in conversations(places)), hostless(places))


def hostless(places: Places) -> Journal:
    return Journal(places, TrackedConversation("", ""))


def conversations(places: Places) -> Iterator[tuple[Journal, float]]:
    """Yield the workspace's conversations, newest first, each with the time of its last activity."""
    known = [(each, each.last_active()) for each in journal.recent(places)]
    known.sort(key=lambda pair: pair[1])
    for path, host in _transcripts(places)[:MAX_OPENED]:
        while known and known[-1][1] >= journal.modified(path):
            yield known.pop()
        conversation = _conversation(places, host, path)
        # Closing a host touches its transcript, so where there is a journal, its word counts.
        if conversation and not (found := Journal(places, conversation)).last_active():
            yield found.as_opened(), journal.modified(path)
    yield from reversed(known)


def named(places: Places, word: str) -> Journal:
    """Return the conversation whose id, as its host gives it, starts with `word`, or the `latest`."""
    if word == "latest":
        return latest(places)
    found = {
        each.conversation.key: each
        for each, _ in conversations(places)
        if each.conversation.session.startswith(word)
    }
    exact = [each for each in found.values() if each.conversation.session == word]
    if len(matches := exact or list(found.values())) != 1:
        cause = f"{'several conversations match' if found else 'no conversation here matches'} '{word}'"
        raise Refusal(cause, "`methodpack handoff conversations` gives their ids.")
    return matches[0]


def _transcripts(places: Places) -> list[tuple[str, str]]:
    """Return the hosts' transcripts, newest first, each with its host."""
    project = re.sub("[^A-Za-z0-9]", "-", places.project)
    catalog, found = load_catalog(places), []
    for host, pattern in _STORES.items():
        home = glob.escape(home_of(catalog[host], places))
        found += [(path, host) for path in glob.glob(f"{home}/{pattern.format(project=project)}")]
    return sorted(found, key=lambda each: journal.modified(each[0]), reverse=True)


def _conversation(places: Places, host: str, path: str) -> TrackedConversation | None:
    for line in transcripts.first_lines(path):
        facts = line.get("payload") if line.get("type") == "session_meta" else line
        if isinstance(facts, dict) and isinstance(facts.get("cwd"), str):
            cwd = slashed(os.path.realpath(facts["cwd"]))
            is_subagent = facts.get("isSidechain") or isinstance(facts.get("source"), dict)
            if is_subagent or (git_root(cwd) or cwd) != places.project or not transcripts.first_prompt(path):
                return None
            return TrackedConversation(
                host, str(facts.get("sessionId") or facts.get("id")), path, _time(line)
            )
    return None


def _time(line: transcripts.Line) -> float:
    try:
        return datetime.fromisoformat(str(line.get("timestamp"))).timestamp()
    except ValueError:
        return 0
