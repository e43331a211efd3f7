"""The word tables, and text as the words that they know."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from archivist.compare.words import is_chinese, simplified_characters, stem

T = TypeVar("T")

_HAN = "\u3400-\u9fff"
_TOKEN = re.compile(
    r"`[^`]+`|[\"“「][^\"“”「」]{1,200}[\"”」]|"  # Code, and quoted words, which are read like it.
    rf"[{_HAN}]+|\d+(?:,\d\d\d)+|[.@~/]{{0,2}}[^\W{_HAN}](?:[^\s{_HAN}`,;:!?()\[\]\"“”|=<>%、。]|:(?=\w))*|[,;:.!?()%—]"
)
# Each with the signs, in lower case, of which a text must hold one to be worth searching.
_REWRITES = (
    (("](",), r"\[([^\[\]]{1,200})\]\([^()\s]{0,500}\)", r"\1"),
    (("localhost", "127."), r"(?:https?://)?(?:localhost|127\.0\.0\.1):(\d+)/?", r" port \1 "),
    (("'", "’", "nnot"), r"(?i)\b(?:can[’']t|cannot|won[’']t)\b|n[’']ts?\b", " not"),
    (("dont",), r"(?i)\bdont\b", "do not"),
    (tuple("❌🚫⛔"), r"(?i)[❌🚫⛔][\s*\ufe0f]{0,6}(?:(?:bad|wrong|incorrect|avoid|never|do not)\**:)?", " wrong: "),
    (("&&",), r" && ", "` and `"),
    (("'",), r"(?<![\w`])'([\w.-]{1,40})'(?![\w`])", r"`\1`"),
    (("'", "’", "**"), r"[’'](?:s|re|ve|ll)\b|\*\*", ""),
    (("-", "–", "→", "|"), r"\s(?:-{1,2}|–|→|->)\s|\|", " — "),
    (("<", "≤"), r"<=?(?= ?\d)|≤", " at most "),
    ((">", "≥"), r">=?(?= ?\d)|≥", " at least "),
    (("+",), r"(?<=\d)\+", " or more "),
)
_PUNCTUATION = str.maketrans("，、；：。！？（）％", ",,;:.!?()%")
_PLAIN = re.compile(r"[a-z]+(?:-[a-z]+)*|\d+-[a-z]+")
_AMOUNT = re.compile(r"v?(\d+(?:\.\d+)*)(?:\.x)?([a-z]{0,3})")
_IDLE_IN_CODE = re.compile(r"\(\)$|^git (?=push|commit|rebase)|(?<=npm) run(?= )")  # `git push` is "push".


class Word(NamedTuple):
    term: str  # A stem, a literal, a punctuation mark, or a part of the grammar in capitals.
    text: str
    is_code: bool = False
    is_name: bool = False  # In code, or with a capital that no sentence start explains.


class Phrases(Generic[T]):
    """Finds known runs of terms."""

    def __init__(self, meanings: Mapping[tuple[str, ...], T]) -> None:
        self._meanings = meanings
        self._longest: dict[str, int] = {}
        for phrase in filter(None, meanings):
            self._longest[phrase[0]] = max(self._longest.get(phrase[0], 0), len(phrase))

    def meaning_of(self, *terms: str) -> T | None:
        return self._meanings.get(terms)

    def find(self, terms: Sequence[str]) -> Iterator[tuple[int, int, T]]:
        """The start, end and meaning of each longest phrase."""
        longest, reached = self._longest, 0
        for start, term in enumerate(terms):
            if term in longest and start >= reached:
                for end in range(min(start + longest[term], len(terms)), start, -1):
                    if (meaning := self._meanings.get(tuple(terms[start:end]))) is not None:
                        yield start, end, meaning
                        reached = end
                        break


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


def read_words(text: str) -> list[Word]:
    lower = text.lower()
    for signs, pattern, replacement in _REWRITES:
        if any(map(lower.__contains__, signs)):
            text = re.sub(pattern, replacement, text)
            lower = text.lower()
    if not text.isascii():
        text = text.translate(_PUNCTUATION).translate(simplified_characters())
    words: list[Word] = []
    for token in _TOKEN.findall(text):
        if token[0] in '`"“「':
            words.append(_code_word(token[1:-1].strip() or token))
        elif is_chinese(token):
            words += _chinese_words(token)
        else:
            bare = token.rstrip(".'’*_") or token
            opens = not words or words[-1].term in ".:!?—"
            words += _plain_words(bare, bare[opens:] != bare[opens:].lower())
            if token != bare and "." in token[len(bare) :] and bare.lower() not in ("e.g", "i.e", "vs", "etc"):
                words.append(Word(".", "."))
    return _with_synonyms(words)


def terms_of(phrase: str) -> tuple[str, ...]:
    """A phrase from a table, as `read_words` would give it."""
    if phrase.startswith("`"):
        return tuple(word.term for word in read_words(phrase))
    if _is_bare(phrase):
        return (_synonyms().meaning_of(term := root(phrase)) or term,)
    return tuple(word.term for word in _with_synonyms(_table_words(phrase)))


@lru_cache(maxsize=2048)
def term_set(words: str) -> frozenset[str]:
    """A word in capitals is a part of the grammar."""
    return frozenset(term for word in words.split() for term in ((word,) if word.isupper() else terms_of(word)[:1]))


@cache
def word_class(name: str) -> frozenset[str]:
    return term_set(table("lexicon")["classes"][name])


def root(word: str) -> str:
    """One term for "generates" and "generation"."""
    if word in _adverbs():
        return word
    stemmed = stem(word)
    return re.sub(r"(?<=iz)ation$|(?<=\w{3}at)ion$", "", stemmed) if stemmed.endswith("ation") else stemmed


@cache
def _adverbs() -> frozenset[str]:
    """They say nothing, where "real" and "explicit" do."""
    return frozenset(word for word in table("lexicon")["classes"]["filler"].split() if word.endswith("ly"))


def is_content(word: Word) -> bool:
    """Whether it is more than grammar."""
    return word.is_code or not _is_grammar(word.term)


@lru_cache(maxsize=8192)
def _is_grammar(term: str) -> bool:
    return term.isupper() or term in ",;:.!?()—" or term in word_class("filler")


def content_terms(words: Sequence[Word]) -> list[str]:
    """What the words are about, without the light ones."""
    light = word_class("light")
    return [term for term, _, is_code, _ in words if term not in light and (is_code or not _is_grammar(term))]


def find(words: Sequence[Word], *terms: str) -> int | None:
    for index, word in enumerate(words):
        if word.term in terms:
            return index
    return None


def has(words: Sequence[Word], *terms: str) -> bool:
    return find(words, *terms) is not None


def has_any(words: Sequence[Word], class_name: str) -> bool:
    return not word_class(class_name).isdisjoint([word.term for word in words])


def _is_bare(phrase: str) -> bool:
    """Whether it is one word of a to z, as are most of the thousands in the tables, which every start reads."""
    return phrase.isascii() and phrase.isalpha() and phrase.islower()


def _table_words(phrase: str) -> list[Word]:
    return [word for token in phrase.split() for word in _plain_words(token.lstrip("-#"))]


@lru_cache(maxsize=8192)
def _plain_words(token: str, is_name: bool = False) -> Sequence[Word]:
    if token == "Go" and is_name:
        return [Word("golang", token, False, True)]
    lower = token.lower()
    if _PLAIN.fullmatch(lower):
        return [Word(root(part), part, False, is_name) for part in lower.split("-")]
    if amount := _AMOUNT.fullmatch(lower.replace(",", "")):
        return [Word(part, part) for part in amount.groups() if part]
    return [Word(lower.removeprefix("./").rstrip("/") or lower, token, "/" in lower[1:] and lower[-1] == "/", is_name)]


@lru_cache(maxsize=1024)
def _code_word(code: str) -> Word:
    """Code is one word however long it is, and has no grammar or synonyms: `any` and `for` are names."""
    bare = _IDLE_IN_CODE.sub("", " ".join(code.lower().split())) or code
    plain = list(_plain_words(bare)) if " " not in bare else []
    if len(plain) != 1:
        return Word(bare, code, True, True)
    return Word(plain[0].term if content_terms(plain) else f"`{bare}`", code, True, True)


def _chinese_words(run: str) -> Iterator[Word]:
    reached = 0
    for start, end, english in _glossary().find(run):
        yield from (Word(character, character) for character in run[reached:start])
        yield from (Word(root(part), run[start:end]) for part in english)
        reached = end
    yield from (Word(character, character) for character in run[reached:])


@cache
def _glossary() -> Phrases[list[str]]:
    words = table("chinese")["words"]
    return Phrases({tuple(word): re.findall(r"\w+", english) for english in words for word in words[english].split()})


@cache
def _synonyms() -> Phrases[str]:
    return Phrases(
        {
            tuple(word.term for word in _table_words(phrase)): meaning if meaning.isupper() else root(meaning)
            for meaning, phrases in table("lexicon")["same"].items()
            for phrase in phrases.split(", ")
        }
    )


def _with_synonyms(words: Sequence[Word]) -> list[Word]:
    found: list[Word] = []
    reached = 0
    for start, end, meaning in _synonyms().find(["" if word.is_code else word.term for word in words]):
        found += words[reached:start]
        found.append(Word(meaning, " ".join([word.text for word in words[start:end]]), False, words[start].is_name))
        reached = end
    return [*found, *words[reached:]]
