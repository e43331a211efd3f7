"""Versions of runtimes and libraries that the manifests rule out."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from archivist.audit.commands.doubts import Doubt, Proof
from archivist.audit.commands.mending import Remedy, Rewrite
from archivist.audit.commands.wording import is_disowned, sentence_around
from archivist.audit.excerpts import excerpt
from archivist.audit.finding import Excerpt
from archivist.audit.manifests.formats import known, table_at, texts_at, tool_table
from archivist.audit.manifests.history import Edit, ManifestHistory
from archivist.audit.manifests.index import Manifests
from archivist.audit.manifests.tools import library_names
from archivist.audit.manifests.usage import Usage
from archivist.audit.manifests.versions import (
    Requirement,
    Version,
    library_requirements,
    parse_version,
    requirements_in,
    runtime_requirements,
)
from archivist.audit.passages import Passage
from archivist.audit.stack.wording import is_declared
from archivist.audit.subject import Subject
from archivist.memory.document import EntryKind
from archivist.memory.kinds import folder_of

_NUMBER = r"\d{1,3}(?:\.\d{1,3}){0,2}"
_OPEN = (
    r"(?P<open>(?:\.x)?[`*]{0,2} ?(?:\+(?! \w)|(?<! )\+|(?:or|and) (?:later|newer|higher|above|greater|up)|及?以上))?"
)
_CLAIM = re.compile(
    r"(?<![\w./@-])(?P<name>(?:Tailwind CSS|React Router|React Query|[A-Za-z][\w.-]{1,30}+))"
    rf"(?P<gap>(?:[ *`:：|(]|version|>=|≥|\^){{1,10}}?)v?(?P<number>{_NUMBER})(?![\w%/]|[.,]\d|-[a-z]){_OPEN}",
    re.ASCII,
)
_CONTINUES = re.compile(r"[`*]{0,2} ?(?:[-–~/,]|to|through|and|or) ?v?\d")
_RANGE_END = re.compile(rf" ?(?:[-–~]|to|through) ?v?({_NUMBER})")
_COUNTS = re.compile(
    r" (?:spaces?|tests?|files?|lines?|times|levels?|workers?|seconds?|[kmg]?b|ms|chars?|characters)\b", re.I
)
# "Since Go 1.22" and "Python 3.9 syntax" tell of that version, and may stay true when the project leaves it.
_DATES = re.compile(r"(?<!written )(?<!built )\b(?:in|since|from|before|until) \W*$", re.I)
_QUALIFIES = re.compile(
    r"[`*]{0,2}(?:['’]s\b| (?!(?:with|and|or|for|via|as|only|(?:is )?(?:required|installed)|is used)\b)[a-z])"
)
_CLAUSE_END = re.compile(r"[,;|()—，；、。]|\.\s| [-+/] ")
_MOST_WORDS = 10
_REASONS = re.compile(
    r"\b(?:because|while|until|unless|if|when|so|since|due to|as long as|still|remains?|stays?|keep|avoid"
    r"|bug|breaks?)\b",
    re.I,
)


@dataclass(frozen=True)
class _Thing:
    """A runtime or a library."""

    name: str
    is_runtime: bool
    parts: int  # How much of a version matters.
    words: tuple[str, ...]  # What it is called, also in commands.


@lru_cache(maxsize=1024)
def _thing_called(word: str) -> _Thing | None:
    for name, facts in table_at(tool_table(), "runtimes").items():
        if word in (words := texts_at(facts, "words") or [name]):
            return _Thing(name, True, facts["parts"], (*words, *texts_at(facts, "installers")))
    return _Thing(word, False, 2, (word,)) if word in library_names() or word == "typescript" else None


def refuted_versions(subject: Subject, passage: Passage) -> Iterator[Doubt]:
    text = passage.entry.text
    for claim in _CLAIM.finditer(text) if re.search("[0-9]", text) else ():
        thing, version = _thing_called(claim["name"].lower()), parse_version(claim["number"])
        if not thing or claim["name"] in known("libraries", "ordinary") or not _is_version(passage, claim):
            continue
        before, _ = sentence_around(passage, *claim.span())
        if (thing.is_runtime and len(version) < thing.parts) or not (
            is_declared(passage, before) or not before.strip("*` ")
        ):
            continue
        is_floor = _is_floor(passage, claim) or bool(_CONTINUES.match(text, claim.end()))
        if is_floor and not thing.is_runtime:
            continue
        requirements = _requirements(subject, thing, passage)
        against = _refuting(requirements, version[: thing.parts], is_floor)
        # A library may ship an earlier version within the new one, as `zod/v3`.
        if against and (thing.is_runtime or not subject.derived(Usage).is_used(f"{thing.name}/v{version[0]}")):
            edit = _ending(subject, thing, against, version[: thing.parts], is_floor)
            doubt = _doubt(passage, claim, thing, against, requirements, edit)
            yield replace(doubt, proof=_proof(subject, thing, edit)) if edit else doubt


def _is_version(passage: Passage, claim: re.Match[str]) -> bool:
    """Whether the number is the version in use, as far as its neighbours tell."""
    before, _ = sentence_around(passage, *claim.span())
    return not (_COUNTS.match(passage.entry.text, claim.end()) or _DATES.search(before))


def is_runtime(word: str) -> bool:
    thing = _thing_called(word.lower())
    return bool(thing and thing.is_runtime)


def tells_of_that_version(before: str = "", after: str = "") -> bool:
    """As "in Vite 5" and "Zod 3 syntax" do, which may stay true when the project moves on."""
    return bool(_DATES.search(re.sub(r"\S+\W*v?$", "", before)) or _QUALIFIES.match(after))


def _is_qualified(passage: Passage, claim: re.Match[str]) -> bool:
    text = passage.entry.text
    is_code = passage.entry.kind is EntryKind.CODE or text.count("`", 0, claim.end()) % 2
    # A minimum alone in brackets says since when the thing before it has existed.
    is_aside = claim["open"] and text[: claim.start()].endswith("(") and text.startswith(")", claim.end())
    return not is_code and bool(is_aside or _QUALIFIES.match(text, claim.end()))


def takes_a_person(passage: Passage, start: int, end: int) -> bool:
    """Whether a version stands with a condition, a reason or another version, which a new number could make false."""
    text = passage.entry.text
    if passage.entry.kind is EntryKind.CODE:
        return False
    if name := re.search(r"([A-Za-z][\w.-]*?)\W*v?$", text[max(0, start - 60) : start]):
        said = f"{text[start:end]}."
        others = (f"{one}." for one in re.findall(rf"(?i)\b{re.escape(name[1])}\W{{1,4}}v?({_NUMBER})", text))
        if not all(other.startswith(said) or said.startswith(other) for other in others):
            return True
    # A list gives each version apart. Two that share a clause, or a long one, are part of an argument.
    clause = _CLAUSE_END.split(text[:start])[-1] + _CLAUSE_END.split(text[start:])[0]
    is_paired = len(re.findall(r"(?<![\w.–-])v?\d", clause)) > 1
    return bool(_REASONS.search(text)) or len(re.findall(r" [a-z]+\b", clause)) > (2 if is_paired else _MOST_WORDS)


def _is_floor(passage: Passage, claim: re.Match[str]) -> bool:
    before, _ = sentence_around(passage, *claim.span())
    return bool(claim["open"] or re.search(r"(?i)>=|≥|minimum|at least|msrv", before + claim[0]))


def _requirements(subject: Subject, thing: _Thing, passage: Passage) -> list[Requirement]:
    read = runtime_requirements if thing.is_runtime else library_requirements
    return read(subject.derived(Manifests), thing.name, folder_of(passage.path))


def _refuting(requirements: Sequence[Requirement], version: Version, is_floor: bool) -> Requirement | None:
    """In a repo of several packages, a claim stands if it is true of any."""
    pins = [each for each in requirements if each.is_pin]
    ranges = [each for each in requirements if not each.is_pin]
    if any(pin.admits(version) for pin in pins):
        return None
    if ranges and not any(each.admits(version) for each in ranges):
        return ranges[0]
    if any(each.lowest[: len(version)] == version for each in ranges):
        return None
    # "Node 20+" is true of a pinned 22, but not of a pinned 18.
    return pins[0] if pins and (not is_floor or all(pin.is_all_under(version) for pin in pins)) else None


def _ending(subject: Subject, thing: _Thing, against: Requirement, version: Version, is_floor: bool) -> Edit | None:
    """The change before which the manifest that refutes a version bore it out."""

    def bears_out(text: str) -> bool:
        requirements = requirements_in(thing.name, against.path, text)
        return bool(requirements) and not _refuting(requirements, version, is_floor)

    return subject.derived(ManifestHistory).ending(against.path, bears_out)


def _proof(subject: Subject, thing: _Thing, edit: Edit) -> Excerpt | None:
    """The changed lines that name it, or the whole of a file such as .nvmrc."""
    before, after = edit.before.splitlines(), edit.after.splitlines()
    named = re.compile(rf"(?i)(?<![a-z])(?:{'|'.join(re.escape(word.split('.')[0]) for word in thing.words)})|^v?\d")
    old, new = (
        [line for line in lines if line not in others and named.search(line)]
        for lines, others in ((before, set(after)), (after, set(before)))
    )
    return excerpt(subject.tree.root, edit.path, old, new, after.index(new[0]) + 1 if new else 0) if old else None


def _doubt(
    passage: Passage,
    claim: re.Match[str],
    thing: _Thing,
    against: Requirement,
    requirements: Sequence[Requirement],
    edit: Edit | None,
) -> Doubt:
    cause = edit.cause if edit else None
    said, version = f"{claim['name']} {claim['number']}", parse_version(claim["number"])
    verb = "pins" if against.is_pin else "needs" if thing.is_runtime else "uses"
    or_later = " or later" if _is_floor(passage, claim) else ""
    # People name a library's minor version loosely, so it counts only if it was right while the entry stood.
    is_slight = not thing.is_runtime and against.lowest[0] == version[0] != 0
    return Doubt(
        claim.span(),
        (claim.start(), claim.end("number")),
        said,
        f"This says {said}{or_later}, but the repo {verb} {_spelled(against, claim['number'])}.",
        f"{against.path} {against.says}." + (f" It moved on from {claim['number']} {cause.when}." if cause else ""),
        is_asserted=True,
        cause=cause,
        needs=Proof.TOO_SLIGHT if _is_qualified(passage, claim) else Proof.STANDING if is_slight else Proof.CAUSE,
        remedy=_renewal(claim, thing, against, requirements) if any(against.lowest) else None,
        advice="Update the versions, or point to the manifest instead.",
    )


def _spelled(requirement: Requirement, like: str) -> str:
    """Its lowest version, in no more detail than the old one had."""
    return ".".join(map(str, requirement.lowest[: like.count(".") + 1]))


def _names_others(passage: Passage, found: re.Match[str], requirement: Requirement) -> bool:
    """Whether more versions follow. A range such as "3.9-3.13" can still take a new start that lies inside it."""
    end = _RANGE_END.match(passage.entry.text, found.end())
    if end and not requirement.is_pin and parse_version(found["number"]) < requirement.lowest < parse_version(end[1]):
        return False
    return bool(_CONTINUES.match(passage.entry.text, found.end()))


def _renewal(claim: re.Match[str], thing: _Thing, against: Requirement, requirements: Sequence[Requirement]) -> Remedy:
    version = parse_version(claim["number"])[: thing.parts]
    old = re.escape(".".join(map(str, version))) + rf"(?:\.\d{{1,3}}){{0,{3 - len(version)}}}"
    words = "|".join(map(re.escape, sorted(thing.words, key=len, reverse=True)))
    # As in "Node.js v22", `node:22-alpine`, `nvm use 22` and `python3.11`. Three parts tell a version by themselves.
    named = rf"(?<![a-z])(?:{words})(?:[ *`:：|(=>≥^~@\"'-]|version|install|use|local|global|pin){{0,12}}?v?"
    alone = rf"(?<![\w.])v?(?={re.escape(claim['number'])})|" if claim["number"].count(".") == 2 else ""
    mention = re.compile(rf"(?:{alone}{named})(?P<number>{old})(?![\d%]|\.\d){_OPEN}", re.I | re.ASCII)

    def rewrites(passage: Passage) -> Iterator[Rewrite]:
        for found in mention.finditer(passage.entry.text):
            refuting = _refuting(requirements, version, _is_floor(passage, found))
            if refuting and _is_version(passage, found) and not is_disowned(passage, *found.span()):
                is_unclear = (
                    _names_others(passage, found, refuting)
                    or _is_qualified(passage, found)
                    or takes_a_person(passage, *found.span("number"))
                )
                yield Rewrite(*found.span("number"), None if is_unclear else _spelled(refuting, found["number"]))

    return Remedy(f"Say {claim['name']} {_spelled(against, claim['number'])}", mention, rewrites)
