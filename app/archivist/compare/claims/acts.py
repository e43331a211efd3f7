"""What an order asks for, or rules out."""

from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from archivist.compare.claims.claim import Claim, Force, Kind
from archivist.compare.claims.clauses import Clause
from archivist.compare.claims.lexicon import Word, content_terms, find, has, has_any, is_content, word_class
from archivist.compare.claims.mood import MODALS, Stance


def wishes_of(clause: Clause, tools: set[str], values: set[str]) -> Iterator[Claim]:
    """`tools` are its terms that name one, and `values` those that say how: "write comments in English"."""
    words = [*clause.words, *clause.condition]
    if has(words, "ONLY"):
        return  # It states an exception.
    is_hedged = has_any(clause.condition, "hedging") or any(word.text.lower() in ("if", "如果") for word in words)
    wish = _act(clause, _terms(words, clause.verb).union(*map(_parts_of_command, words)))
    named = frozenset(term for word in _concrete(words, tools) for term in (word.term, *_parts_of_command(word)))
    wish = wish._replace(stance=Stance.ALLOWS if is_hedged else clause.stance, named=named)
    actor = clause.words[: find(clause.words, "run")] if clause.verb == "run" else []
    if content_terms(actor) and not has(actor, "you", "we"):
        return  # "CI must run it" asks nothing of the reader.
    if core := frozenset(filter(None, (wish.verb, _thing(clause), *(() if wish.verb else values)))):
        yield wish._replace(core=core)
    for before, word in pairwise(clause.words):  # To install with npm is to use npm.
        is_used = before.term in word_class("wielding") or (before.term, wish.topic) == ("AND", "running")
        if is_used and (word.is_code or word.term in tools):
            yield wish._replace(topic="", core=frozenset(word.term.split()[:1]), verb="use")


def bans_of(clause: Clause, tools: set[str], is_stressed: bool) -> Iterator[Claim]:
    if has(clause.words, "WITHOUT", "ONLY") or has_any(clause.words, "vague"):
        return
    is_narrow = clause.is_aside or has(clause.words, "SKIP")
    force = Force.NARROW if is_narrow else Force.ABSOLUTE if is_stressed else Force.PLAIN
    for words in filter(content_terms, _alternatives(clause.words)):
        ban = _act(clause, _terms([*words, *clause.condition], clause.verb))
        # Less its light words, "do not test the framework" would ban all testing.
        lost_its_object = ban.terms == {clause.verb} and has_any(words, "light")
        named = frozenset(word.term for word in _concrete(words, tools))
        yield ban._replace(is_concrete=bool(named), named=named, force=Force.NARROW if lost_its_object else force)


def _concrete(words: Sequence[Word], tools: set[str]) -> list[Word]:
    """A word that only shares a tool's stem, as "pipe" does pip's, is no tool."""
    spelled = tools & {word.term for word in words if word.is_name or word.text == word.term}
    return [word for word in words if word.is_code or word.term in spelled or word.term in word_class("commands")]


def _act(clause: Clause, terms: frozenset[str]) -> Claim:
    sort = next((name for name in ("running", "making", "keeping") if clause.verb in word_class(name)), "")
    is_light = clause.verb in word_class("light") or clause.verb in word_class("applying")
    value = "for" if clause.stance.is_for else "against"
    return Claim(Kind.ACT, sort, value, terms, terms, clause.stance, verb="" if is_light else clause.verb)


def _terms(words: Sequence[Word], verb: str) -> frozenset[str]:
    terms = set(content_terms(words))
    for before, word in pairwise((words[0], *words)):
        if word.term in word_class("telling") and word.term != verb and before.term not in word_class("stressing"):
            terms.add(word.term)
    if verb == "run" and len(terms) > 1:
        terms.discard("manual")  # For an agent there is no other way.
    # To push directly to main is to push to main, but to call `fetch` directly is not just to call it.
    return frozenset(terms - {"direct"} if len(terms) > 2 else terms)


def _parts_of_command(word: Word) -> list[str]:
    """To run `npm install --force` is to run `npm` and `npm install`, and to pass `--force`."""
    parts = word.term.split()[:8]
    return [*(" ".join(parts[:end]) for end in range(1, len(parts))), *(part for part in parts if part[:2] == "--")]


def _thing(clause: Clause) -> str:
    """What it asks for. Its other words say only where and how."""
    words = clause.words
    verb = find(words, clause.verb)
    if verb is None:
        verb = max((index for index, word in enumerate(words) if word.term in (*MODALS, "IS")), default=0)
    subject, rest = _first_phrase(words[:verb]), words[verb + 1 :]
    phrase = subject if subject and has(rest[:1], "FOR") and not clause.verb else _first_phrase(rest) or subject
    # "Commit messages" are messages, but "Lombok annotations" are Lombok.
    names = [word for word in phrase if word.is_name and word.term not in word_class("chores")]
    return (names or phrase)[-1].term.partition(" ")[0] if phrase else ""


def _first_phrase(words: Sequence[Word]) -> list[Word]:
    start = next((index for index, word in enumerate(words) if content_terms([word])), len(words))
    return [word for word in takewhile(is_content, words[start:]) if content_terms([word]) and word.term != "direct"]


def _alternatives(words: Sequence[Word]) -> list[Sequence[Word]]:
    """A ban on "A, B or C" is a ban on each."""
    end = find(words, "OR")
    if not end or end + 1 == len(words):
        return [words]
    start = end - 1 - (words[end - 1].term == ",")
    while start > 1 and words[start - 1].term == ",":
        start -= 2
    return [[*words[:start], word, *words[end + 2 :]] for word in words[start : end + 2] if is_content(word)]
