"""Settling a conflict: which side the repo supports, and how to remove the other without taking anything else."""

import re
from dataclasses import replace
from typing import NamedTuple

from archivist.audit.agent_loading import can_stand_in
from archivist.audit.clashes import Opposition
from archivist.audit.finding import Fix
from archivist.audit.manifests.index import Manifests
from archivist.audit.manifests.tools import evidence_for, family_of, managers_for
from archivist.audit.passages import Passage
from archivist.audit.subject import Subject
from archivist.compare.claims.claim import Claim, Kind
from archivist.compare.claims.lexicon import has, read_words
from archivist.compare.claims.reading import read_statement
from archivist.compare.conflicts import judge_readings
from archivist.memory.kinds import folder_of

_SENTENCE_END = re.compile(r"(?<=[.!?] )(?<!e\.g\. )(?<!i\.e\. )(?=[A-Z`*])|(?<=[。！？])(?=.)")


class Settlement(NamedTuple):
    evidence: str
    fixes: tuple[Fix, ...] = ()
    advice: str = ""


class _Removal(NamedTuple):
    is_dear: bool  # It takes a ban, or what the repo supports.
    fix: Fix


def settle(subject: Subject, passage: Passage, opposition: Opposition) -> Settlement:
    other, clash = opposition.passage, opposition.clash
    # Where both are wrong, deleting one would only make the other look settled.
    if neither := _third_choice(subject, passage, clash.first, clash.second):
        return Settlement(neither, advice="Name the one that the repo uses.")
    ours, theirs = _support(subject, passage, clash.first), _support(subject, other, clash.second)
    evidence = " ".join(f"{support}." for support in dict.fromkeys((ours, theirs)) if support)
    is_decided = clash.is_certain and bool(ours) != bool(theirs)
    sides = () if passage.is_proposed else ((passage, other, ours), (other, passage, theirs))
    removals = [removal for loser, keeper, support in sides if (removal := _removal(subject, loser, keeper, support))]
    removals.sort(key=lambda removal: removal.is_dear)
    if not removals or removals[0].is_dear:
        return Settlement(evidence, advice="Reword one of the two, or say in each where it applies.")
    return Settlement(evidence, tuple(replace(fix, is_choice=is_dear or not is_decided) for is_dear, fix in removals))


def _support(subject: Subject, passage: Passage, claim: Claim) -> str:
    """What shows that the repo uses a tool that the claim asks for, if anything does."""
    tools = [claim.value] if claim.kind is Kind.TOOL else sorted(claim.core) if claim.kind is Kind.ACT else []
    found = (evidence_for(subject, tool, passage.path) for tool in tools if claim.stance.is_for)
    return next(filter(None, found), "")


def _third_choice(subject: Subject, passage: Passage, first: Claim, second: Claim) -> str:
    """What shows that the repo uses a package manager other than the two that the claims ask for, if anything does."""
    family = family_of(first.value) if first.kind is Kind.TOOL else None
    used = managers_for(subject.derived(Manifests), folder_of(passage.path), family) if family else {}
    if not used or used.keys() & {first.value, second.value}:
        return ""
    return f"The repo uses neither, but {' and '.join(used)}: {', and '.join(used.values())}."


def _removal(subject: Subject, loser: Passage, keeper: Passage, support: str) -> _Removal | None:
    """None if it would take anything but what contradicts the keeper."""
    entry, choices = loser.entry, subject.memory.settings.choices
    if entry.protection or not can_stand_in(subject, keeper, loser):
        return None
    kept = read_statement(keeper.statement, choices)
    remaining, is_dear = [], bool(support)
    for sentence in (sentences := _SENTENCE_END.split(entry.text)):
        reading = read_statement(replace(loser.statement, text=sentence), choices)
        words = read_words(sentence)
        if not judge_readings(reading, kept):
            remaining.append(sentence)
        elif has(words, ",", ";", "—", "AND", "BUT", "THEN") or sentence.count("`") % 2 or sentence.count("**") % 2:
            return None  # It may say more.
        elif has(words, "NOT") or not all(claim.stance.is_for for claim in reading.claims):
            is_dear = True
    where = f"{loser.path}:{entry.line}"
    if not remaining and not (entry.text.endswith((":", "：")) or loser.document.children(entry)):
        return _Removal(is_dear, Fix(f"Delete the rule at {where}", (loser.deleted(),)))
    if 0 < len(remaining) < len(sentences):
        return _Removal(is_dear, Fix(f"Delete the sentence at {where}", (loser.reworded("".join(remaining).strip()),)))
    return None
