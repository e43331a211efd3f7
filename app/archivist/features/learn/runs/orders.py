"""What an entry orders about commands, where that is plain enough to hold a run against it."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from archivist.audit.commands.shell import CODE_SPAN, commands_in
from archivist.audit.commands.wording import is_disowned, is_order, is_plain, sentence_around
from archivist.audit.passages import Passage
from archivist.features.learn.runs.scripts import steps_in
from archivist.features.learn.runs.shapes import NODE_MANAGERS, PYTHON_MANAGERS, RUNNERS, Shape, shape_of
from archivist.memory.document import EntryKind

_MANAGERS = "|".join((*NODE_MANAGERS, *PYTHON_MANAGERS))
_BARE_MANAGER = re.compile(rf"`[^`]*`|(?<![A-Za-z0-9./-])({_MANAGERS}|npx)(?![A-Za-z0-9-]|\.\w)")
# Any other single word may as well be a name in the code, as `any` and `print` are.
_PROGRAMS = frozenset(
    {*RUNNERS, *PYTHON_MANAGERS, "npx", "python", "pytest", "node", "sudo", "grep", "sed", "awk", "curl", "wget"}
    | {"docker", "mvn", "gradle", "cargo", "conda", "tsc", "jest", "vitest", "eslint", "prettier", "black", "mypy"}
)
_OTHERS = r"(?:`_`|[\s,/、或和]|\b(?:n?or|and)\b)*+"  # The rest of a list of commands.
_BANS = re.compile(
    r"(?:(?:^|[:,(—–-]|\b(?:and|but|you|we|please))\s*(?:never|do not|don['’]t|must not|avoid|not)(?: ever)?"
    r"(?: (?:use|run|call|execute|invoke|pass|using|running))?(?: (?:bare|plain|raw))?|instead of|rather than"
    rf"|(?:不要|禁止|不得|严禁|别|勿|而不是|而非)(?:直接)?(?:使用|用|运行|执行)?){_OTHERS}$",
    re.IGNORECASE,
)
_ENDS_THERE = re.compile(
    rf"{_OTHERS}(?:directly|here|commands?|yourself|in this (?:repo\w*|project))?\s*(?:$|[,:()—–，（-]|because|as\b)"
)
_CONDITION = re.compile(
    r"\b(?:if|when\w*|unless|until|without|except|only(?! use)|while|during|before|after|for|inside|outside|on)\b"
    r"|^\W*in (?!this )|如果|除非|时",
    re.IGNORECASE,
)
_CHOICE = re.compile(
    r"\W*(?:(?:(?:always|only|we) )*use|this (?:project|repo\w*) uses|install (?:dependencies|packages) with"
    r"|package manager(?: is|:)|(?:请|一律|只|统一|必须)*使?用) ?"
    rf"`({_MANAGERS})`(?: (?:only|exclusively|for everything|as the package manager"
    r"|(?:for|to \w+) (?:all )?(?:package\w*|dependenc\w+)[\w ]*))?\s*(?:$|[.,;(。，—–])",
    re.IGNORECASE,
)


class Order(NamedTuple):
    text: str
    shape: Shape | None  # None for an option that is banned from every command.
    folder: str = ""  # Where it is to be run, from the folder that its file is about.

    def covers(self, used: Shape) -> bool:
        if self.shape is None:
            return self.text in used.options.split()
        words, used_words = (f"{shape.head} {shape.names}".split() for shape in (self.shape, used))
        while "=" in used_words[0] and "=" not in words[0]:
            used_words.pop(0)
        if words[0] == "pip":  # Unlike `python3` for `python`, nobody offers `pip3` as the way round a ban.
            used_words[0] = used_words[0].removesuffix("3")
        if " " not in self.text and self.text in (*NODE_MANAGERS, *PYTHON_MANAGERS) and not _manages(used):
            return False
        return used_words[: len(words)] == words and _options(self.shape) <= _options(used)


def bans_in(passage: Passage) -> Iterator[Order]:
    """With each rival of a package manager that it chooses. A ban with a condition cannot be checked."""
    if passage.entry.kind is EntryKind.CODE:
        return
    text = _BARE_MANAGER.sub(lambda found: f"`{found[1]}`" if found[1] else found[0], passage.entry.text)
    text = text.replace("**", "")
    above = (*passage.statement.parents, passage.statement.lead_in if passage.statement.lead_in[-1:] == ":" else "")
    if any(map(_CONDITION.search, above)):
        return
    worded = _with_text(passage, text)
    banned = []
    for span in CODE_SPAN.finditer(text):
        before, after = sentence_around(worded, *span.span(2))
        is_listed = not before.strip() and _BANS.search(above[-1].replace("**", "").rstrip(":"))
        is_ban = (is_listed or _BANS.search(before)) and _ENDS_THERE.match(after)
        if is_ban and not _CONDITION.search(f"{before} {after}"):
            banned.append(span[2].strip())
    if (chosen := _CHOICE.match(text)) and not _CONDITION.search(text[chosen.end() :]):
        family = NODE_MANAGERS if chosen[1] in NODE_MANAGERS else PYTHON_MANAGERS
        banned += [rival for rival in family if f"`{rival}" not in text]
    yield from filter(None, map(_as_ban, dict.fromkeys(banned)))


def commands_given(passage: Passage) -> Iterator[Order]:
    """Those that it tells an agent to run."""
    for command in commands_in(passage):
        span, words = command.span, [word.text for word in command.words]
        if is_order(passage, *span) and is_plain(passage, *span) and not is_disowned(passage, *span):
            typed = passage.entry.text[command.words[0].start : command.words[-1].end]
            if shape := _shape(typed if len(typed.split()) == len(words) else " ".join(words)):
                folder = posixpath.normpath(posixpath.join("", *command.earlier_moves, *command.moves))
                yield Order(f"{shape.head} {shape.names}".strip(), shape, folder)


def _with_text(passage: Passage, text: str) -> Passage:
    return Passage(passage.document, replace(passage.entry, text=text), passage.statement)


def _as_ban(text: str) -> Order | None:
    if re.fullmatch(r"--\w+(?:-\w+)+", text):
        return Order(text, None)
    shape = _shape(text)
    is_checkable = shape and shape.is_whole and (" " in text or shape.program in _PROGRAMS or "-" in text)
    return Order(text, shape) if is_checkable else None


def _shape(text: str) -> Shape | None:
    steps = steps_in(text)
    return shape_of(steps[0]) if len(steps) == 1 else None


def _options(shape: Shape) -> set[str]:
    """So that `-rf` is `-f -r`."""
    return {one for option in shape.options.split() for one in ([option] if option[1] == "-" else option[1:])}


def _manages(used: Shape) -> bool:
    """Whether it acts on the project, as `npm view` and `npm install -g` do not."""
    verb = used.head.rpartition(" ")[2]
    asks = " " not in used.head or verb[0] == "-" or verb in ("view", "info", "show", "search", "list", "ls", "whoami")
    return not asks and not {"-g", "--global"} & set(f"{used.head} {used.options}".split())
