"""Whether a model's wording of a rule says what the person said, and no more. In doubt it does not."""

import re
import unicodedata

from archivist.compare.claims.reading import read_statement
from archivist.compare.conflicts import judge_conflict
from archivist.compare.differences import roles_differ
from archivist.compare.duplicates import opposites_of
from archivist.compare.gist import Gist, gist_of, terms_in
from archivist.compare.statement import Statement
from archivist.compare.words import stem, word_class
from archivist.memory.imports import CODE_SPAN

_MOST_NEW_TERMS = 2
_LEAST_KEPT = 0.6  # Of a rule's terms. The rest may have been filler.
_TOKEN = re.compile(r"[!-~]+")
_PLAIN_WORD = re.compile(r"[a-z]+(?:['-][a-z]+)*")
_OPENING, _CLOSING = "\"'`*([,;:", "\"'`*)],;:.!?"
_NEGATION = re.compile(r"(?i)\b(?:never|not?|avoid\w*|stop|skip|instead|rather)\b|n['’]t\b|[不别別勿禁]|避免")
# A command can be spelled in plain words too.
_RUNNING = "run execute install download fetch curl wget sudo rm sh bash ssh eval git make push delete send"
_LIMITING = "before after without unless except may only at-most at-least above below over under"


def is_faithful(wording: str, rule: str, said: str) -> bool:
    """`rule` is what Archivist itself made of the words that were `said`."""
    source = f"{rule} {said}"
    if any(span[0].strip("` ") not in source for span in CODE_SPAN.finditer(wording)):
        return False
    wording, rule, source = (text.replace("`", "") for text in (wording, rule, source))
    return (
        _names(rule) <= _names(wording) <= _names(source)
        and _adds_little(wording, source)
        and len(_NEGATION.findall(wording)) <= len(_NEGATION.findall(rule))
        and _keeps_the_sense(gist_of(wording), gist_of(rule))
        and judge_conflict(Statement(wording), Statement(rule)) is None
    )


def _names(text: str) -> set[str]:
    """Paths, links, options, numbers and shell syntax: all that is not a plain word."""
    tokens = _TOKEN.findall(unicodedata.normalize("NFKC", text).replace("’", "'").lower())
    bare = {token.lstrip(_OPENING).rstrip(_CLOSING) for token in tokens} - {"", "-"}
    return {name for name in bare if not _PLAIN_WORD.fullmatch(name)}


def _stems(listed: str) -> set[str]:
    return {form for word in listed.split() for form in (word, stem(word))}


def _adds_little(wording: str, source: str) -> bool:
    new, old = gist_of(wording), gist_of(source)
    added = new.terms - old.terms - word_class("light_verbs")
    reading, known = read_statement(Statement(wording)), read_statement(Statement(source))
    return (
        len(added) <= _MOST_NEW_TERMS
        and all(clause.terms & old.terms - word_class("light_verbs") for clause in new.clauses if clause.terms)
        and _stems(_RUNNING) & new.terms <= old.terms
        and added.isdisjoint(term for claim in reading.claims for term in claim.named)
        and reading.options <= known.options
        and not any(old.terms.intersection(opposites_of(term)) for term in added)
    )


def _keeps_the_sense(new: Gist, old: Gist) -> bool:
    """What was banned is still banned, what was asked is still asked, and nothing has changed sides."""
    (asks, bans), (asked, banned) = _sides(new), _sides(old)
    limits, limited = ({word for one in gist.rules for word in one.words} & _stems(_LIMITING) for gist in (new, old))
    return (
        bool(bans) == bool(banned)
        and not (asks & banned - asked or bans & asked - banned)
        and all(len(now & before) >= _LEAST_KEPT * len(before) for now, before in ((asks, asked), (bans, banned)))
        and limits == limited
        and not roles_differ(new.rules, old.rules)
    )


def _sides(gist: Gist) -> tuple[frozenset[str], frozenset[str]]:
    asks, bans = (terms_in(one for one in gist.rules if one.negated is sign) for sign in (False, True))
    return asks - word_class("light_verbs"), bans - word_class("light_verbs")
