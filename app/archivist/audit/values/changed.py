"""Values that a defining line held while the entry stood, and holds no more."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from archivist.audit.finding import Cause
from archivist.audit.names.claims import is_checkable
from archivist.audit.names.fates import stems
from archivist.audit.names.mentions import is_distinctive, mentions_of
from archivist.audit.names.search import CodeSearch
from archivist.audit.subject import Subject
from archivist.audit.values.claims import Claim, claims_on
from archivist.audit.values.definitions import Definition, Slot, definitions_in, definitions_on
from archivist.audit.values.history import NO_HISTORY, Hunk, causes_of, hunks_with
from archivist.audit.values.lines import numbered_lines
from archivist.audit.values.sources import is_settings, is_source, is_version_module, may_set_a_port
from archivist.audit.values.standing import means_the_version_in_use, means_this_release
from archivist.audit.values.ties import Tie, Ties, agrees, is_dependency, own_key
from archivist.audit.witness import Witness
from archivist.base import git
from archivist.compare.diff import replacements

_MOST_FILES = 1000
_MOST_HOLDERS = 60  # A name that more files have is no one setting.


@dataclass(frozen=True)
class Change:
    cause: Cause
    old: Definition
    new: Definition


@dataclass(frozen=True)
class Stale:
    claim: Claim
    tie: Tie
    change: Change
    now: Definition
    is_asserted: bool = True  # Else it may tell of a version that was once seen or tried.

    @property
    def is_of_a_dependency(self) -> bool:
        return self.tie is Tie.DEPENDENCY or (self.tie is Tie.NAME and is_dependency(self.now))


@dataclass(frozen=True)
class _Suspect:
    """A claim that none of the definitions tied to it bears out."""

    claim: Claim
    tie: Tie
    tied: list[Definition]


def all_claims(subject: Subject) -> list[Claim]:
    lines = subject.derived(numbered_lines)
    names, mentions = defaultdict(list), subject.derived(mentions_of)
    for passage in dict.fromkeys(line.passage for line in lines if line.passage):
        for mention in mentions.get(passage, ()):
            # These are among the names that `stale-name` searches for, so the code is read only once.
            if not is_distinctive(mention.name) or is_checkable(passage, mention):
                names[passage.path, mention.line].append(mention.name)
                names[passage.path, mention.line + 1].append(mention.name)
    return [claim for line in lines for claim in claims_on(line, tuple(names.get((line.path, line.number), ())))]


def stale_values(subject: Subject) -> Iterator[Stale]:
    claims = [claim for claim in subject.derived(all_claims) if not claim.is_sample]
    if not claims:
        return
    definitions = _Definitions(subject)
    suspects = list(_suspects(subject, claims, definitions))
    if suspects and not subject.tree.head:
        subject.could_not_check(NO_HISTORY)
        return
    changes = _changes(subject, [one for suspect in suspects for one in suspect.tied], definitions)
    found = [stale for suspect in suspects if (stale := _judged(subject, suspect, changes))]
    # A port is known by its number, so it stands for as long as any source has it.
    holders = subject.derived(CodeSearch).files_with({stale.claim.value for stale in found if stale.tie is Tie.PORT})
    kept = {
        port
        for port, paths in holders.items()
        if any(_has(port, definitions.text(at)) for at in filter(is_source, paths))
    }
    yield from (stale for stale in found if stale.tie is not Tie.PORT or stale.claim.value not in kept)


# What the code says now.


class _Definitions:
    def __init__(self, subject: Subject) -> None:
        self._tree = subject.tree
        self._texts: dict[str, str] = {}

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = (self._tree.read_text(path) or "").replace("\r\n", "\n")
        return self._texts[path]

    def of(self, paths: Iterable[str]) -> Iterator[Definition]:
        return (one for path in paths for one in definitions_in(path, self.text(path)))


def _suspects(subject: Subject, claims: list[Claim], definitions: _Definitions) -> Iterator[_Suspect]:
    names = {name for claim in claims for name in claim.names if is_distinctive(name)}
    holders = subject.derived(CodeSearch).files_with(names - subject.derived(stems)).values()
    named = {path for paths in holders if len(paths) <= _MOST_HOLDERS for path in paths}
    is_wanted = may_set_a_port if any(claim.is_port for claim in claims) else is_settings
    wanted = {*named, *filter(is_wanted, subject.tree.files)}
    if any(claim.value.count(".") == 2 for claim in claims):
        wanted.update(filter(is_version_module, subject.tree.files))
    paths = sorted(filter(is_source, wanted), key=lambda path: (path.count("/"), path))
    if paths[_MOST_FILES:]:
        subject.could_not_check(f"Values were checked against only {_MOST_FILES} of {len(paths):,} files.")
    ties = Ties(definitions.of(paths[:_MOST_FILES]))
    for claim in claims:
        tie, tied = ties.of(claim) or (Tie.NAME, [])
        others = [one for one in tied if not agrees(tie, claim, one.value)]
        # A release may reach one of the project's manifests and miss another. A skill has versions of its own.
        is_doubted = not subject.memory.is_on_demand(claim.line.path) if tie is Tie.RELEASE else others == tied
        if others and is_doubted:
            yield _Suspect(claim, tie, others)


def _has(number: str, text: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){number}(?!\w|\.\d)", text))


# How it came to say that.


def _changes(subject: Subject, tied: list[Definition], now: _Definitions) -> dict[tuple[str, Slot], list[Change]]:
    """Latest first."""
    paths, changes = sorted({one.path for one in tied}), defaultdict(list)
    hunks = [*_uncommitted(subject, paths, now), *hunks_with(subject, paths, map(own_key, tied))]
    causes = causes_of(subject, (hunk.commit for hunk in hunks))
    for hunk in hunks:
        olds, news = (defaultdict[Slot, list[Definition]](list) for _ in range(2))
        for side, lines in ((olds, hunk.removed), (news, hunk.added)):
            for number, line in enumerate(lines, hunk.line):
                for one in definitions_on(hunk.path, line, number):
                    side[one.slot].append(one)
        for slot, (old, *others) in olds.items():
            if not others and len(news[slot]) == 1 and news[slot][0].value != old.value:
                changes[hunk.path, slot].append(Change(causes[hunk.commit], old, news[slot][0]))
    return changes


def _uncommitted(subject: Subject, paths: list[str], now: _Definitions) -> Iterator[Hunk]:
    for (_, path), data in git.read_blobs(subject.tree.root, [subject.tree.head or ""], paths).items():
        old, new = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").split("\n"), now.text(path).split("\n")
        for edit in replacements(old, new) if old != new else ():
            yield Hunk("", path, edit.new_start + 1, old[edit.start : edit.end], new[edit.new_start : edit.new_end])


def _judged(subject: Subject, suspect: _Suspect, changes: dict[tuple[str, Slot], list[Change]]) -> Stale | None:
    claim, tie = suspect.claim, suspect.tie
    places = defaultdict(list)
    for one in suspect.tied:
        places[one.path, one.slot].append(one)
    found = []
    for place, standing in places.items():
        endings = (change for change in changes.get(place, ()) if agrees(tie, claim, change.old.value))
        change = next((change for change in endings if not agrees(tie, claim, change.new.value)), None)
        if change and (now := _successor(change, standing)) and _misleads(claim, tie, now):
            found.append(Stale(claim, tie, change, now))
    witness = subject.derived(Witness)
    found = [stale for stale in found if witness.stood_before(stale.change.cause, claim.line.path, claim.quote)]
    if not found or (tie is Tie.RELEASE and not means_this_release(subject, claim)):
        return None
    # Where several lines held it, the entry was true until the last of them changed.
    last = max(found, key=lambda stale: stale.change.cause.date or "now")
    is_unsure = last.is_of_a_dependency and not means_the_version_in_use(subject, claim, last.now.path)
    return replace(last, is_asserted=not is_unsure)


def _successor(change: Change, standing: list[Definition]) -> Definition | None:
    """What the changed line says today, unless its file has others like it that cannot be told from it."""
    if len({one.value for one in standing}) == 1:
        return standing[0]
    return next((one for one in standing if one.value == change.new.value), None)


def _misleads(claim: Claim, tie: Tie, now: Definition) -> bool:
    if len(now.value) > 1 and _has(re.escape(now.value), claim.line.text):
        return False  # The entry knows of both values.
    # "Ruff 0.5+" stays true of a newer Ruff, unless the manifest's own minimum has risen.
    return not (tie.is_version and claim.is_floor) or bool(re.search(r"(?i)>=|\bmin", now.text))
