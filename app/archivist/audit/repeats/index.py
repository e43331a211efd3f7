"""The rules of a repo, indexed so that each is compared only with the few that could repeat it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from archivist.audit.agent_loading import reaches
from archivist.audit.passages import Passage
from archivist.audit.repeats.copies import counterparts
from archivist.audit.subject import Subject
from archivist.compare.duplicates import gist_for, key_terms
from archivist.compare.gist import Gist
from archivist.compare.setting import is_inverted
from archivist.compare.statement import Statement
from archivist.memory.document import Document, EntryKind
from archivist.memory.kinds import WORKING_NOTES
from archivist.memory.scopes import rule_home

_LABEL = re.compile(r".*[:：][*_ ]*|\W{0,4}(?:\*\*[^*]{1,40}(?<![.!。])\*\*)|@\S+|<[^<>]*>|!?\[[^\]]*\]\(\S*\)")
_RAREST_TERMS = 2
_MOST_PER_TERM = 60  # In one file. A term that common cannot tell a rule's repeats from the rest.
_MOST_IN_ALL = 300  # The same, over all the files that are loaded together.
_LEAST_SHARED = 0.5


@dataclass(frozen=True, eq=False)
class Candidate:
    passage: Passage
    statement: Statement  # Without the file's title, which names the project rather than a scope.
    gist: Gist
    keys: frozenset[str]

    @property
    def path(self) -> str:
        return self.passage.path


_Table = dict[str, dict[str, list[Candidate]]]  # By term, and then by file.


def candidate_for(passage: Passage) -> Candidate | None:
    """None for what is repeated for good reason: code, table rows, labels and markup."""
    entry = passage.entry
    if entry.kind in (EntryKind.CODE, EntryKind.ROW) or _LABEL.fullmatch(entry.text):
        return None
    statement = untitled(passage)
    gist = gist_for(statement)
    return Candidate(passage, statement, gist, key_terms(gist) or gist.terms) if gist.plain else None


def untitled(passage: Passage) -> Statement:
    statement = passage.statement
    is_list_of_bans = len(statement.headings) == 1 and is_inverted(statement)
    if statement.headings[:1] == (_title(passage.document),) and not is_list_of_bans:
        return replace(statement, headings=("", *statement.headings[1:]))
    return statement


@lru_cache(maxsize=1)
def _title(document: Document) -> str:
    headings = document.headings
    is_only = headings and headings[0].level == 1 and all(heading.level > 1 for heading in headings[1:200])
    return headings[0].title if is_only else ""


class RuleIndex:
    """Build it through `subject.derived`."""

    def __init__(self, subject: Subject) -> None:
        self.reaches = subject.derived(reaches)
        self._paths = {
            file.path for file in subject.memory.files if file.kind not in WORKING_NOTES and not file.is_on_demand
        }
        self._memory = subject.memory
        self._copies = {frozenset((pair.original.path, pair.copy.path)) for pair in subject.derived(counterparts)}
        self._together: dict[tuple[str, str], bool] = {}
        self._lists: dict[tuple[bool, str, str], list[Candidate]] = {}
        self.passages = [passage for passage in subject.passages if passage.path in self._paths]
        self.candidates = [candidate for passage in self.passages if (candidate := candidate_for(passage))]
        self._counts = Counter(key for candidate in self.candidates for key in candidate.keys)
        self._holding: _Table = defaultdict(lambda: defaultdict(list))
        self._known_by: _Table = defaultdict(lambda: defaultdict(list))
        for candidate in self.candidates:
            for key in candidate.keys:
                self._holding[key][candidate.path].append(candidate)
            for key in (*self._rarest(candidate, 2), f"={candidate.gist.plain}"):
                self._known_by[key][candidate.path].append(candidate)

    def are_loaded_together(self, a: str, b: str) -> bool:
        if (a, b) not in self._together:
            self._together[a, b] = not self._are_meant_alike(a, b) and bool(self.reaches.together(a, b))
        return self._together[a, b]

    def _are_meant_alike(self, a: str, b: str) -> bool:
        """Copies for different agents, or a generator's output and what else it reads or writes."""
        one, other = self._memory.file(a), self._memory.file(b)
        if a != b and one and other and (one.origin or other.origin) and one.generator == other.generator:
            return True
        return frozenset((a, b)) in self._copies

    def is_loaded_twice(self, a: str, b: str) -> bool:
        """Whether some agent always has one of the files beside the other. Scopes that only overlap need both."""
        ours, theirs = (
            [route for route in self.reaches.routes.get(path, ()) if not (route.optional or route.borrowed)]
            for path in (a, b)
        )
        return a == b or any(
            one.agent == other.agent and (one.spans(other) or other.spans(one)) for one in ours for other in theirs
        )

    def is_one_agents_own(self, a: str, b: str) -> bool:
        """Whether one file is in an agent's folder of rules, and the other is written for further agents too."""
        return any(rule_home(one) for one in (a, b)) and self.reaches.agents(a) != self.reaches.agents(b)

    def near(self, candidate: Candidate) -> list[Candidate]:
        """The rules loaded with it that are equal to it, hold most of its terms, or are mostly made of them."""
        least = 1 if candidate.passage.is_proposed else 2  # A rule that is in the index counts once for itself.
        found = list(self._listed(self._known_by, f"={candidate.gist.plain}", candidate.path, None))
        for key in self._rarest(candidate, least):
            found += self._first(self._holding, key, candidate.path)
        for key in sorted(candidate.keys):
            found += self._first(self._known_by, key, candidate.path)
        return [
            other
            for other in dict.fromkeys(found)
            if other.passage.entry is not candidate.passage.entry
            and len(other.keys & candidate.keys) >= _LEAST_SHARED * min(len(other.keys), len(candidate.keys))
        ]

    def _rarest(self, candidate: Candidate, least: int) -> list[str]:
        keys = sorted((self._counts[key], key) for key in candidate.keys if self._counts[key] >= least)
        return [key for _, key in keys[:_RAREST_TERMS]]

    def _first(self, table: _Table, key: str, path: str) -> list[Candidate]:
        if key not in table:
            return []
        if (asked := (table is self._holding, key, path)) not in self._lists:
            self._lists[asked] = list(islice(self._listed(table, key, path, _MOST_PER_TERM), _MOST_IN_ALL))
        return self._lists[asked]

    def _listed(self, table: _Table, key: str, path: str, most: int | None) -> Iterator[Candidate]:
        files = table.get(key, {})
        for at in min(files, self._around(path), key=len):
            if at in files and self.are_loaded_together(path, at):
                yield from files[at][:most]

    def _around(self, path: str) -> Collection[str]:
        return self.reaches.around(path)
