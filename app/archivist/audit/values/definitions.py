"""Lines of code or settings that give a value to a name, read alike in any language."""

import math
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

_LONGEST = 240
_LINES_UP = 8
_MOST_DIGITS = 20
_COMMENT = re.compile(r"^\s*(?:/?\*|--\s|;|<!--|#(?!define))|\s(?:#|//|/\*)")
_NUMBER = re.compile(
    r"(?<![\w.])v?(?P<value>\d+(?:\.\d+){1,3}|\d[\d_]*(?: ?\* ?\d[\d_]*)*)(?![\d_]|\.\d)"
    r"(?P<unit>[A-Za-z]*(?: ?\* ?[A-Za-z][\w.]*|\.[a-z]+)?)",
    re.ASCII,
)
_WORD = re.compile(
    r"""(?:(?<![=!<>])=|:|\|\||\?\?|\bor|(?:or|[Dd]efault)\(|["'],) *"""
    r"""(?:["']([A-Za-z][\w./:-]{0,60})["']|((?i:true|false)))(?= *(?:[,;)]|$))"""
)
_DIGIT = re.compile("[0-9]")
_KEY = re.compile(r"@?[A-Za-z_][\w./-]*", re.ASCII)
# What leads up to a value that is given to a name, and not compared with it or added to it.
_GIVES = re.compile(
    r"""(?:(?<![=!<>+*/-])=>?|:-?|\|\||\?\?|\bor|\b(?i:default)\w*\(?|["'`],"""
    r"""|@|\w>|=[\w:.\s]*\(|\)\.\w+\(|["')] version|^#define \w+|^\s*\w+\()"""
    r"""\s*["'`]?(?:[\^~>=]{1,2} ?)?$"""
    r"""|[\w\]][=>~]=$"""
)
_GO_MODULE = re.compile(r"\s*(?:require )?[\w./~-]+ ")
_ARITHMETIC = re.compile(r" ?(?:<<|\*\*|[+/] ?\w)| - ")
_NAMELESS = re.compile(r"(?i)default(?:_?value)?|version")
_SECTION = re.compile(r"\[+([\w.\"-]+)\]+\s*$|([\w-]+):\s*$")

Slot = tuple[tuple[str, ...], str]


@dataclass(frozen=True)
class Definition:
    path: str
    keys: tuple[str, ...]  # The names that lead up to the value.
    value: str  # A version or a word as it is written, or a number with any product worked out.
    unit: str
    text: str  # The whole line.
    line: int = 0
    section: str = ""  # The table or top-level key above it.

    @property
    def is_word(self) -> bool:
        return not self.value[0].isdigit()

    @property
    def slot(self) -> Slot:
        """What stays the same when only the value changes."""
        return self.keys, self.unit


@lru_cache(maxsize=32)
def definitions_in(path: str, text: str) -> tuple[Definition, ...]:
    section, lines, found = "", text.split("\n"), list[Definition]()
    for index, line in enumerate(lines):
        if opened := _SECTION.match(line):
            section = opened[1] or opened[2]
        else:
            for one in definitions_on(path, line, index + 1, section):
                owner = _owner(lines[max(index - _LINES_UP, 0) : index], line) if _is_nameless(one) else ()
                found.append(replace(one, keys=(*owner, *one.keys)) if owner else one)
    return tuple(found)


def _is_nameless(definition: Definition) -> bool:
    return bool(_NAMELESS.fullmatch(" ".join(definition.keys)))


def _owner(above: list[str], line: str) -> tuple[str, ...]:
    """The name of the block that a line is in: what opens it, a call's first argument, or Maven's artifact."""
    depth = len(line) - len(line.lstrip())
    start = max((at for at, one in enumerate(above) if one[:depth].strip()), default=len(above))
    opener, *inside = above[start:] or [""]
    if "<" in line:
        is_other = re.search(r"<(?:parent|dependency|plugin)>", opener)
        return tuple(re.findall(r"<artifactId>([\w.-]+)<", "".join(inside))) if is_other else ()
    first = re.match(r"""\s*["']([\w.-]+)["'],""", "".join(inside[:1]))
    return (first[1],) if first else tuple(_KEY.findall(opener[:_LONGEST]))


def definitions_on(path: str, line: str, number: int = 0, section: str = "") -> Iterator[Definition]:
    if len(line) > _LONGEST or not _DIGIT.search(line):
        return
    line = line.rstrip().removeprefix("\ufeff")
    code, start = _COMMENT.split(line, maxsplit=1)[0], 0
    for found in _NUMBER.finditer(code):
        lead, start = code[start : found.start()], found.end()
        if found[0] == line:  # A file such as VERSION is named after its one value.
            lead = f"{posixpath.splitext(posixpath.basename(path))[0]} ="
        is_given = _GIVES.search(lead[-60:]) or (
            path.endswith("go.mod") and _GO_MODULE.fullmatch(lead) and "// indirect" not in line
        )
        keys, value = tuple(_KEY.findall(lead)), _worked_out(found["value"])
        if is_given and keys and len(value) <= _MOST_DIGITS and not _ARITHMETIC.match(code, start):
            yield Definition(path, keys, value, found["unit"], line, number, section)


def worded_in(path: str, text: str, name: str = "") -> Iterator[Definition]:
    """Values that are a short string, true or false, on the lines that have the name."""
    for number, line in enumerate(text.split("\n") if name in text else (), 1):
        code = _COMMENT.split(line, maxsplit=1)[0].rstrip() if name in line and len(line) <= _LONGEST else ""
        for found in _WORD.finditer(code):
            if keys := tuple(_KEY.findall(code[: found.start(found.lastindex or 0)])):
                yield Definition(path, keys, found[1] or found[2], "", line.rstrip(), number)


def _worked_out(value: str) -> str:
    return value if "." in value else str(math.prod(int(part.replace("_", "")) for part in value.split("*")))
