"""Taking secrets out of text before it is stored."""

import math
import re
from collections import Counter

MARK = "[redacted]"

# Left as strings, so that a hook with no text to store compiles none. Group 1 is what stays.
_SHAPES = (
    r"(?s)()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z ]{0,60}-----|\Z)",
    r"()(?:gh[pousr]_|github_pat_|glpat-|xox[abprs]-|[srp]k_(?:live|test)_|AIza)[\w-]{10,}",
    r"(?<![A-Za-z0-9])()(?:sk-[\w-]{16,}|(?:npm|rt|hf|mp[it])_[A-Za-z0-9]{20,}|A[KS]IA[A-Z0-9]{12,})",
    r"(?<![\w-])()eyJ[\w-]{6,}\.[\w-]{6,}\.[\w-]*",
    r"(hooks\.slack\.com/)[\w/-]+",
    r"(?i)(authorization[\"']?[ \t]{0,4}[:=][ \t]{0,4}[\"']?(?:(?:bearer|basic|token) )?+)[^\s\"']+",
    r"(?i)(\bbearer )(?=[\w.~+/-]{0,40}\d)[\w.~+/=-]{12,}",
    r"(://[^\s/:@]{0,200}:)[^\s/]{1,400}(?=@)",
    r"(\s(?:-u|--user)[ =][\"']?[^\s:]{1,100}:)[^\s\"']{3,}",
    r"(\b(?:mysql|mariadb)\w{0,8} [^\n]{0,200}?(?<= )-p)\S+",
    r"(\bsshpass -p ?|\bredis-cli (?:[^\n]{0,200}? )?-a )(?:\"[^\"\n]*\"|'[^'\n]*'|\S+)",
    r"(?i)(\bcookie:[ \t]{0,4})(?=[\w-]{1,100}=)[^\n\"']+",
    r"(?i)(<[\w-]{0,30}(?:password|secret|token|key)>)[^<\n]{1,400}(?=</)",
    # A password in a sentence, and one after a user's name.
    r"(?i)((?:passwor[dt]|kennwort|senha|contraseña|mot de passe|wachtwoord|hasło|пароль"
    r"|密[码碼]|パスワード|비밀번호)"
    r"[^\n.]{0,60}?(?: (?:is|ist|lautet|é|es|est|è|to|это) |[:：是は는] ?))"  # noqa: RUF001 - the colon of Chinese and Japanese.
    r"(?=[!-~]*\d)(?=[!-~]*[a-z])[!-~]{6,}",
    r"(\w / )(?=\S{0,40}\d)(?=\S{0,40}[A-Za-z])(?=\S{0,40}[!#$%&@])[\w!#$%&*@-]{8,}",
)
_NAME = r"(?:password|passwd|passphrase|[_-]pass|pwd|secret|token|credentials?|(?<!primary )(?<!foreign )key)"
_QUOTING = r"[\"'`*]{0,3}"  # Of code and of Markdown.
_ASSIGNMENT = (
    rf"(?i)({_NAME}(?:[_-][\w-]{{1,30}})?{_QUOTING}[ \t]{{0,4}}(?::=|=>|[:=])(?:\*\*)?[ \t]{{0,4}}"
    rf"|--[\w-]{{0,30}}{_NAME} |(?:password|api[ _-]?key) is |{_NAME} is (?=\S{{0,40}}\d))"
    r"(\"[^\"\n]{4,400}\"|'[^'\n]{4,400}'|<[\w -]{1,40}>|\S{4,})"
)
_PLACEHOLDER = r"[\"']?(?:\$\{?[A-Z_]+|<[\w -]+>|\[redacted\]|\*+|(?i:x+|none|null|true|false))[\"'.,;)}\]]*"
_LONG_RUN = r"[A-Za-z0-9+/_-]{32,}={0,2}"
MIN_ENTROPY = 4.2  # Bits for each character.


def redact(text: str) -> str:
    for shape in _SHAPES:
        text = re.sub(shape, rf"\1{MARK}", text)
    text = re.sub(_ASSIGNMENT, _without_value, text)
    return re.sub(_LONG_RUN, lambda run: MARK if _looks_random(run[0]) else run[0], text)


def excerpt(text: str, limit: int) -> str:
    """Return at most `limit` characters, redacted before the cut: half a secret would match no pattern."""
    if len(text) > 4 * limit:
        text = re.sub(r"(?<![!-~])[!-~]+\Z", "", text[: 4 * limit]) + "…"
    text = redact(text.encode(errors="replace").decode()).strip()
    return text if len(text) <= limit else text[: limit - 1] + "…"


def _without_value(assignment: re.Match[str]) -> str:
    return assignment[0] if re.fullmatch(_PLACEHOLDER, assignment[2]) else assignment[1] + MARK


def _looks_random(run: str) -> bool:
    if not all(re.search(kind, run) for kind in ("[a-z]", "[A-Z]", "[0-9]", "[^0-9a-fA-F]")):
        return False
    in_words = sum(map(len, re.findall("[A-Z]?[a-z]{3,}", run)))
    if in_words > 0.6 * len(run):  # A path or an identifier.
        return False
    shares = (count / len(run) for count in Counter(run).values())
    return -sum(share * math.log2(share) for share in shares) >= MIN_ENTROPY
