"""The message box and the brake buttons, on one machine."""

from tests.brake.agent import Agent
from tests.page import workday
from tests.page.visiting import Reader, local_site
from tests.page.workday import at_work
from tests.team.crew import Mate

SECRET = "ghp_" + "a1B2" * 9


def test_a_message_reaches_whom_it_is_for_and_no_other_is_shown(shop, reader):
    sam, priya, kim = (
        Mate(shop).begin(),
        *(Mate(shop, shop.annex, person=name).begin() for name in ("priya", "kim")),
    )
    options = {each["value"] for tag, each in reader.open("messages").elements if tag == "option"}
    (conversation,) = (
        f"c-{each['id']}" for each in shop.team("status")["conversations"] if each["person"] == "sam"
    )
    assert {"all", "@priya", conversation} <= options
    kim.team("notify", "priya", "BETWEEN-US")

    reader.post("messages", to="@priya", kind="blocker", text=f"Höld on,\r\nthe key is {SECRET}")
    sent = reader.post("messages", to=conversation, kind="fyi", text="LUNCH")

    assert "to priya Blocker Höld on, the key is [" in sent.text() and "delivered" not in sent.text()
    assert SECRET not in sent.text() and "BETWEEN-US" not in sent.text()
    assert "from sam (page)" in priya.ran()
    assert (kim.say(), sam.ran(), "LUNCH" in sam.say()) == ("", "", True)
    assert reader.open("messages").text().count("delivered") == 2


def test_a_message_that_cannot_be_sent_is_kept_in_the_box(shop, reader):
    for fields, cause in (
        ({"to": "all", "text": " "}, "The message is empty"),
        ({"to": "all", "text": "long " * 300}, "over 1,000 characters"),
        ({"to": "@nobody", "text": "Mind the step"}, "no such person or conversation"),
        ({"to": "all", "text": "Mind the step", "kind": "order"}, "Unknown kind"),
    ):
        refused = reader.post("messages", **fields)
        assert (refused.status, cause in refused.text()) == (400, True)
        assert f">{fields['text']}</textarea>" in refused.response.text
    assert shop.team("inbox")["sent"] == []


def test_a_button_brakes_one_conversation_until_it_is_released(shop, reader):
    (mate, agent), (_, other) = at_work(shop), at_work(shop)

    braked = reader.press(f"Brake {mate.name}")

    assert "sam pressed Brake on the team page" in agent.denial()
    assert other.runs("ls") == "runs"
    assert "1 Working, and 1 braked" in braked.text("figures")
    assert braked.text().count("Its tool calls are denied") == 1
    assert f"denial sam {mate.name} Bash" in reader.open("audit", kind="denial").text()
    name = mate.name
    mate.send("end")
    assert f"{name} is braked" in reader.open("now").text(), "or it could not be released"
    reader.press("release")
    assert agent.runs("ls") == "runs"
    assert "released the brake" in reader.open("audit", kind="brake").text()


def test_brake_all_covers_the_projects_worktrees_and_later_conversations(shop, reader):
    _, agent = at_work(shop)
    (elsewhere := shop.root / "bakery").mkdir()
    shop.run("brake", "on", "--conversation", "another")

    reader.press("Brake all agents of this project")

    assert "braked claude-" in reader.open("now").text()
    assert (agent.runs("ls"), Agent(shop, "later", shop.annex).runs("ls")) == ("denied", "denied")
    assert Agent(shop, "baker", elsewhere).runs("ls") == "runs"
    reader.press("release")
    assert [each["session"] for each in shop.run("brake", "status", "--json").json["brakes"]] == ["another"]


def test_the_brake_on_everything_is_shown_and_left_to_its_command(shop, reader):
    shop.run("brake", "on", "--reason", "Fire drill")
    now = reader.open("now")
    assert "The brake is on for everything: Fire drill. methodpack brake off releases it" in now.text()
    assert now.values("release") == []


def test_a_brake_that_cannot_stop_its_host_says_what_to_do(tmp_path):
    shop = workday.furnished(tmp_path, packs=["team"])
    mate, reader = Mate(shop).begin(), Reader(*local_site(shop))

    assert "methodpack install brake --host claude-code" in reader.press(f"Brake {mate.name}").text()
    shop.run("install", "brake", "--host", "claude-code")
    assert "have not been seen to run" in reader.open("now").text()
    (agent := Agent(shop, mate.session)).prompt()
    assert "Its tool calls are denied" in reader.open("now").text() and agent.denial()
