"""The words of `wording.toml`: marks of orders, themes, and what a pointer says."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from archivist.memory.document import Document, EntryKind
from archivist.memory.imports import CODE_SPAN

_KANA = re.compile(r"[ぁ-ヿ]")
_HAN = re.compile(r"[一-鿿]")
_ENGLISH = frozenset({"the", "and", "to", "for", "with", "of", "is", "use"})
_LINK = re.compile(r"!?\[([^\[\]]{0,300})\]\([^()]{0,500}\)")
_CAPITALISED = re.compile(r"[A-Z][a-z]*(?:-[A-Za-z][a-z]*)*(?<!^[B-Z])[,:]?")
_TITLE_CHARACTERS = 60


@dataclass(frozen=True, slots=True)
class Theme:
    name: str  # Of its document.
    title: str
    when: str


@cache
def _table() -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath("wording.toml").read_text(encoding="utf-8"))


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    # ASCII, so that a word ends where Chinese begins.
    return re.compile(pattern, re.IGNORECASE | re.VERBOSE | re.ASCII)


def prose_of(text: str) -> str:
    """Without code, links' targets and emphasis."""
    return " ".join(_LINK.sub(r"\1", CODE_SPAN.sub("`", text)).replace("*", "").split())


def text_says(mark: str, text: str) -> bool:
    return bool(_compiled(_table()["marks"][mark]).search(prose_of(text)))


def title_says(mark: str, title: str) -> bool:
    return any(_compiled(_table()["titles"][mark]).search(text) for text in (title, label_of(title)))


def label_of(title: str) -> str:
    """A title as a sentence can quote it: without its number, emoji, markup or remark."""
    plain = re.sub(r"[*`@<>\[\]]|\s[(（][^()（）]*[)）]\s*$", "", _LINK.sub(r"\1", title[:400]))
    plain = re.sub(r"^\W*(?:\d+(?:\.\d+)*[.)、]?\s+|\d+[.、])?\W*|[^\w)）+#]*$", "", plain)
    label = " ".join(re.sub(r"[\u2600-\u27bf\ufe0f\U0001f000-\U0001faff]", "", plain).split())
    return label if len(label) <= _TITLE_CHARACTERS else label[:_TITLE_CHARACTERS].rsplit(" ", 1)[0] + "…"


def slug_of(title: str, most_words: int = 4) -> str:
    """Empty for a title that is longer, or not in Latin letters, since a part of it would be no name."""
    label = re.sub(r"['’]", "", label_of(title).lower())
    if any(letter.isalpha() and not letter.isascii() for letter in label):
        return ""
    words = [word for word in re.findall(r"[a-z0-9]+", label) if word not in ("a", "an", "the", "and", "how", "to")]
    return slug if len(slug := "-".join(words)) <= _TITLE_CHARACTERS and len(words) <= most_words else ""


def in_a_sentence(title: str, prose: str) -> str:
    """Without a title's capitals, but for names: those that `prose` has only with them, in the middle of a sentence."""

    def is_name(words: str) -> bool:
        return words in _mid_sentence(prose) and words.lower() not in _mid_sentence(prose)

    label = label_of(title)
    words = (label.lower() if label.isupper() and " " in label else label).split(" ")
    kept: set[int] = set()
    for start, end in ((start, start + length) for length in (1, 2) for start in range(len(words) - length + 1)):
        if all(map(str.isalpha, words[start:end])) and is_name(" ".join(words[start:end])):
            kept.update(range(start, end))
    return " ".join(
        word.lower() if at not in kept and _CAPITALISED.fullmatch(word) else word for at, word in enumerate(words)
    )


@lru_cache(maxsize=4)
def _mid_sentence(prose: str) -> frozenset[str]:
    """Each word that follows one in lower case, alone and with the next."""
    pairs = re.findall(r"\b[a-z]+,? (?=([A-Za-z]+)( [A-Za-z]+)?)", prose)
    return frozenset(words for first, second in pairs for words in (first, first + second))


def theme_name(title: str) -> str:
    themes = _table()["themes"].items()
    return next((name for name, theme in themes if _compiled(theme["pattern"]).search(label_of(title))), "")


def theme(name: str, language: str) -> Theme:
    return Theme(name, *_table()["themes"][name][language or "en"])


def phrase(name: str, language: str) -> str:
    return str(_table()["phrases"][language or "en"][name])


def file_types_in(title: str) -> list[str]:
    types = _table()["file_types"].items()
    found = ((_compiled(rf"\b(?:{name})(?!\w)").search(title), endings) for name, endings in types)
    return [ending for _, endings in sorted((at.start(), its) for at, its in found if at) for ending in endings]


def file_types() -> dict[str, str]:
    """The language of each ending."""
    types = _table()["file_types"].items()
    return {ending: re.findall(r"[a-z]{2,}", name)[0] for name, endings in types for ending in endings}


def prose_in(document: Document) -> str:
    """What its authors wrote, less headings and code."""
    entries = (entry for entry in document.entries if entry.kind is not EntryKind.CODE and not entry.protection)
    return "\n".join(prose_of(entry.text) for entry in entries)


def language_of(prose: str) -> str:
    """One of en, zh and ja, or empty for any other."""
    words, kana, han = re.findall(r"[^\W\dぁ-ヿ一-鿿]+", prose), len(_KANA.findall(prose)), len(_HAN.findall(prose))
    if kana + han > len(words):
        return "ja" if kana > han / 5 else "zh"
    return "en" if sum(word.lower() in _ENGLISH for word in words) > len(words) / 30 else ""
