"""What the next agent learns of a conversation that has no labels."""

import json
from pathlib import Path

import pytest

from benchmarks.handoff import recall
from methodpack.handoff import runs, topic
from methodpack.handoff.dialogue import Turn
from tests.handoff.talk import Talk, codex_event, files_holding, noise, record_of
from tests.machine import edit, read, write

LOOK = {"run": {"command": "cat cart.py", "failed": False, "error": ""}}
EDIT = {"paths": ["cart.py"]}


def claude(role, *parts, **more):
    return {"type": role, "message": {"content": list(parts)}, **more}


def said(role, text):
    return claude(role, {"type": "text", "text": text})


def call(name, given, result="", is_error=False, **more):
    answer = {"type": "tool_result", "tool_use_id": "1", "content": result, "is_error": is_error}
    asked = {"type": "tool_use", "id": "1", "name": name, "input": given}
    return claude("assistant", asked), claude("user", answer, **more)


def shown(machine):
    machine.run("handoff", "create")
    return machine.run("handoff", "show").out


def test_nine_in_ten_of_the_benchmarks_facts_arrive_at_every_length(tmp_path):
    scores = recall.measure(tmp_path)

    assert max(len(each.text) for each in scores) <= 6000
    for low, high in recall.LENGTHS:
        group = [each for each in scores if low <= each.script.turns <= high]
        assert sum(len(each.lost) for each in group) <= sum(len(each.script.facts) for each in group) / 10 > 0
    assert scores[0]._replace(text="").lost == scores[0].script.facts


@pytest.mark.parametrize(
    "turns",
    [
        [
            Turn("good morning, what a lovely day it is out there today"),
            Turn("fix the cart total", [], [EDIT]),
        ],
        [
            Turn("hoi! lekker weekend gehad? ik ben gisteren de hele dag in de tuin bezig geweest", ["Hoi!"]),
            Turn("de kortingscodes moeten kunnen verlopen", ["Per dag of per uur?"], [LOOK]),
            Turn("per dag, en laat de oude codes in prijzen.py met rust alsjeblieft", ["Gedaan."], [EDIT]),
        ],
        [
            Turn("مرحبا، كيف حالك اليوم؟", ["بخير."]),
            Turn("أريد إضافة قسائم الخصم إلى سلة التسوق", ["هل تريد نسبة أم مبلغا ثابتا؟"]),
            Turn("نسبة", ["أضفت قسائم الخصم."], [EDIT]),
        ],
        [
            Turn("which test runner does this project use?", ["It uses pytest."], [LOOK]),
            Turn("then add coupons to the cart, with an expiry date for each", ["Coupons are in."], [EDIT]),
            Turn(
                "now the button text should be a little friendlier, and the label shorter", ["Done."], [EDIT]
            ),
        ],
    ],
)
def test_the_goal_is_the_message_that_set_the_task(turns):
    assert topic.task_turn(turns) == 1


COUPONS = Turn("expired coupons still lower the cart total", ["They are refused now."], [EDIT])
COMMIT = Turn(
    "good, commit that", ["Done."], [{"run": {"command": "git commit -a", "failed": False, "error": ""}}]
)
INVOICES = Turn(
    "invoices print umlauts as question marks for German customers", [], [{"paths": ["invoice.py"]}]
)
MORE = Turn("the footer of the invoice has that problem too", ["Mended."], [{"paths": ["invoice.py"]}])


@pytest.mark.parametrize(
    ("turns", "tasks"),
    [
        pytest.param([COUPONS, INVOICES, MORE], [0, 1], id="stayed with"),
        pytest.param([COUPONS, COMMIT, INVOICES], [0, 2], id="after a commit"),
        pytest.param([COUPONS, INVOICES], [0], id="perhaps a chore"),
        pytest.param([COUPONS, INVOICES, MORE, Turn("now the rest", [], [EDIT])], [0], id="and back again"),
    ],
)
def test_a_later_task_counts_if_it_is_unrelated_and_more_than_a_chore(turns, tasks):
    assert topic.task_turns(turns) == tasks


def test_a_second_task_becomes_the_goal_and_the_first_is_still_named(desk):
    talk = Talk(desk)
    for turn in (COUPONS, INVOICES, MORE):
        talk.say(turn.prompt)
        talk.edit(*turn.edited)

    assert f"| Goal: {INVOICES.prompt}\n| Earlier goal, which may be finished: {COUPONS.prompt}\n" in shown(
        desk
    )


@pytest.mark.parametrize("task_at", [0, 16])
def test_the_task_is_found_before_or_after_a_long_talk(task_at):
    things = (
        "runner linter bundler database licence formatter debugger profiler "
        "compiler browser editor terminal keyboard monitor printer scanner"
    )
    turns = [Turn(f"which {thing} do we use here", [f"The usual {thing}."]) for thing in things.split()]
    turns.insert(task_at, Turn("expired coupons still lower the cart total", ["Refuse them, or warn?"]))
    turns.append(Turn("refuse, please", ["Expired coupons are now refused."], [EDIT]))

    assert topic.task_turn(turns) == task_at


def test_hooks_alone_give_the_words_the_failure_and_the_diff(desk):
    talk = Talk(desk, "gemini")
    talk.say("hiya")
    talk.answer("Hello!")
    talk.say("the cart needs coupons, but tax.py is not ours")
    talk.answer("Percent or a fixed amount?")
    talk.say("percent")
    talk.edit("cart.py", "total = 0\nrate = 1\nmore = 2\n")
    result = {"llmContent": "Output: boom\nValueError: no rate\nExit Code: 2\nProcess Group PGID: 7"}
    talk.send(
        "after-tool",
        tool_name="run_shell_command",
        tool_input={"command": "make check"},
        tool_response=result,
    )
    talk.use("run_shell_command", command="git restore rates.py")
    talk.answer("Try it with:\n```sh\nmake demo RATE=5\n```")

    text = shown(desk)

    assert "| Goal: the cart needs coupons, but tax.py is not ours\n" in text
    assert "| 2 Agent: Percent or a fixed amount?\n| 3 User: percent\n" in text
    assert "`make demo RATE=5`" in text
    assert "`make check` failed in turn 3\n| Its error: boom ⏎ ValueError: no rate\n" in text
    assert "| Taken back: turn 3: git restore rates.py\n" in text
    assert "| Diff: +2 -0 lines in all; cart.py +2 -0\n" in text
    assert "Left out" not in text


def test_what_is_left_out_is_counted_and_is_in_the_full_record(desk):
    talk = Talk(desk)
    talk.say("Add coupons to the cart")
    talk.log(said("user", "Add coupons to the cart"))
    for number in range(300):
        talk.log(
            said("user", f"please tidy up function number {number}"), said("assistant", f"Tidied {number}.")
        )

    text = shown(desk)

    assert "| Left out of 301 turns: " in text
    assert "number 150\n" not in text
    path = Path(text.partition("to read or search: ")[2].partition("\n")[0])
    assert "| please tidy up function number 150\n" in read(path)
    assert desk.run("handoff", "show", "--full").out.strip() == read(path).strip()
    assert path.stat().st_mode & 0o777 == 0o600
    edit(path, "number 150", "something else")
    assert str(path) not in desk.run("handoff", "show").out
    assert "altered" in desk.run("handoff", "show", "--full", code=1).err


def test_no_secret_of_a_command_or_its_output_is_stored(desk):
    secret = noise(36)
    key = "-----BEGIN RSA PRIVATE" + " KEY-----\nerrorlikebody\n-----END RSA PRIVATE KEY-----"
    command, output = f"deploy --token {secret}", f"Exit code 1\nerror: bad ghp_{secret}\n{key}"
    talk = Talk(desk)
    talk.say(f"use this:\n```\nAPI_KEY={secret}\n```")
    talk.log(*call("Bash", {"command": command}, output, True))
    talk.send("after-tool", tool_name="Bash", tool_input={"command": command}, tool_response=output)

    assert "error: bad [redacted]" in shown(desk)
    assert files_holding(secret[:9], desk.home) == files_holding("errorlikebody", desk.home) == []


def test_claude_codes_questions_plans_and_queued_messages_count(desk):
    question = {"question": "Where do codes live?", "options": [{"label": "Table", "description": "in SQL"}]}
    talk = Talk(desk)
    talk.say("Add coupons to the cart")
    talk.log(
        said("user", "Add coupons to the cart"),
        *call(
            "AskUserQuestion",
            {"questions": [question]},
            toolUseResult={"answers": {question["question"]: "Table"}},
        ),
        *call("ExitPlanMode", {"plan": "1. Parse codes\n2. Apply them"}),
        said("user", "[Request interrupted by user]"),
        {"type": "attachment", "attachment": {"commandMode": "prompt", "prompt": "and no floats"}},
    )

    assert (
        "| 1 Agent: Where do codes live?\n| 2 User: Table (in SQL)\n"
        "| 2 Agent: 1. Parse codes 2. Apply them\n| 3 User: and no floats\n"
    ) in shown(desk)


def test_qwens_system_records_are_not_the_users_words(desk):
    talk = Talk(desk, "qwen")
    for origin, text in [
        ("system", "A background job has finished its long run"),
        ("real_user", "Add coupons"),
    ]:
        talk.say(text)
        talk.log({"type": "user", "provenance": origin, "message": {"parts": [{"text": text}]}})

    assert "background job" not in shown(desk) + desk.run("handoff", "show", "--full").out
    assert record_of(desk)["work"]["goal"] == "Add coupons"


def test_a_transcript_of_any_shape_is_no_crash(desk):
    item = {
        "type": "CommandExecution",
        "command": ["sh", "-c", "make"],
        "exit_code": 1,
        "aggregated_output": "x",
    }
    asked = {"questions": [{"question": "Which?", "options": [{"label": "A", "description": "a"}]}]}
    lines = [
        codex_event("item_completed", item=item),
        {"type": "attachment", "attachment": {"commandMode": "prompt", "prompt": "more"}},
        *call("Bash", {"command": "make", "todos": [{"content": "a"}]}, "Exit code 1", True),
        *call("AskUserQuestion", asked, toolUseResult={"answers": {"Which?": "A"}}),
    ]

    def damaged(value):
        yield from (None, 7, "\ud800\0", [], {"type": []})
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            for each in damaged(value[key]):
                copy = json.loads(json.dumps(value))
                copy[key] = each
                yield copy

    talk = Talk(desk)
    talk.say("Add coupons to the cart")
    talk.log(*(line for variant in damaged(lines) if isinstance(variant, list) for line in variant))
    talk.log(*call("Edit", {"file_path": "a\0b"}))

    assert "| Goal: " in shown(desk)


@pytest.mark.parametrize(
    ("command", "output", "error"),
    [
        ("pytest | tail", "..F\nFAILED test_a - no\n1 failed", "..F\nFAILED test_a - no\n1 failed"),
        ("make", "no rule\n<shellId: 1 completed with exit code 2>", "no rule"),
        ("make", "no rule\n\nCommand exited with code 2", "no rule"),
        ("make", "\x1b[31mno rule\x1b[0m\r\n[exit code: 2]", "no rule"),
        ("pytest", "12 passed, 0 failed\nExit Code: 0", ""),
        ("cd logs && grep FAILED old.log | head", "FAILED test_a\nExit code 1", ""),
    ],
)
def test_a_failure_is_told_from_the_exit_code_or_the_output(command, output, error):
    assert runs.finished(command, output) == (command, bool(error), error)


def test_a_failure_that_was_mended_is_not_passed_on_as_open(desk):
    talk = Talk(desk)
    talk.say("Add coupons to the cart")
    talk.log(
        *call("Bash", {"command": "make test"}, "Exit code 1\nboom", True),
        *call("Bash", {"command": "make test"}),
    )

    text = shown(desk)

    assert "`make test` passed again in turn 1" in text
    assert "boom" not in text


def test_an_early_seal_does_not_fix_small_talk_as_the_goal(desk):
    talk = Talk(desk)
    talk.say("good morning to you")
    desk.run("handoff", "create")
    talk.say("the cart needs coupons")
    talk.edit("coupons.py")
    talk.send("end")
    talk.say("but never for gift cards")
    talk.send("end")

    text = desk.run("handoff", "show").out
    assert "| Goal: the cart needs coupons\n" in text
    assert "| 3 User: but never for gift cards\n" in text


@pytest.mark.parametrize(
    ("prompt", "reply", "goal"),
    [
        ("mach bitte dort weiter, wo wir aufgehört haben", "Fertig.", "Ship coupons"),
        ("请接着上次的地方继续做下去", "好了。", "Ship coupons"),
        (
            "Translate the help pages into Danish",
            "The help pages are in Danish.",
            "Translate the help pages into Danish",
        ),
    ],
)
def test_taking_up_a_handoff_is_told_from_a_new_task_in_any_language(desk, prompt, reply, goal):
    desk.run("handoff", "create", "--goal", "Ship coupons")
    talk = Talk(desk, "codex")
    talk.say(prompt)
    talk.edit("other.py")
    talk.answer(reply)

    assert f"| Goal: {goal}\n" in shown(desk)


def test_a_diff_counts_what_the_conversation_committed_too(desk):
    talk = Talk(desk)
    talk.say("Add coupons to the cart")
    talk.edit("cart.py", "a\nb\n")
    desk.env["GIT_COMMITTER_DATE"] = "4000000000 +0000"
    desk.commit()
    write(desk.project / "coupons.py", "c\n")

    assert "| Diff: +3 -1 lines in all; cart.py +2 -1, coupons.py new +1 -0\n" in shown(desk)
