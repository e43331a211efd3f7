"""Values that a defining line held while the entry stood, and holds no more."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial

from archivist.audit.finding import Cause
from archivist.audit.manifests.history import NO_HISTORY
from archivist.audit.manifests.index import Manifests
from archivist.audit.manifests.losses import Losses
from archivist.audit.names.claims import is_checkable
from archivist.audit.names.fates import stems
from archivist.audit.names.mentions import is_distinctive, mentions_of
from archivist.audit.names.search import CodeSearch
from archivist.audit.subject import Subject
from archivist.audit.values.claims import Claim, claims_on
from archivist.audit.values.definitions import Definition, definitions_in, definitions_on
from archivist.audit.values.lines import numbered_lines
from archivist.audit.values.sources import is_settings, is_source, is_version_module, may_set_a_port
from archivist.audit.values.standing import means_the_version_in_use, means_this_release
from archivist.audit.values.ties import Tie, Ties, agrees, is_dependency
from archivist.audit.witness import Witness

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
    suspects = list(_suspects(subject, claims))
    if not suspects:
        return
    if not subject.tree.head:
        subject.could_not_check(NO_HISTORY)
        return
    past = _Past(subject, suspects)
    found = [stale for suspect in suspects if (stale := _judged(subject, suspect, past))]
    # A port is known by its number and stands for as long as any source has it, unless it is a name's default.
    ports = {one.claim for one in found if one.tie is Tie.PORT and not (one.claim.names and one.claim.is_default)}
    kept = _in_source(subject, {claim.value for claim in ports})
    yield from (stale for stale in found if not (stale.claim in ports and stale.claim.value in kept))


# What the code says now.


def _suspects(subject: Subject, claims: list[Claim]) -> Iterator[_Suspect]:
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
    text = subject.derived(Manifests).text
    ties = Ties(one for path in paths[:_MOST_FILES] for one in definitions_in(path, text(path) or ""))
    for claim in claims:
        tie, tied = ties.of(claim) or (Tie.NAME, [])
        others = [one for one in tied if not agrees(tie, claim, one.value)]
        # A release may reach one of the project's manifests and miss another. A skill has versions of its own.
        is_doubted = not subject.memory.is_on_demand(claim.line.path) if tie is Tie.RELEASE else others == tied
        if others and is_doubted:
            yield _Suspect(claim, tie, others)


def _in_source(subject: Subject, numbers: set[str]) -> set[str]:
    holders, text = subject.derived(CodeSearch).files_with(numbers), subject.derived(Manifests).text
    return {one for one, paths in holders.items() if any(_has(one, text(at) or "") for at in filter(is_source, paths))}


def _has(number: str, text: str) -> bool:
    return bool(re.search(rf"(?<![\w.]){number}(?!\w|\.\d)", text))


# How it came to say that.


class _Past:
    """The values that the suspects' files have lost."""

    def __init__(self, subject: Subject, suspects: list[_Suspect]) -> None:
        paths = {one.path for suspect in suspects for one in suspect.tied}
        self._losses = Losses(subject, "values", paths.__contains__, _values_in)
        self._by_key = defaultdict(list)
        for key, value in map(str.split, self._losses.words):
            self._by_key[key].append(value)

    def ending(self, place: Definition, is_stated: Callable[[str], bool]) -> Change | None:
        """The latest change that took a stated value from the lines like this one."""
        key = place.keys[-1]
        lost = (f"{key} {value}" for value in self._by_key.get(key, ()) if is_stated(value))
        for edit in self._losses.edits(lost, place.path.__eq__):
            olds, news = (
                [one for one in definitions_in(edit.path, text) if one.slot == place.slot]
                for text in (edit.before, edit.after)
            )
            old = next((one for one in olds if is_stated(one.value)), None)
            kept = {one.value for one in olds} if news[1:] else set()
            fresh = {one.value: one for one in news if one.value not in kept}
            if old and len(fresh) == 1 and not any(is_stated(one.value) for one in news):
                return Change(edit.cause, old, *fresh.values())
        return None


def _values_in(path: str, lines: Iterable[str]) -> set[str]:
    return {f"{one.keys[-1]} {one.value}" for line in lines for one in definitions_on(path, line)}


def _judged(subject: Subject, suspect: _Suspect, past: _Past) -> Stale | None:
    claim, tie = suspect.claim, suspect.tie
    places = defaultdict(list)
    for one in suspect.tied:
        places[one.path, one.slot].append(one)
    found = []
    for standing in places.values():
        change = past.ending(standing[0], partial(agrees, tie, claim))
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
