"""How much an entry reads like an order or a claim. Only those can be contradicted."""

import re

from archivist.compare.rivals.lexicon import members
from archivist.compare.words import is_chinese, terms, word_class, words

_CLAIM, _CAPTION = 0.7, 0.3  # Against 1 for an order.

_CODE = re.compile(r"`[^`]*`")
_PAUSE = re.compile(r"[.;:!?,]\**\s|[。；：，—]|\s-\s")
_OBJECT = re.compile(r"\W*[a-z-]+ (?:(?:out|up|off|down) )?(?:the|an?|each|every|all|any|your|them)\b", re.IGNORECASE)
_POINTER = re.compile(r"\bsee\b", re.IGNORECASE)
_INFLECTED = re.compile(r"\W*(?!always)[a-z]+(?:[^s]s|ed|ing)\b", re.IGNORECASE)
_LABEL = re.compile(r"\W{0,4}\*\*[^*]{1,60}(?:\*\*\s?[:：—–-]|[:：]\*\*)|[\w /-]{1,25}[:：]")
_LISTING = re.compile(r"\W{0,4}(?:`[^`]+`|\[[^\]]+\]|[\w-]*[./][\w./-]*)\**\s?(?:[:：(（—–→]|- |$)")


def force_of(text: str, is_nested: bool) -> float:
    """1 for a short order that stands alone, and close to 0 for a line of an inventory."""
    prose = _CODE.sub(" it ", text)
    said = words(prose)
    force = 1 if _is_order(prose, said) else _CAPTION if word_class("asserting").isdisjoint(said) else _CLAIM
    discounts = (
        (0.4, _LISTING.match(text)),  # "`src/api`: the handlers"
        (0.7, _LABEL.match(text)),
        (0.7, not _is_sentence(said)),
        (0.5, text.rstrip("*_ ").endswith((":", "："))),  # What it says may all be in what follows.
        (0.7, _POINTER.search(prose)),
        (0.6, is_nested),  # A detail or a step of its parent.
        (0.7, len(_CODE.findall(text)) > 2),
    )
    for share, applies in discounts:
        force *= share if applies else 1
    return force


def _is_order(prose: str, said: list[str]) -> bool:
    clauses = [clause for clause in _PAUSE.split(prose) if not _INFLECTED.match(clause)]
    verbs = word_class("commands"), word_class("ordering"), members("verbs")
    has_verb = any(opening[0] in known for opening in map(words, clauses) if opening[1:] for known in verbs)
    # An unknown verb shows by its object: "Bake the skills into the image".
    has_object = any(_OBJECT.match(clause) and terms(clause.split()[0]) for clause in clauses)
    return has_verb or has_object or not members("modals").isdisjoint(said)


def _is_sentence(said: list[str]) -> bool:
    """A caption is a string of nouns, with few of the small words that bind a sentence."""
    binding = word_class("grammar") - {"and", "it"}
    return sum(word in binding for word in said) >= (1 if any(map(is_chinese, said)) else 2)
