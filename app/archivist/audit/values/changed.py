"""Values that a defining line held while the entry stood, and holds no more."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from archivist.audit.finding import Cause
from archivist.audit.manifests.history import NO_HISTORY
from archivist.audit.manifests.index import Manifests
from archivist.audit.names.claims import is_checkable
from archivist.audit.names.code import spellings
from archivist.audit.names.fates import stems
from archivist.audit.names.mentions import is_distinctive, mentions_of
from archivist.audit.names.search import CodeSearch
from archivist.audit.subject import Subject
from archivist.audit.values.claims import Claim, claims_on
from archivist.audit.values.definitions import Definition, definitions_in, worded_in
from archivist.audit.values.lines import numbered_lines
from archivist.audit.values.past import Change, Past
from archivist.audit.values.sources import is_settings, is_source, is_version_module, may_set_a_port
from archivist.audit.values.standing import means_the_version_in_use, means_this_release
from archivist.audit.values.ties import Tie, Ties, agrees, is_dependency
from archivist.audit.witness import Witness
from archivist.compare.secrets import mask

_MOST_FILES = 1000
_MOST_HOLDERS = 60  # A name that more files have is no one setting.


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
    past = Past(subject, [one for suspect in suspects for one in suspect.tied])
    found = [stale for suspect in suspects if (stale := _judged(subject, suspect, past))]
    # A port is known by its number and stands for as long as any source has it, unless it is a name's default.
    ports = {one.claim for one in found if one.tie is Tie.PORT and not (one.claim.names and one.claim.is_default)}
    kept = _in_source(subject, {claim.value for claim in ports})
    yield from (stale for stale in found if not (stale.claim in ports and stale.claim.value in kept))


# What the code says now.


def _definitions(subject: Subject, claims: list[Claim]) -> Iterator[Definition]:
    """Of the files that have one of the claims' names, and of those that are made for settings."""
    names = {name for claim in claims for name in claim.names if is_distinctive(name) or name.isupper()}
    flags = {one for name in names if name.startswith("--") for one in spellings(name)}
    holders = subject.derived(CodeSearch).files_with((names | flags) - subject.derived(stems)).values()
    named = {path for paths in holders if len(paths) <= _MOST_HOLDERS for path in paths}
    is_wanted = may_set_a_port if any(claim.is_port for claim in claims) else is_settings
    wanted = {*named, *filter(is_wanted, subject.tree.files)}
    if any(claim.value.count(".") == 2 for claim in claims):
        wanted.update(filter(is_version_module, subject.tree.files))
    paths = sorted(filter(is_source, wanted), key=lambda path: (path.count("/"), path))
    if paths[_MOST_FILES:]:
        subject.could_not_check(f"Values were checked against only {_MOST_FILES} of {len(paths):,} files.")
    worded = sorted({name.lstrip("-") for claim in claims if claim.is_word for name in claim.names})
    for path in paths[:_MOST_FILES]:
        text = subject.derived(Manifests).text(path) or ""
        yield from definitions_in(path, text)
        yield from (one for name in worded for one in worded_in(path, text, name))


def _suspects(subject: Subject, claims: list[Claim]) -> Iterator[_Suspect]:
    ties = Ties(_definitions(subject, claims))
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


def _judged(subject: Subject, suspect: _Suspect, past: Past) -> Stale | None:
    claim, tie = suspect.claim, suspect.tie
    places = defaultdict(list)
    for one in suspect.tied:
        places[one.path, one.slot].append(one)
    found = []
    for standing in places.values():
        change = past.ending(standing[0], tie, claim)
        if change and (now := _successor(change, standing)) and _misleads(claim, tie, now):
            found.append(Stale(claim, tie, change, now))
    found = [stale for stale in found if _stood(subject, claim, stale.change.cause)]
    if not found or (tie is Tie.RELEASE and not means_this_release(subject, claim)):
        return None
    # Where several lines held it, the entry was true until the last of them changed.
    last = max(found, key=lambda stale: stale.change.cause.date or "now")
    is_unsure = last.is_of_a_dependency and not means_the_version_in_use(subject, claim, last.now.path)
    return replace(last, is_asserted=not is_unsure)


def _stood(subject: Subject, claim: Claim, cause: Cause) -> bool:
    witness, line = subject.derived(Witness), claim.line
    return witness.stood_before(cause, line.path, claim.quote) or witness.was_said_before(
        cause, line.path, line.number, claim.quote
    )


def _successor(change: Change, standing: list[Definition]) -> Definition | None:
    """What the changed line says today, unless its file has others like it that cannot be told from it."""
    if len({one.value for one in standing}) == 1:
        return standing[0]
    return next((one for one in standing if one.value == change.new.value), None)


def _misleads(claim: Claim, tie: Tie, now: Definition) -> bool:
    alike = (one for one in claims_on(claim.line, claim.mentions) if one.value == now.value)
    is_anothers = any(one.names and set(claim.names).isdisjoint(one.names) for one in alike)
    if len(now.value) > 1 and _has(re.escape(now.value), claim.line.text) and not is_anothers:
        return False  # The entry knows of both values.
    if now.is_word and mask(now.text) != now.text:
        return False  # Neither a finding nor a fix may copy a secret.
    # "Ruff 0.5+" stays true of a newer Ruff, unless the manifest's own minimum has risen.
    return not (tie.is_version and claim.is_floor) or bool(re.search(r"(?i)>=|\bmin", now.text))
