"""A path as an entry writes it, and which words have the shape of one."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, lru_cache
from importlib.resources import files

from archivist.base import limits


class Form(StrEnum):
    PROSE = "prose"
    SPAN = "span"
    LINK = "link"
    IMPORT = "import"
    SHELL = "shell"
    COMMENT = "comment"  # In a code block.
    NODE = "node"  # Of a tree diagram.


@dataclass(frozen=True, eq=False)
class Reference:
    written: str  # What a fix would replace.
    path: str  # Without `./` or a trailing slash. For a node, with the nodes above it.
    line: int
    form: Form
    before: str = ""  # The words of its sentence on either side.
    after: str = ""
    cwd: str = ""  # Where a `cd` led.
    parent: "Reference | None" = None  # The node above, or the fixed folder that a glob starts with.
    is_stem: bool = False  # Only the fixed start of a pattern, such as `docs/` in `docs/<name>.md`.
    is_template: bool = False  # That pattern has a placeholder, and so is for files still to be made.
    is_from_project: bool = False  # As Cursor's `mdc:` links are, wherever the rule's file lies.

    @property
    def is_glob(self) -> bool:
        return "*" in self.path or "{" in self.path

    @property
    def is_folder(self) -> bool:
        return self.written.endswith(("/", "\\"))

    @property
    def is_bare(self) -> bool:
        """A name alone, which says nothing of where it is."""
        return "/" not in self.path

    @property
    def is_plain(self) -> bool:
        """Unmistakably a path, as `and/or` is not."""
        return self.is_folder or is_file_name(self.path)

    @property
    def is_exact(self) -> bool:
        """A program follows it, so shorthand will not do."""
        return self.form in (Form.LINK, Form.IMPORT)

    @property
    def is_data(self) -> bool:
        """Programs read and write such files wherever they run, so the name may not be the repo's own."""
        return extension(self.path) in _DATA


_DATA = frozenset({"json", "jsonl", "yaml", "yml", "toml", "txt", "ini", "conf", "cfg", "csv", "xml", "lock", "html"})
_DOCUMENTS = frozenset({"md", "mdc", "mdx", "rst", "adoc", "pdf", "png", "jpg", "jpeg", "gif", "svg", "webp"})
_SHAPE = re.compile(r"[\w.@+*$<>{}\[\]()/,…-]+")
_PLACE_IN_FILE = re.compile(r"(?:::|#|:(?=\w)).*")
_VARIABLE = re.compile(r"[<>$…]|\.\.\.(?![^/]*\])|\{[^,]*\}|\{[^}]*$|N{3}|X{3}|x{3}|YYYY")
_OPEN = re.compile(r"[*{]|^\[.*\]$")  # Brackets hold a placeholder, or are a web framework's own name.
_HOST = re.compile(r"(?:[\w-]+\.)+(?:com|org|net|io|dev|ai|app|co|cn|in)/")


@cache
def word_list(name: str) -> frozenset[str]:
    text = files(__package__).joinpath(f"{name}.txt").read_text(encoding="utf-8")
    return frozenset(word for line in text.split("\n") if not line.startswith("#") for word in line.split())


def extension(path: str) -> str:
    return posixpath.splitext(path)[1][1:].lower()


@lru_cache(maxsize=4096)  # It is asked of most words, and often more than once.
def is_file_name(path: str) -> bool:
    name = posixpath.basename(path)
    return extension(name) in word_list("extensions") or name in word_list("extensions") & {name.capitalize()}


def is_code(path: str) -> bool:
    return is_file_name(path) and extension(path) not in _DATA | _DOCUMENTS


def is_outside(word: str) -> bool:
    """Whether it starts from a home folder, a variable, a drive or a server."""
    return bool(re.match(r"[~$%]|//|\\\\|[A-Za-z][\w+.-]{0,20}:[/\\]", word))


def read_word(word: str, place: Reference) -> Iterator[Reference]:
    """The references in one word, if it could be a path. `place` says where the word stands."""
    if len(word) > limits.PATH_CHARACTERS or is_outside(word):
        return
    written = _PLACE_IN_FILE.sub("", word)
    path = written.replace("\\", "/")
    if not _SHAPE.fullmatch(path) or path.startswith(("-", "@")) or "//" in path or _HOST.match(path):
        return
    parts = path.split("/")
    fixed = next((index for index, part in enumerate(parts) if _VARIABLE.search(part) or _OPEN.search(part)), None)
    if fixed is None:
        if _is_spelled_like_a_path(written, place.form) and (whole := _named(written, place)):
            yield whole
        return
    start = replace(place, is_stem=True, is_template=bool(_VARIABLE.search(path)))
    stem = _named(written[: len("/".join(parts[:fixed])) + 1], start) if fixed else None
    if stem:
        yield stem
    says_more = any(part.strip("*") for part in parts[fixed:])
    is_bounded = len(re.findall(r"\*+|\{", path)) <= limits.GLOB_WILDCARDS
    if says_more and is_bounded and not _VARIABLE.search(path) and (glob := _named(written, place)):
        yield replace(glob, parent=stem)


def _named(written: str, place: Reference) -> Reference | None:
    path = posixpath.normpath(written.replace("\\", "/")).lstrip("/")
    return replace(place, written=written, path=path) if re.search(r"\w", path) else None


def _is_spelled_like_a_path(written: str, form: Form) -> bool:
    if form in (Form.LINK, Form.NODE) or "/" in written or is_file_name(written.replace("\\", "/").rstrip("/")):
        return True
    # Most such words are names in code, but only one that git once tracked can be reported.
    return form in (Form.SPAN, Form.SHELL) and bool(re.fullmatch(r"[\w.-]*\.[A-Za-z][\w.-]+", written))
