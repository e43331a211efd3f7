"""What counts as a repo's code, and when it has a name."""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

from archivist.memory.kinds import SKIPPED_FOLDERS, kind_of

LARGEST_BYTES = 2**20  # A larger file is data, or was generated.

# Prose, records of the past, and what is made from the code: these keep a name long after the code has lost it.
_NOT_CODE = re.compile(
    r"\.(?:md|mdc|mdx|markdown|rst|adoc|log|lock|lockb|sum|snap|map|patch|diff|jsonl|csv|tsv|svg|po|min\.js|min\.css"
    r"|png|jpe?g|gif|webp|ico|pdf|woff2?|ttf|otf|mp[34]|wav|zip|gz|jar)$"
    r"|[-.]lock\.(?:json|ya?ml)$|^(?:change(?:log|s)|history|news|release[-_]?notes|llms[\w-]*)(?:\.txt|\.html)?$"
    r"|^archivist\.toml$|\.md\.\w+$|\.(?:orig|original|bak)$"
)
_TEST = re.compile(r"(?<![a-z])(?:(?:py|vi|conf)?test|specs?(?![a-z])|mock|e2e)|Test|TEST|Specs?(?![a-z])|Mock|测试")
_FEW_NAMES = 16
_OTHER_FOLDERS = SKIPPED_FOLDERS | {"cassettes"}
_COMMENT = re.compile(rb"\n[ \t]*+(?://|/\*|\*[ /]|##?[ \t](?!define)|-- |<!--)[^\n]*+")
_REMARKS = (re.compile(rb"# (?<=\s# )[^\n\"']*+(?![\"'])"), re.compile(rb"// (?<=\s// )[^\n]*+"))  # After code.
_DOCSTRING = re.compile(rb'"""(?s:.*?)"""')
_WORD = re.compile(r"\w+", re.ASCII)
_ONLY_WORDS = bytes(byte if _WORD.match(chr(byte)) else ord(" ") for byte in range(256))


def without_comments(data: bytes) -> bytes:
    """A name lingers in them, and in docstrings, as it does in prose. Each line keeps its number."""
    data = _COMMENT.sub(b"\n", b"\n" + _DOCSTRING.sub(_without_docstring, data.removeprefix(BOM_UTF8)))[1:]
    for remark in _REMARKS:
        data = remark.sub(b"", data)
    return data


def _without_docstring(string: re.Match[bytes]) -> bytes:
    before = string.string[max(string.start() - 100, 0) : string.start()]
    is_docstring = not before or (before.rstrip().endswith(b":") and before.rstrip(b" \t").endswith(b"\n"))
    return b"\n" * string[0].count(b"\n") if is_docstring else string[0]


def is_code(path: str) -> bool:
    *folders, name = path.split("/")
    return not _NOT_CODE.search(name.lower()) and _OTHER_FOLDERS.isdisjoint(folders) and not kind_of(path)


def is_about_tests(text: str) -> bool:
    """Of a path, a heading or an entry."""
    return bool(_TEST.search(text))


@lru_cache(maxsize=4096)
def whole(name: str) -> re.Pattern[str]:
    """Matches the name, but not as a part of a longer one."""
    escaped, edge = re.escape(name), r"[\w-]" if "-" in name or name[:1] == "#" else r"\w"
    # Put last, it lets the search skip ahead. Two underscores end a prefix, as in mcp__shop__list_carts.
    start = rf"(?:(?<!\w{escaped})|(?<=\w__{escaped}))" if _WORD.match(name) else ""
    return re.compile(rf"{escaped}{start}(?!{edge})", re.ASCII)


def spellings(name: str) -> list[str]:
    """The ways in which code may give a name, as it is written first. Libraries derive flags and keys from fields."""
    if name.startswith("/"):
        return [name, *(f"{quote}/{name.rpartition('/')[2]}" for quote in "\"'`")]  # Routers join their prefixes.
    if "-" not in name or name.startswith("@"):
        return [name]
    if name.startswith("--") and "-" not in name[2:]:  # The bare word is in any code.
        return [name, f'"{name[2:]}"', f"'{name[2:]}'", f"{name[2:]}:"]
    first, *rest = words = name.removeprefix("--").split("-")
    camel = "".join(word.capitalize() for word in rest)
    return list(dict.fromkeys((name, "-".join(words), "_".join(words), first + camel, first.capitalize() + camel)))


class Finder:
    """Looks for many names in one pass over a file. `git grep` takes many times as long."""

    def __init__(self, names: Iterable[str]) -> None:
        self._names = [name.encode() for name in names]
        self._by_word: dict[bytes, list[tuple[str, set[bytes]]]] = defaultdict(list)  # By the longest word in each.
        self._words: set[bytes] = set()
        for name in self._names:
            words = name.translate(_ONLY_WORDS).split()
            self._by_word[max(words, key=len, default=b"")].append((name.decode(), set(words)))
            self._words.update(words)

    def names_in(self, data: bytes) -> list[str]:
        if b"\0" in data[:8000] or not self._may_have(data):
            return []
        data = without_comments(data)
        words = self._words.intersection(data.translate(_ONLY_WORDS).split())
        text = data.decode("latin-1")
        likely = (name for word in words for name, parts in self._by_word.get(word, ()) if parts <= words)
        return [name for name in likely if name.isidentifier() or (name in text and whole(name).search(text))]

    def _may_have(self, data: bytes) -> bool:
        """For a few names, a search for each is quicker than splitting the file into words."""
        return len(self._names) > _FEW_NAMES or any(map(data.__contains__, self._names))
