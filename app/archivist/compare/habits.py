"""What an entry's wording alone says of its worth. Each test prefers to miss one than to fault a good rule."""

import re
import tomllib
from functools import cache
from pathlib import Path

from archivist.compare.statement import Statement

_LONGEST = 400  # Characters. A longer entry says more than any one of these things.
_LABEL = re.compile(r"^\*\*[^*]{1,40}(?:\*\*\s*[:：]|[:：]\*\*)\s*")
_DATE = re.compile(r"^[\[(]?\d{4}-\d\d-\d\d[\])]?\s*[:：,—–-]?\s*")
_OCCASION = re.compile(r"\bbefore (?:committing|merging|pushing|submitting)\b")
_WORD = re.compile(r"[^\W_]+")
_DETERMINER = r"(?:the|an?|some|our|my|several|two|three)\b"
_NAME = r"[A-Za-z0-9_@.][A-Za-z0-9_@./-]*"
_FOLDER = re.compile(
    rf"(?:\bthe )?(?:`(?P<quoted>{_NAME})(?:\*\*(?:/\*)?|\*)?`|(?P<bare>{_NAME})(?:\*\*)?)"
    r"(?P<noun> (?:folder|directory|package|app)\b| ?(?:目录|目錄|文件夹))?",
    re.ASCII | re.IGNORECASE,
)


@cache
def _wording() -> dict[str, dict[str, str]]:
    return tomllib.loads((Path(__file__).parent / "data" / "habits.toml").read_text(encoding="utf-8"))


@cache
def _pattern(table: str, name: str) -> re.Pattern[str]:
    return re.compile(_wording()[table][name], re.VERBOSE | re.IGNORECASE)


def _plain(text: str) -> str:
    return " ".join(re.sub(r"(?<!/)\*\*", "", text).split()) if len(text) <= _LONGEST else ""


def is_platitude(text: str) -> bool:
    """Whether it praises a virtue, in words that would fit any project."""
    text, lists = _plain(text).lower(), {name: words.split() for name, words in _wording()["platitude"].items()}
    if "`" in text or text.endswith((":", "：", "?")):
        return False
    chinese = sorted((*lists["chinese_virtues"], *lists["chinese_others"]), key=len, reverse=True)
    words = _WORD.findall(re.sub("|".join(chinese), r" \g<0> ", _OCCASION.sub("", text)))
    virtues = {*lists["virtues"], *lists["chinese_virtues"]}
    return len(words) > 1 and not virtues.isdisjoint(words) and virtues.union(lists["others"], chinese) >= set(words)


def is_diary_line(statement: Statement) -> bool:
    """Whether it only reports work, outside a section that is kept for such reports."""
    text, successes = _pattern("diary", "success").subn("", _DATE.sub("", _plain(statement.text)).lower())
    if _pattern("diary", "lesson").search(_pattern("diary", "under_way").sub("", text)):
        return False
    if any(map(_pattern("diary", "sections").search, (*statement.headings[-1:], statement.lead_in))):
        return False
    if _pattern("diary", "chinese").match(text) or _pattern("diary", "under_way").match(text):
        return True
    text, times = _pattern("diary", "time").subn("", text)
    text, doers = re.subn(r"^(?:i|we)(?:['’]ve| have)? (?:just |also )?|^just ", "", text.lstrip(" ,"))
    verb = _pattern("diary", "work").match(text)
    if not verb and (times or successes):
        verb = _pattern("diary", "other_work").match(text)
    if not verb or not (rest := text[verb.end() :]).startswith(" "):
        return False
    # In "Merged branches get deleted" or "Generated code lives here", the first word is no verb.
    is_adjective = any(word.endswith("s") for word in rest.split()[:4]) or not re.search(r"\w \w", rest)
    if verb[0] == "fixed":  # As in "Fixed width layout".
        is_adjective = not re.search(r"\b(?:bug|issue|crash|error|typo|leak|test|regression)s?\b", rest)
    has_object = re.match(_DETERMINER, rest.lstrip()) or not (is_adjective or _pattern("diary", "manner").match(rest))
    return bool(times or doers or has_object)


def folder_limiting(text: str) -> str:
    """The folder, as it is written, to which the entry limits itself. To mention one is not enough."""
    text = _plain(_LABEL.sub("", text))
    for found in _FOLDER.finditer(text):
        name = found["quoted"] or found["bare"].rstrip(".")
        if found["quoted"] or found["noun"] or "/" in name:
            marked = f"{text[: found.start()]}FOLDER{text[found.end() :]}"
            if _pattern("folder", "limits").search(marked) and not _pattern("folder", "beyond").search(marked):
                return name.removeprefix("./").rstrip("/")
    return ""
