"""A date as git reads it, and where a repo stood at that time."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path

from archivist.audit.tree import Tree
from archivist.base import git

# Git takes any text for a date, and `mian` or `v1.2` for about now. So it is asked only about what has a date's form.
_MONTH = r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
_MONTH += r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
_WEEKDAY = r"(?:(?:mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|sat|sun)"
_COUNT = r"(?:\d{1,5}|last|one|two|three|four|five|six|seven|eight|nine|ten)"
_SPAN = rf"{_COUNT}[ ._-]?(?:(?:second|minute|hour|day|week|month|year)s?|{_WEEKDAY}s?)"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_CLOCK = r"(?:\d{1,2}:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?|\d{1,2} ?[ap]m|noon|midnight)"
_ZONE = r"(?: ?(?:z|utc|gmt|[ecmp][sd]t|ces?t|[+-]\d\d(?::?\d\d)?))?"
_NUMERIC = r"(?P<year>\d{4})[-./](?P<month>\d\d?)[-./](?P<day>\d\d?)"
_DATES = (
    rf"{_NUMERIC}|\d\d?[./]\d\d?[./]\d{{4}}|(?:{_SPAN}[ ._,-]*)+(?:ago)?|yesterday",
    rf"(?:{_WEEKDAY},? )?(?:{_MONTH}[ .]{_DAY}|{_DAY}[ .]{_MONTH})(?:,? {_CLOCK})?(?:,?[ .]\d{{4}})?|{_MONTH} \d{{4}}",
)
_FORM = re.compile(rf"(?:{'|'.join(_DATES)})(?:(?:[ t.]| at ){_CLOCK})?{_ZONE}|{_CLOCK}(?: yesterday)?|@\d{{9,10}}|now")
_LONGEST = 80


@dataclass(frozen=True)
class Start:
    commit: str = ""  # Empty if the repo had none yet.
    cut_at: str = ""  # The day on which a shallow clone's history begins, if that is too late. `commit` is its first.

    @property
    def note(self) -> str:
        """For a report's `unchecked`."""
        cut = f"What changed up to {self.cut_at}, where this shallow clone begins. Run `git fetch --unshallow`."
        return cut if self.cut_at else ""


def moment_of(root: Path, text: str) -> datetime | None:
    """None if it is no date. As in git, a day without a time has the present time of day."""
    text = " ".join(text.split())
    form = _FORM.fullmatch(text.lower()) if len(text) <= _LONGEST else None
    if form is None:
        return None
    seconds, now = map(int, re.findall(rb"=(-?\d+)", git.run(root, "rev-parse", f"--since={text}", "--since=now")))
    try:
        moment = datetime.fromtimestamp(seconds, UTC).astimezone()
        named = form["year"] and date(int(form["year"]), int(form["month"]), int(form["day"]))
    except (ValueError, OverflowError, OSError):
        return None
    if named:
        return moment if abs((moment.date() - named).days) <= 1 else None
    is_now = 0 <= now - seconds <= 1
    return None if is_now and text.lower() != "now" and not _names_today(text, moment) else moment


def _names_today(text: str, now: datetime) -> bool:
    return now.day in map(int, re.findall(r"\d+", text))


def start_at(tree: Tree, moment: datetime) -> Start:
    """Along first parents, since work that was merged later was not on this branch at the time."""
    if not tree.head:
        return Start()
    listing = ("rev-list", "--first-parent", "--max-count=1")
    before = f"--min-age={max(int(moment.timestamp()), 0)}"
    if commit := git.run(tree.root, *listing, before, tree.head, "--").decode().strip():
        return Start(commit)
    if not tree.cut_off:
        return Start()
    oldest = git.run(tree.root, *listing, "--max-parents=0", "--format=%cs", tree.head, "--")
    _, commit, day = oldest.decode().split()
    is_cut = b"\nparent " in git.run(tree.root, "cat-file", "commit", commit).partition(b"\n\n")[0]
    return Start(commit, day) if is_cut else Start()
