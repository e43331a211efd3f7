"""Taking several fixes together."""

from collections import ChainMap, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from archivist.audit.finding import Finding, Fix, Result
from archivist.compare.diff import merge_edits
from archivist.review.draft import Draft, Kind, together

_REASON_CHARACTERS = 2000

_Place = tuple[str, int | str]


def sparing_dismissed(results: Sequence[Result]) -> list[Result]:
    """A fix mends every mention of its cause, but not one that the team has said is right."""
    dismissed = (result for result in results if result.dismissed is not None and result.finding.about)
    spared = {(one.finding.rule, one.finding.about, one.finding.path, one.edit.line) for one in dismissed if one.edit}

    def spare(finding: Finding, fix: Fix) -> Fix:
        own, others = fix.drafts[:1], fix.drafts[1:]
        kept = (draft for draft in others if (finding.rule, finding.about, draft.path, draft.line) not in spared)
        return replace(fix, drafts=(*own, *kept))

    def with_fixes(finding: Finding) -> Finding:
        return replace(finding, fixes=tuple(spare(finding, fix) for fix in finding.fixes))

    return [replace(result, finding=with_fixes(result.finding)) if spared else result for result in results]


def combine_fixes(results: Iterable[Result]) -> tuple[list[Draft], list[Result]]:
    """Each result's best fix as drafts that can be accepted together, and the results that had to be left out."""
    drafts: dict[_Place, Draft] = {}
    left_out = []
    for result in results:
        merged = ChainMap({}, drafts)
        for draft in result.finding.fixes[0].drafts:
            place = _place(draft)
            if (both := _merge(merged[place], draft) if place in merged else draft) is None:
                left_out.append(result)
                break
            merged[place] = both
        else:
            drafts |= merged.maps[0]
    return list(drafts.values()), left_out


def sharing_entries(results: Sequence[Result]) -> list[list[Result]]:
    """The results in groups whose fixes have no entry in common with another group's."""
    places = [[*map(_place, result.finding.fixes[0].drafts)] for result in results]
    touching = defaultdict(list)
    for index, own in enumerate(places):
        for place in own:
            touching[place].append(index)
    groups, taken = [], set[int]()
    for first in range(len(results)):
        group, waiting = [], [first]
        while waiting:
            if (index := waiting.pop()) not in taken:
                taken.add(index)
                group.append(index)
                waiting += (other for place in places[index] for other in touching.pop(place, ()))
        if group:
            groups.append([results[index] for index in sorted(group)])
    return groups


def as_proposal(group: Sequence[Result]) -> Draft:
    """One proposal for one of those groups, since a half-mended file could pass as clean."""
    reasons = dict.fromkeys(f"{result.finding.rule}: {result.finding.message}" for result in group)
    reason = " ".join(reasons)[:_REASON_CHARACTERS]
    return replace(together(combine_fixes(group)[0]), reason=reason, evidence=group[0].finding.evidence)


def _place(draft: Draft) -> _Place:
    return (draft.path, draft.line or 0) if draft.old else (draft.path, draft.new)


def _merge(first: Draft, second: Draft) -> Draft | None:
    """One draft that does what both do to the same entry, where they change different words."""
    if (first.kind, first.new) == (second.kind, second.new):
        return first
    merged = merge_edits(first.old, first.new, second.new) if {first.kind, second.kind} == {Kind.MOD} else None
    return None if merged is None else replace(first, new=merged)
