"""Finding, among the rules of the source, one that another file words differently or contradicts."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from archivist.compare.claims.claim import Reading
from archivist.compare.claims.index import ClaimIndex
from archivist.compare.claims.options import ExtraChoices
from archivist.compare.claims.reading import read_statement
from archivist.compare.conflicts import judge_readings
from archivist.compare.duplicates import Likeness, gist_for, judge_duplicate, key_terms
from archivist.compare.setting import limits_of
from archivist.compare.statement import Statement
from archivist.features.unify.outline import Node
from archivist.features.unify.topics import title_key
from archivist.memory.document import EntryKind

_PROSE = (EntryKind.ITEM, EntryKind.PARAGRAPH)
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+")
_CROSS = re.compile("[❌🚫⛔✗✘]")
_LABEL = re.compile(r"\|?\s*([^|]+)\||((?:\*\*|`)[^*`]+(?:\*\*|`))\s*(?::|：| [-–—] )|(\*\*[^*]+[:：]\*\*)")
# The share of their words that two versions of one entry have in common: in one place, and anywhere.
_ALIKE_IN_PLACE, _ALIKE = 0.7, 0.85
_COVERING = 0.3  # With less, one is a long text that touches on the other.
_LEAST_WORDS = 4
_MOST_PER_TERM, _MOST_CANDIDATES = 200, 20


@dataclass(frozen=True)
class Rivalry:
    ours: Node  # In the source, or on its way there.
    theirs: Node
    contradicts: bool = False
    is_of_procedures: bool = False  # Each is a step, and stands for its whole list.


class Rivals:
    def __init__(self, known: Sequence[Node], choices: ExtraChoices) -> None:
        self._choices = choices
        self._known = [node for node in known if node.is_one_entry]
        self._readings = [self._read(node) for node in self._known]
        self._claims = ClaimIndex(self._readings)
        self._by_term: dict[str, list[Node]] = defaultdict(list)
        for node in self._known:
            for term in _terms(node):
                self._by_term[term].append(node)

    def contradicted(self, node: Node, agreed: Collection[Node]) -> Rivalry | None:
        """`agreed` are the rules that the node's own file has too, so that it has always lived with them."""
        for other in self._candidates(node) if _CROSS.search(node.text) or "✅" in node.text else ():
            is_opposed = bool(_CROSS.search(other.text)) != bool(_CROSS.search(node.text))
            if is_opposed and other not in agreed and _words(other) == _words(node):
                return Rivalry(other, node, contradicts=True)
        reading = self._read(node)
        others = (index for index in self._claims.rivals(reading)[0] if self._known[index] not in agreed)
        clashes = {index: clash for index in others if (clash := judge_readings(reading, self._readings[index]))}
        surest = max(clashes, key=lambda index: clashes[index].is_certain, default=None)
        return None if surest is None else Rivalry(self._known[surest], node, contradicts=True)

    def reworded(self, nodes: Sequence[Node], agreed: Collection[Node]) -> list[Rivalry]:
        scores = {
            (other, node): score
            for node in nodes
            for other in self._candidates(node)
            if other.key != node.key and (score := _likeness_anywhere(other, node))
        }
        # Entries that are all just as like one rule are lines cut to a pattern, and no versions of it.
        ties = Counter((ours, score) for (ours, _), score in scores.items() if score < 1)
        sure = {pair: score for pair, score in scores.items() if ties[pair[0], score] < 2}
        return list(_best_pairs({pair: score for pair, score in sure.items() if pair[0] not in agreed}))

    def _candidates(self, node: Node) -> list[Node]:
        terms = sorted(_terms(node))
        sharing = Counter(other for term in terms for other in self._by_term.get(term, [])[:_MOST_PER_TERM])
        return [other for other, _ in sharing.most_common(_MOST_CANDIDATES)]

    def _read(self, node: Node) -> Reading:
        statement = node.statement
        return read_statement(statement if node.kind in _PROSE else Statement(""), self._choices)


def reworded_in_place(ours: Sequence[Node], theirs: Sequence[Node]) -> list[Rivalry]:
    """Among the children of one item or table."""
    pairs = ((one, other) for one in ours[:_MOST_PER_TERM] for other in theirs if one.kind is other.kind)
    return list(_best_pairs({pair: score for pair in pairs if (score := _likeness(*pair, in_place=True))}))


def _best_pairs(scores: dict[tuple[Node, Node], float]) -> Iterator[Rivalry]:
    taken: set[Node] = set()
    for pair in sorted(scores, key=lambda pair: -scores[pair]):
        if taken.isdisjoint(pair):
            taken.update(pair)
            yield Rivalry(*pair)


def _likeness_anywhere(ours: Node, theirs: Node) -> float:
    in_place = title_key(ours.section) == title_key(theirs.section) and not ours.is_nested
    if not {ours.kind, theirs.kind} <= {*_PROSE}:
        return _likeness(ours, theirs, in_place) if ours.kind is theirs.kind else 0
    repeat = judge_duplicate(ours.statement, theirs.statement)
    if repeat and (repeat.likeness is not Likeness.COVERED or _shared(ours, theirs) >= _COVERING):
        return 1 + _shared(ours, theirs)
    is_comparable = ours.is_ban == theirs.is_ban and limits_of(ours.statement) == limits_of(theirs.statement)
    return _likeness(ours, theirs, in_place) if is_comparable else 0


def _likeness(ours: Node, theirs: Node, in_place: bool) -> float:
    """Zero unless they look like two versions of one entry."""
    shared, labels = _shared(ours, theirs), {_label(ours), _label(theirs)}
    if in_place and len(labels) == 1 and "" not in labels:
        return 1 + shared
    is_telling = "" in labels or len(labels) == 1
    is_telling &= min(_words(ours).total(), _words(theirs).total()) >= _LEAST_WORDS
    return shared if is_telling and shared >= (_ALIKE_IN_PLACE if in_place else _ALIKE) else 0


def _shared(ours: Node, theirs: Node) -> float:
    one, other = _words(ours), _words(theirs)
    return 2 * (one & other).total() / (one.total() + other.total() or 1)


def _words(node: Node) -> Counter[str]:
    return Counter(_WORD.findall(node.key.casefold()))


def _terms(node: Node) -> set[str]:
    return {*_words(node), *(key_terms(gist_for(node.statement)) if node.kind in _PROSE else ())}


def _label(node: Node) -> str:
    """A row's first cell, or what an item begins with, as in "**Linter**: ruff"."""
    found = _LABEL.match(node.text) if node.kind in (EntryKind.ROW, EntryKind.ITEM) else None
    is_cell = bool(found and found[1])
    return title_key(found[0]) if found and is_cell == (node.kind is EntryKind.ROW) else ""
