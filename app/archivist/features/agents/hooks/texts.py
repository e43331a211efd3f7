"""Everything that a hook says to an agent."""

import os
import re
import sys

# It opens each reminder, which is how one is told from a person's prompt when a client sends it back as one.
REMINDER_MARK = "Archivist reminder:"
PATCH_PATH = ".archivist/proposed.patch.md"

_AFTER_TEACHING = (
    "the person has just corrected you, stated a rule or asked you to remember something. If it should hold in later "
    "chats, and is neither in memory nor proposed yet, do an Archivist sync of just that rule, in one line and close "
    "to their words"
)
_AFTER_COMPACTION = (
    "this chat was compacted, so what it settled could soon be lost. If the person corrected you, or settled a "
    "decision, convention or constraint that memory lacks, do an Archivist sync"
)
_HOW = (
    "propose it with the archivist skill or `{command} propose`, and let the person decide. Do not edit memory files "
    "yourself. If it only concerned the task at hand, propose nothing, and just carry on or finish."
)
_THOUGHTS = (
    " One more place: if a fresh agent would otherwise repeat a failed approach, or miss a hidden constraint, risk or "
    "trade-off, add it to {path} with `{command} thoughts append TEXT --model MODEL --harness HARNESS --conversation "
    "TITLE` (a subagent adds `--candidate`). No status reports; writing nothing is fine here too."
)
_MOST_FILES = 3
_MOST_FAULTS = 5


def reminder(compacted: bool, thoughts: list[str]) -> str:
    """With several THOUGHTS.md files the command would refuse, so it is not suggested."""
    occasion = _AFTER_COMPACTION if compacted else _AFTER_TEACHING
    command = _command()
    also = _THOUGHTS.format(path=thoughts[0], command=command) if len(thoughts) == 1 else ""
    return f"{REMINDER_MARK} {occasion}: {_HOW.format(command=command)}{also}"


def fault(places: list[tuple[str, int]], about: str) -> str:
    """No entry is quoted, and a name only if it cannot be a sentence."""
    named = [f"{path}:{line}" if _is_word(path) else "a memory file" for path, line in places[:_MOST_FILES]]
    more = f" and {len(places) - _MOST_FILES} more" if places[_MOST_FILES:] else ""
    is_name = all(map(_is_word, about.split(" ", 1)))  # Such as `make lint`.
    return f"{', '.join(named)}{more}" + (f", about `{about}`" if is_name else "")


def broken(faults: list[str], start: str, is_current: bool) -> str:
    lines = [f"- {line}" for line in faults[:_MOST_FAULTS]]
    if faults[_MOST_FAULTS:]:
        lines.append(f"- and {len(faults) - _MOST_FAULTS} more")
    command = _command()
    advice = (
        f"`{command} audit --since {start[:12]}` says why. If the changes are to stay, propose the new wording with "
        f"the archivist skill or `{command} propose`, and let the person decide. Do not edit memory files yourself."
    )
    when = "" if is_current else ", as of an earlier turn"
    opening = f"{REMINDER_MARK} changes made in this chat left these lines of memory untrue{when}."
    return "\n".join((opening, *lines, advice))


def turned_away(path: str) -> str:
    # The agent chose this file itself, so a long name will do, as long as it cannot be a key.
    name = path if _is_plain(path) or re.fullmatch(r"[a-z_./-]{1,200}", path) else None
    return (
        f"Archivist: {name or 'this file'} is reviewed memory, so this call was not run.\n"
        f"Propose the change instead, and let the person decide: pipe it to `{_command()} propose`, "
        f"or write it to {PATCH_PATH}. Each item is one of:\n"
        "[ADD] Section → new text\n[MOD] Section: old text → new text\n[DEL] Section: old text ← reason\n"
        f"Under each item, put the indented line `file: {name or 'PATH'}`. "
        "If the call also did other work, repeat it without this file."
    )


def pending(kinds: dict[str, int], paths: list[str], unread: dict[str, int]) -> str:
    """Counts and file names only. The text of a proposal, put into every chat, would be memory without review."""
    lines = []
    if kinds:
        names = [path for path in paths if _is_plain(path)][:_MOST_FILES]
        if others := len(paths) - len(names):
            names.append(_counted(others, "other file" if names else "file"))
        parts = ", ".join(f"{count} {kind}" for kind, count in sorted(kinds.items()))
        lines.append(
            f"Archivist: {_counted(sum(kinds.values()), 'proposal')} pending ({parts}) for {', '.join(names)}."
        )
    for name, count in unread.items():
        lines.append(f"Archivist: {_counted(count, 'proposal')} pending in {name}, not yet taken in.")
    if lines:
        lines.append(
            f"Only the person decides them. `{_command()} show --all` lists them; there is no need to act now."
        )
    return "\n".join(lines)


def to_resume(found: list[str], agent: str) -> str:
    command = f"{_command()} resume --agent {agent}"
    return f"Archivist: there is {' and '.join(found)} to resume. To take up that work, run `{command}`."


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _is_plain(path: str) -> bool:
    """Whether a name from the repo is fit to repeat: no room for markup or a sentence, and no word as long as a key."""
    words = re.findall(r"[\w-]{20,}", path)
    return bool(re.fullmatch(r"[\w./-]{1,80}", path)) and all(word == "copilot-instructions" for word in words)


def _is_word(text: str) -> bool:
    """For a path or a name whose secrets are masked already."""
    return bool(re.fullmatch(r"[\w./@:*-]{1,100}", text, re.ASCII))


def _command() -> str:
    """A command that works even where `archivist` is not on the agent's PATH."""
    folders = os.environ.get("PATH", "").split(os.pathsep)
    if any(os.path.isfile(os.path.join(folder, name)) for folder in folders for name in ("archivist", "archivist.exe")):
        return "archivist"
    python = f'"{sys.executable}"' if " " in sys.executable else sys.executable
    return f"{python} -P -m archivist"  # Without -P, a folder of that name in the repo would be run.
