"""Every path that an entry names."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from urllib.parse import unquote

from archivist.audit.passages import Passage, read_once
from archivist.audit.paths.diagrams import diagram_nodes, is_diagram
from archivist.audit.paths.reference import Form, Reference, is_file_name, is_outside, read_word
from archivist.memory.document import EntryKind

_TOKEN = re.compile(r"""&&|\|\||[;|]|(?<!\S)\d?>>?|"[^"]*"|'[^']*'|[^\s;|&"']+""")
_SEPARATORS = frozenset({"&&", "||", ";", "|"})
# Their arguments are made or removed by the command, are text, or are on another machine.
_NAMES_NO_FILE = frozenset(
    {"mkdir", "touch", "rm", "rmdir", "tee", "echo", "printf", "curl", "wget", "ssh", "scp", "export", "gh", "adb"}
    | {"import", "from", "GET", "POST", "PUT", "PATCH", "DELETE"}
)
_MAKES_ITS_LAST = frozenset({"cp", "mv", "ln", "rsync"})
_GIT_ON_FILES = frozenset({"add", "diff", "log", "blame", "restore"})
_OUTPUT_OPTION = re.compile(r"\d?>>?|-o|--?(?:out|dest|target-dir|log|report|cover|save)[\w-]*")
_FOLDER_OPTIONS = frozenset({"-C", "--cwd", "--dir", "--directory", "--prefix"})

_SPAN = r"(?<!`)(?P<ticks>`{1,3})(?!`).{1,1000}?(?<!`)(?P=ticks)(?!`)"
_LINK = r"\[(?:[^\[\]]|\[[^\[\]]{0,80}\]){0,300}+\]\((?P<target><[^<>]{1,500}>|(?:[^\s()]|\([^\s()]{0,80}\)){1,500}+)"
_PIECE = re.compile(
    rf"(?P<span>{_SPAN})|{_LINK}"
    r"|\b(?:src|href)=\"(?P<attribute>[^\"]{1,500})\"|<!--.{0,2000}?-->"
    # ASCII only, since Chinese sets no space between a path and the words around it.
    r"|(?P<word>(?<![A-Za-z0-9_])[A-Za-z0-9_.@~$%/*{<-](?:[A-Za-z0-9_.@~$%/\\*{}<>:#+=?&-]|,(?=[\w,]{1,80}\}))*+)"
)
_SIGN = re.compile(r"[./]|file|cd |-C ")  # Without one of these, a piece names no path.
_SENTENCE_END = re.compile(r"[.!?;](?:\s|$)|[。！？；]")
_REACH = 200
_SPACE = "\u01bb"  # A letter that no name uses.

_SHELLS = frozenset({"", "bash", "sh", "shell", "zsh", "fish", "console", "terminal", "powershell", "pwsh", "cmd"})
PLAIN_TEXT = frozenset({"text", "txt", "plain", "plaintext", "tree"})
_FILE_COMMENT = re.compile(r"\s*(?://|#|--|/\*|<!--)\s*(?:[A-Za-z ]{1,20}:\s*|[Ii]n |[Ss]ee |[Ff]rom )?(\S+/\S+)")


# Paths in commands. Nothing is run.


@dataclass
class Shell:
    """Reads the lines of one block in turn, and follows `cd`."""

    cwd: str | None = ""  # None once it is outside the repo, or cannot be known.
    made: set[str] = field(default_factory=set)

    def read(self, line: str, place: Reference) -> Iterator[Reference]:
        line = line.strip().removeprefix("$ ")
        if self.cwd and re.match(r"cd (?!\.\.)\S+ &&", line):
            self.cwd = ""  # In a list of commands, each line that brings its own `cd` starts afresh.
        outer, in_subshell = self.cwd, line.startswith("(") and line.endswith(")")
        words: list[str] = []
        for token in (*_TOKEN.findall(line[1:-1] if in_subshell else line), ";"):
            if token not in _SEPARATORS:
                words.append(token.strip("\"'"))
            elif words:
                yield from self._command(words, replace(place, form=Form.SHELL))
                words = []
        if in_subshell:
            self.cwd = outer

    def _command(self, words: list[str], place: Reference) -> Iterator[Reference]:
        program, *arguments = words[1:] if words[0] == "sudo" and words[1:] else words
        if program in ("cd", "pushd", "popd"):
            yield from self._change_folder(arguments[0] if arguments else "~", place)
            return
        if program == "git" and "clone" in arguments:
            self.made.add(posixpath.basename(words[-1].rstrip("/")).removesuffix(".git"))
        if program in _NAMES_NO_FILE or (program == "git" and _GIT_ON_FILES.isdisjoint(arguments)):
            self.made.update(map(posixpath.normpath, arguments if program in ("mkdir", "touch", "tee", "git") else ()))
            return
        if program in _MAKES_ITS_LAST:
            self.made.add(posixpath.normpath(words[-1]))
        cwd = self.cwd
        for previous, word in zip(["", *words], words, strict=False):
            option, _, value = word.rpartition("=")
            if _OUTPUT_OPTION.fullmatch(option or previous):
                self.made.add(posixpath.normpath(value))
            if cwd is not None:
                place = place if place.cwd == cwd else replace(place, cwd=cwd)
                is_folder = (option or previous) in _FOLDER_OPTIONS and not value.isdigit()
                found = (_read_folder if is_folder else read_word)(value, place)
                yield from (reference for reference in found if not self._was_made(reference.path))
                cwd = _entered(cwd, value) if is_folder else cwd

    def _change_folder(self, target: str, place: Reference) -> Iterator[Reference]:
        if self.cwd is None or self._was_made(posixpath.normpath(target)):
            self.cwd = None
            return
        yield from _read_folder(target, replace(place, cwd=self.cwd))
        self.cwd = "" if target == "-" else _entered(self.cwd, target)

    def _was_made(self, path: str) -> bool:
        parts = path.split("/")
        return any("/".join(parts[:depth]) in self.made for depth in range(1, len(parts) + 1))


def _read_folder(word: str, place: Reference) -> Iterator[Reference]:
    """Any word will do for a folder's name."""
    for reference in read_word(word.rstrip("/") + "/", place):
        yield reference if reference.written in word else replace(reference, written=word)


def _entered(cwd: str, target: str) -> str | None:
    if is_outside(target) or re.search(r"^/|[<{$*]", target) or len(cwd) > 500:
        return None
    folder = posixpath.normpath(posixpath.join(cwd, target))
    return "" if folder == "." else folder


# Paths in running text: links, imports, code spans and plain words.


def prose_references(lines: list[tuple[int, str]]) -> Iterator[Reference]:
    text = " ".join(line for _, line in lines)
    offset = 0
    for number, line in lines:
        for found in _PIECE.finditer(line) if _SIGN.search(line) else ():
            if not _SIGN.search(found[0]):
                continue
            if (word := found[0].rstrip(".")).isalpha() and not is_file_name(word):
                continue  # It only ends a sentence.
            start, end = offset + found.start(), offset + found.start() + len(found[0].rstrip("."))
            before = _SENTENCE_END.split(text[max(0, start - _REACH) : start])[-1]
            after = _SENTENCE_END.split(text[end : end + _REACH])[0]
            yield from _read_piece(found, Reference("", "", number, Form.PROSE, before, after))
        offset += len(line) + 1


def _read_piece(found: re.Match[str], place: Reference) -> Iterator[Reference]:
    if found["span"]:
        yield from _read_span(found["span"].strip("`").strip(), place)
    elif target := found["target"] or found["attribute"]:
        target = target.strip("<>")
        yield from _read_link(target.removeprefix("mdc:"), replace(place, is_from_project=target.startswith("mdc:")))
    elif found["word"]:
        yield from read_plain_word(found["word"], place)


def _read_span(code: str, place: Reference) -> Iterator[Reference]:
    if " " in code:
        yield from Shell().read(code, place)
    elif not code.startswith("@") or is_file_name(code):
        yield from read_word(code.strip("\"'").removeprefix("@"), replace(place, form=Form.SPAN))


def _read_link(target: str, place: Reference) -> Iterator[Reference]:
    if re.match(r"[A-Za-z][\w+-]*:", target):
        return
    written = re.split("[#?]", target)[0]
    # A link is the one place where a name can hold a space, so its shape is judged without them.
    for reference in read_word(unquote(written).replace(" ", _SPACE), replace(place, form=Form.LINK)):
        path = reference.path.replace(_SPACE, " ")
        yield replace(reference, path=path, written=reference.written if reference.is_stem else written)


def read_plain_word(word: str, place: Reference) -> Iterator[Reference]:
    word = word.rstrip(".:?")
    if emphasis := re.match(r"\*{1,3}(?=[\w@]|\.\w+/)|__(?=.*__$)", word):
        word = word.removeprefix(emphasis[0]).removesuffix(emphasis[0]).rstrip(".:")
    word = re.sub(r"(?<=\w)[.:]?\*+$", "", word)
    if word.startswith("@") and (is_file_name(word) or word.startswith("@.")):
        word, place = word[1:], replace(place, form=Form.IMPORT if place.form is Form.PROSE else place.form)
    yield from read_word(word, place)


# Every path that an entry names.


def is_sample(passage: Passage) -> bool:
    """Whether it is a block of source code, of which only the comments are read."""
    return passage.entry.kind is EntryKind.CODE and passage.entry.language.lower() not in _SHELLS | PLAIN_TEXT


@read_once
def references_in(passage: Passage) -> Iterator[Reference]:
    lines = passage.lines
    if passage.entry.kind is not EntryKind.CODE:
        return prose_references(lines)
    if is_sample(passage):
        return _in_comments(lines)
    return diagram_nodes(lines) if is_diagram([line for _, line in lines]) else _in_commands(lines)


def _in_commands(lines: list[tuple[int, str]]) -> Iterator[Reference]:
    shell, title, here_document = Shell(), "", ""
    for number, line in lines:
        if here_document:
            here_document = "" if line.strip() == here_document else here_document
            continue
        command, remark = [*re.split(r"(?<!\S)#", line, maxsplit=1), ""][:2]
        if command.lstrip().startswith("│"):
            continue  # A drawn box.
        if command.strip():
            yield from shell.read(command, Reference("", "", number, Form.SHELL, title, remark[:200]))
        else:
            title = remark[:200]
        if opened := re.search(r"<<-?\s?['\"]?(\w+)", command):
            here_document = opened[1]


def _in_comments(lines: list[tuple[int, str]]) -> Iterator[Reference]:
    """Sample code names made-up files freely, but a comment such as `// src/cart.ts` says where it comes from."""
    for number, line in lines:
        if found := _FILE_COMMENT.match(line):
            place = Reference("", "", number, Form.COMMENT, line[: found.start(1)][-200:], line[found.end() :][:200])
            yield from read_plain_word(found[1], place)
