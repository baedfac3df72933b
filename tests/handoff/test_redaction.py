import string

import pytest

from methodpack.handoff import payloads
from methodpack.runtime.redaction import excerpt, redact
from tests.handoff.talk import noise

PLAIN = noise(24, string.ascii_lowercase)  # Not random enough to be caught without its prefix or name.
PREFIXES = (
    "ghp_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "sk_live_",
    "sk-",
    "sk-ant-api03-",
    "AIza",
    "npm_",
    "rt_",
)
SETTINGS = (
    "DB_PASSWORD={}",
    'apiKey: "{} and more"',
    '{{"client_secret": "{}"}}',
    "--access-token {}",
    "**Password:** {}",
    "**API key**: {}",
    "`password`: {}",
    "API_KEY_PROD={}",
    "DB_PASS={}",
    "curl -u admin:{}",
    "mysql -u root -p{}",
    "my API key is {}",
    "Cookie: session={}; theme=dark",
    "<password>{}</password>",
    "the password is {}",
    "Authorization: Bearer {}",
    "postgres://user:a@{}@db/shop",
    "https://hooks.slack.com/services/T0/B0/{}",
    "eyJ{0}.{0}.{0}",
    "-----BEGIN RSA PRIVATE" + " KEY-----\n{}\n",
)


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        *((prefix + PLAIN, PLAIN) for prefix in PREFIXES),
        *((setting.format(PLAIN), PLAIN) for setting in SETTINGS),
        ("AKIA" + PLAIN[:16].upper(), PLAIN[:16].upper()),
        (f"{noise(20)}/{noise(21)}", noise(20)),
    ],
)
def test_a_secret_goes_and_what_came_before_stays(text, secret):
    redacted = redact(f"Use {text}")

    assert secret not in redacted
    assert redacted.startswith("Use ")
    assert redact(redacted) == redacted


@pytest.mark.parametrize(
    "text",
    [
        "primary key: user_id",
        "The key is that tests pass: always",
        "Revert 3f786850e387550fdab836ed7e6dc881de23001b",
        "src/Components/UserProfile2/AvatarUploadWidget.tsx",
        "TOKEN=$GITHUB_TOKEN, password: <your password>",
        "Move the risk-assessment-worksheet to https://example.com:8080/a@b",
        "The key point is that tokens are counted once.",
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == text


def test_no_cut_leaves_part_of_a_secret():
    secret = noise(40)
    for lead in range(0, 300, 7):
        assert secret[:6] not in excerpt(f"{'a ' * lead}{secret} and so on", 60)


@pytest.mark.parametrize(
    "unit", ["a", "key=", "eyJ-", "://a:", "--", "```\n", "<hook_context>", "\n", " ", "a "]
)
def test_a_huge_message_is_cut(unit):
    text = payloads.prose(unit * (10**6 // len(unit)) + " .")

    assert len(text) <= payloads.MAX_PROSE + 2
