"""Finding shell commands in code blocks, code spans and prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from archivist.audit.passages import Passage, read_once
from archivist.memory.document import EntryKind

CODE_SPAN = re.compile(r"(?<!`)(`{1,2})([^`]{1,400})\1(?!`)")

_SHELLS = frozenset(
    {"", "sh", "bash", "zsh", "fish", "shell", "console", "shell-session", "shellscript", "terminal", "text", "txt"}
    | {"powershell", "pwsh", "ps1", "cmd", "bat"}
)
_TOKEN = re.compile(r"""(?:"[^"\n]{0,400}"|'[^'\n]{0,400}'|\$\([^()\n]{0,400}\)|\\.|[^\s;&|()\\])+|&&|\|\||[;&|()]""")
_SEPARATORS = frozenset({"&&", "||", ";", "&", "|", "(", ")"})
_WRAPPERS = frozenset({"$", ">", "%", "❯", "sudo", "time", "env", "corepack", "cross-env", "nohup", "do", "then"})
_HEREDOC = re.compile(r"""<<-? ?["']?(\w+)""")
_IN_PROSE = re.compile(
    r"\b(?:(?:npm|pnpm|yarn|bun) run|(?<=[Rr]un )(?:make|just|task|pnpm|yarn)) [a-z][\w:-]*\w(?![\w*<{/:-])", re.ASCII
)


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    start: int  # In the entry's text.

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True, slots=True)
class Command:
    words: tuple[Word, ...]
    span: tuple[int, int]  # Of its line or code span.
    moves: tuple[str, ...] = ()  # Each `cd` before it on its line.
    earlier_moves: tuple[str, ...] = ()  # Those further up in the entry, which may or may not still hold.
    in_prose: bool = False


@read_once
def commands_in(passage: Passage) -> Iterator[Command]:
    text, earlier = passage.entry.text, list[str]()
    for start, end, in_prose in _pieces(passage):
        moves: list[str] = []
        for words in _simple_commands(text, start, end):
            if words[0].text in ("cd", "pushd"):
                moves.append(words[1].text if len(words) > 1 else "~")
            else:
                yield Command(words, (start, end), tuple(moves[:8]), tuple(earlier[-8:]), in_prose)
        earlier += moves


def _pieces(passage: Passage) -> Iterator[tuple[int, int, bool]]:
    text = passage.entry.text
    if passage.entry.kind is not EntryKind.CODE:
        yield from ((*found.span(2), False) for found in CODE_SPAN.finditer(text))
        prose = CODE_SPAN.sub(lambda found: "`" * len(found[0]), text)
        yield from ((*found.span(), True) for found in _IN_PROSE.finditer(prose))
    elif passage.entry.language.lower() in _SHELLS:
        closer, start = "", 0
        for line in text.replace("\\\n", "  ").split("\n"):
            if closer:
                closer = "" if line.strip() == closer else closer
            else:
                yield start, start + len(line), False
                closer = found[1] if (found := _HEREDOC.search(line)) else ""
            start += len(line) + 1


def _simple_commands(text: str, start: int, end: int) -> Iterator[tuple[Word, ...]]:
    words: list[Word] = []
    for found in _TOKEN.finditer(text, start, end):
        token = found[0]
        if token.startswith("#") or token == "//":
            break
        if token in _SEPARATORS:
            if words:
                yield tuple(words)
            words = []
        elif words or not (token in _WRAPPERS or re.match(r"[A-Za-z_]\w*=", token)):
            is_quoted = len(token) > 1 and token[0] == token[-1] and token[0] in "\"'"
            words.append(Word(token[1:-1], found.start() + 1) if is_quoted else Word(token, found.start()))
    if words:
        yield tuple(words)
