"""How much an entry reads like an order or a claim. Only those can be contradicted."""

import re

from archivist.compare.rivals.lexicon import members
from archivist.compare.words import is_chinese, word_class, words

_CLAIM, _CAPTION = 0.7, 0.3  # Against 1 for an order.
_MOST_WORDS = 30

_CODE = re.compile(r"`[^`]*`")
_PAUSE = re.compile(r"[.;:!?,]\**\s|[。；：，—]|\s-\s")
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
        (0.8, _LABEL.match(text)),
        (0.7, not _is_sentence(said)),
        (0.7, len(said) > _MOST_WORDS),  # It says much, of which a rival touches little.
        (0.7, is_nested),  # A detail or a step of its parent.
        (0.7, len(_CODE.findall(text)) > 2),
    )
    for share, applies in discounts:
        force *= share if applies else 1
    return force


def _is_order(prose: str, said: list[str]) -> bool:
    openings = (words(clause) for clause in _PAUSE.split(prose) if not _INFLECTED.match(clause))
    verbs = word_class("commands"), word_class("ordering"), members("verbs")
    has_verb = any(opening[0] in known for opening in openings if opening[1:] for known in verbs)
    return has_verb or not members("modals").isdisjoint(said)


def _is_sentence(said: list[str]) -> bool:
    """A caption is a string of nouns, with few of the small words that bind a sentence."""
    binding = word_class("grammar") - {"and", "it"}
    return sum(word in binding for word in said) >= (1 if any(map(is_chinese, said)) else 2)
