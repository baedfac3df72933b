"""A state machine over what users do, checking the guarantees after every step."""

import json
import tempfile
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from methodpack.formats import blocks
from tests.machine import Machine, numbered, read, write

HOSTS = st.sampled_from(["claude-code", "codex", "gemini", "opencode"])


class Story(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.machine = Machine(Path(self.folder.name))
        self.machine.move_in()
        self.pack = self.machine.pack()
        self.start = self.machine.snapshot()
        self.prose = self.own_prose()
        self.edits = []
        self.undoable = []

    def own_prose(self):
        return blocks.without_blocks(read(self.machine.home / ".claude/CLAUDE.md"))

    def installed(self):
        return (self.machine.home / ".config/methodpack/packs.lock").exists()

    def command(self, *arguments, repeatable=True):
        before, changes = self.machine.snapshot(), self.machine.run("history", "--json").json
        code = self.machine.run(*arguments, code=None).code
        assert code == 0 or (code == 1 and self.edits)
        if self.machine.run("history", "--json").json != changes:
            self.undoable.append(before)
        if repeatable:
            after = self.machine.snapshot(ours=True)
            self.machine.run(*arguments, code=code)
            assert self.machine.snapshot(ours=True) == after

    @rule(host=HOSTS)
    def install(self, host):
        self.command("install", self.pack, "--host", host)

    @rule(mode=st.sampled_from([("auto",), ("explicit",), ("explicit", "--strict")]))
    def switch(self, mode):
        self.command("activation-mode", *mode)

    @precondition(installed)
    @rule(steps=st.integers(10, 14), glue=st.sampled_from([None, "Hide glue.", "Wood glue."]))
    def upgrade(self, steps, glue):
        stored = self.machine.run("gate-check", "--why", code=None).out
        self.machine.pack(measure=numbered(steps), glue=glue)
        self.command("upgrade")
        assert self.machine.run("gate-check", "--why", code=None).out == stored

    @precondition(installed)
    @rule(data=st.data())
    def edit(self, data):
        home = self.machine.home
        files = sorted(
            path
            for path in home.rglob("*.md")
            if "commands" not in path.parts and "sanding" not in path.parts
        )
        path = data.draw(
            st.sampled_from(
                [path for path in files if path.name == "SKILL.md" or "joinery:end" in read(path)]
            )
        )
        self.edits.append(line := f"Edit number {len(self.edits)}.")
        end, text = "<!-- methodpack:joinery:end -->", read(path)
        write(path, text.replace(end, f"{line}\n{end}") if end in text else f"{text}{line}\n")
        self.undoable.clear()

    @precondition(lambda self: self.undoable)
    @rule()
    def undo(self):
        self.machine.run("undo")
        assert self.machine.snapshot() == self.undoable.pop()

    @precondition(installed)
    @rule()
    def uninstall(self):
        self.command("uninstall", "joinery", repeatable=False)
        assert self.edits or self.machine.snapshot() == self.start

    @invariant()
    def nothing_of_the_users_is_lost(self):
        state = self.machine.snapshot()
        everything = b"".join(content for _, content in state.values() if isinstance(content, bytes))
        assert all(line.encode() in everything for line in self.edits)
        assert self.own_prose().startswith(self.prose)
        assert all(state[path][0] == mode for path, (mode, _) in self.start.items())
        hooks = json.loads(read(self.machine.home / ".claude/settings.json"))["hooks"]
        assert hooks["SessionStart"][0] == {"hooks": [{"type": "command", "command": "true"}]}

    def teardown(self):
        self.folder.cleanup()


Story.TestCase.settings = settings(max_examples=12, stateful_step_count=10, phases=[Phase.generate])
TestStory = Story.TestCase
