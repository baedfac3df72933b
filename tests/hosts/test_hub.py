"""Two people on two homes, with different real hosts, across a hub."""

import json
from pathlib import Path
from subprocess import check_output

from methodpack.doctor.live.replies import Reply
from methodpack.team import errands
from tests.hosts.rig import Shell, approve_codex_hooks, ask
from tests.hosts.test_team import CLI, COMMIT, WORK, reading, writing
from tests.hub.site import Site, join, two_shops
from tests.machine import read
from tests.team.crew import AFTER, BEFORE, BILLING, INVOICES, SIGNATURE, STOCK, Mate, eventually

SECRET = "ghp_" + "Zy9Xw8Vu" * 4
PROMPT = f"{WORK}\n\nPLANTED-PROMPT, and the key is {SECRET}"
# From inside a turn: wait until the sender has fetched a text, with no hook and no command to help it.
STORE = "~/.local/state/methodpack/team/facts.sqlite*"
AWAIT = f"for n in $(seq 40); do grep -qa {{}} {STORE} && break; sleep 0.2; done"


def test_every_moment_crosses_a_hub_with_an_outage_in_the_middle(tmp_path: Path) -> None:
    priya, omar = two_shops(tmp_path)
    priya.run("install", "team", "--host=claude-code")
    for pack in ("team", "brake"):
        omar.run("install", pack, "--host=codex")
    approve_codex_hooks(omar.home)
    with Site(tmp_path) as site:
        site.serve()
        project = join(priya, site, "priya")["project"]
        join(omar, site, "omar", "--share", "usage", "--share", "audit")
        priya.run("task", "add", "Show the currency")

        script = [
            *(reading("claude-code", priya.project / each) for each in (BILLING, STOCK)),
            writing("claude-code", priya.project / BILLING, AFTER),
            writing("claude-code", priya.project / STOCK, f"const key = '{SECRET}' // PLANTED-SOURCE\n"),
            Shell(f"{COMMIT} && {CLI} team claim vault --hard --note 'HANDS-OFF {SECRET}'"),
            Shell(f"{CLI} team notify omar KEEP-THE-STATUS && {CLI} team decide WHOLE-CENTS"),
            Reply(f"Added the currency with {SECRET}.\n\nBlocked on the tax table."),
        ]
        ask(
            "claude-code", priya.home, priya.project, PROMPT, script=script, flags=["--allowedTools", "Write"]
        )
        watcher = site.peer("noor", project, "--admin")
        priya.team("sync")  # The rig ends the worker and the sender with their host.

        # In mid-turn, from Priya's machine and from the hub's API.
        elsewhere = f'cd "{priya.project}" && env -i HOME="{priya.home}" PATH="$PATH"'
        urgent = (
            f'{elsewhere} sh "{priya.home}"/.local/share/methodpack/hook cli team notify omar URGENT-$((6*7))'
        )
        wish = json.dumps({"whose": "omar"})
        brake = f"curl -s {site.url}/v1/brakes/on -H 'Authorization: Bearer {watcher.token}' -d '{wish}'"
        script = [
            writing("codex", omar.project / "vault/gold.txt", "mine\n"),
            *[writing("codex", omar.project / BILLING, f"{BEFORE}// Omar\n")] * 2,
            reading("codex", omar.project / INVOICES),
            Shell(f"{CLI} task take && {CLI} team notify priya WILL-DO"),
            Shell(f"({urgent} --kind blocker >/dev/null); {AWAIT.format('URGENT-42')}"),
            Shell(f"{brake}; {AWAIT.format('of_version')}"),
            Shell("touch too-late"),
        ]
        answer = ask("codex", omar.home, omar.project, script=script)

        for each in (
            SIGNATURE,
            '"KEEP-THE-STATUS"',
            "WHOLE-CENTS",
            "Blocked on the tax table",
            "Show the currency",
        ):
            assert each in answer.text
        last = answer.turns[-1].text
        for each in (
            *("denied until the claim ends", f"Collision (warm) on {BILLING}", f"Impact on {INVOICES}"),
            *("taken by omar (codex-", '(blocker): "URGENT-42"', "put on by noor at the hub"),
        ):
            assert each in last, last[-6000:]
        assert [(omar.project / each).exists() for each in ("vault", "too-late")] == [False, False]
        watcher.ask("/v1/brakes/off", {"whose": "omar"})
        omar.team("join")
        assert "denial" in [each["kind"] for each in watcher.sees("SharedAudit")]

        site.kill()
        script = [
            Shell(f"{CLI} team notify priya DURING-THE-OUTAGE; {AWAIT.format('failures.:2')}"),
            *[writing("codex", omar.project / "vault/gold.txt", "mine\n")] * 2,
            Reply("Done: the vault."),
        ]
        alone = ask("codex", omar.home, omar.project, script=script)
        assert "waits in the outbox" in alone.turns[1].text
        assert "hard claim on vault" in alone.turns[-1].text, "it is told, and blocks nothing"
        assert read(omar.project / "vault/gold.txt") == "mine\n"

        site.serve()
        omar.team("sync")
        back = ask("claude-code", priya.home, priya.project)
        assert [back.text.count(each) for each in ('"WILL-DO"', '"DURING-THE-OUTAGE"')] == [1, 1]
        assert "by omar (codex-" in back.text, "his handoff"
        Mate(omar, host="codex").begin("Tidy up the whole dashboard")
        for shop in (omar, priya):
            shop.team("sync")
        status_line = json.loads(read(priya.home / ".claude/settings.json"))["statusLine"]["command"]
        payload = json.dumps({"session_id": "new", "cwd": str(priya.project)})
        assert "omar" in check_output(["sh", "-c", status_line], input=payload, env=priya.env, text=True)
        assert priya.run("task", "list", "--json").json["tasks"][0]["stage"] == "open", "its taker is gone"

        stored = site.dump()
        assert SIGNATURE in stored
        assert [
            each for each in (SECRET, "PLANTED-PROMPT", "PLANTED-SOURCE", str(tmp_path)) if each in stored
        ] == []
        for shop in (priya, omar):
            shop.team("leave")
            eventually(lambda state=str(shop.state): not errands.is_running(state, "sender"))
