"""A rule that an agent reads twice."""

from collections.abc import Iterator
from dataclasses import replace

from archivist.audit.finding import Finding, Fix, Severity
from archivist.audit.passages import Passage
from archivist.audit.repeats.clusters import Cluster, Member, find_clusters, paraphrases_of
from archivist.audit.repeats.index import Candidate, RuleIndex, candidate_for
from archivist.audit.repeats.matching import match
from archivist.audit.repeats.sections import Copy, find_copies
from archivist.audit.subject import Rule, Subject
from archivist.compare.duplicates import Likeness, Repeat, judge_duplicate
from archivist.compare.statement import Statement
from archivist.review.draft import digest
from archivist.review.locate import entries_under

ID = "duplicate"
_MOST_NAMED = 3

EXPLANATION = """\
Finds a rule that an agent reads more than once: word for word, reworded, or as part of a fuller rule. Every copy is \
paid for in every chat, and once one of them is edited the others contradict it.

```markdown
- Never store passwords in plain text.
- Passwords must not be saved as plain text.
```

Wordings are compared by their terms, with inflections and common synonyms made one, in English and Chinese. Two rules \
that differ in polarity, a number, a name, an order or an exception are never duplicates. With `--semantic`, a local \
model adds hints for paraphrases that share few words.

A copied file or section is one finding. What may be meant is a hint: a repeated description, a rule under two topics \
or in scopes that only overlap, one that another section or file puts in other words, two wordings that one commit \
wrote side by side, and a rule that a folder or a single agent has in its own file.

It leaves alone rules that no agent loads together, such as those of sibling packages or of copies kept for different \
agents; skills, subagents and commands; the same words under different parent items or scopes; and links, examples, \
checklists, code, table rows, labels and steps of procedures.

The fix keeps one copy, which you may choose, and deletes the rest. Where the words differ, there is no default and \
`--propose` leaves it to you. It never deletes an entry that has nested entries \
or detail of its own, or one that some agent would then go without. A copied heading goes with its last entry. \
A copy of several sections that also says things of its own has no fix.
"""


def check(subject: Subject) -> Iterator[Finding]:
    index = subject.derived(RuleIndex)
    copied: set[Passage] = set()
    for copies in find_copies(subject):
        copied.update(passage for copy in copies for passage in copy.passages)
        yield _report_copies(index, copies)
    reported = {candidate for candidate in index.candidates if candidate.passage in copied}
    for clusters in find_clusters(subject, copied):
        reported.update(clusters[0].candidates)
        yield _report(index, clusters)
    for candidate in reversed(index.candidates if subject.semantic else ()):
        for other, similarity in paraphrases_of(subject, candidate):
            if candidate not in reported and other not in reported:
                reported.update((candidate, other))
                yield _paraphrase(candidate, other, similarity)


def vet(subject: Subject, passage: Passage) -> Iterator[Finding]:
    proposed = candidate_for(passage)
    if proposed is None:
        return
    repeated: dict[Candidate, Repeat] = {}
    sure = 0
    for other in subject.derived(RuleIndex).near(proposed):
        if repeat := match(proposed, other):
            repeated[other] = repeat
            sure += repeat.is_sure
            if sure == _MOST_NAMED and not subject.semantic:
                break
        elif repeat := judge_duplicate(proposed.statement, other.statement):
            # Too doubtful to raise in an audit, but worth a look before it is written.
            repeated[other] = replace(repeat, is_sure=False)
    for other in sorted(repeated, key=lambda other: not repeated[other].is_sure)[:_MOST_NAMED]:
        # A proposal that says more than the entry is no mere repeat.
        is_sure = repeated[other].is_sure and not repeated[other].a_adds
        finding = _finding(proposed, other, repeated[other], is_sure)
        advice = "Consider changing that entry instead of adding another." if repeated[other].a_adds else ""
        yield replace(finding, advice=advice)
    for other, similarity in paraphrases_of(subject, proposed):
        if other not in repeated:
            yield _paraphrase(proposed, other, similarity)


def _report_copies(index: RuleIndex, copies: list[Copy]) -> Finding:
    """`copies` all repeat the same text."""
    first = copies[0]
    rule, original = first.rule
    finding = _about(rule, original, Severity.WARNING if first.is_sure else Severity.HINT, "")
    place = _place(original, rule.path)
    evidence = finding.evidence + _loaded_by(index, rule, original)
    if len(copies) > 1:
        evidence += f" There are {len(copies) + 1} copies in all."
    choices = [copies, [first.reversed()]] if len(copies) == 1 else [copies]
    if first.says_more and len(first.sections) > 1:
        choices = []  # Only scraps would be left of it.
    is_file = len(first.pairs) == len(rule.passage.document.entries)
    what = "This file" if is_file else "This section" if len(first.sections) == 1 else "Part of this file"
    advice = "Where a section also says something of its own, merge it by hand." if first.says_more else ""
    return replace(
        finding,
        message=f"{what} is a copy: {len(first.pairs):,} entries repeat word for word, as at {place}.",
        evidence=evidence,
        related=(*finding.related, *(copy.rule[0].passage.location for copy in copies[1:])),
        fixes=tuple(_delete(choice) for choice in choices if any(copy.removable for copy in choice)),
        advice=f"{rule.path} says nothing else, so the whole file could go." if is_file else advice,
    )


def _delete(copies: list[Copy]) -> Fix:
    keeper = copies[0].rule[1]
    reason = f"It is a copy of text in {keeper.path}. A copied heading goes with its last entry."
    drafts = (replace(ours.merged_into(theirs), reason=reason) for copy in copies for ours, theirs in copy.removable)
    return Fix(f"Delete the copy and its emptied headings, keeping {_place(keeper)}", tuple(drafts))


def _loaded_by(index: RuleIndex, a: Candidate, b: Candidate) -> str:
    agents = ", ".join(sorted(index.reaches.together(a.path, b.path)))
    return "" if a.path == b.path else f" Both files are loaded by {agents}."


def _report(index: RuleIndex, clusters: list[Cluster]) -> Finding:
    cluster = clusters[0]
    keeper = cluster.keeper
    first, *rest = sorted(cluster.members, key=lambda member: bool(member.obstacle))
    finding = _finding(first.candidate, keeper, first.repeat, cluster.is_sure)
    evidence = finding.evidence + _loaded_by(index, first.candidate, keeper)
    if rest:
        evidence += f" It is said {len(rest) + 2} times in all."
    kept = [f"{_place(member.candidate)} {member.obstacle}" for member in cluster.members if member.obstacle]
    return replace(
        finding,
        evidence=evidence,
        related=(*finding.related, *(member.candidate.passage.location for member in rest)),
        fixes=tuple(_merge(choice) for choice in _choices(clusters)),
        advice=f"Merge by hand if you wish: {'; '.join(kept[:_MOST_NAMED])}." if kept else "",
    )


def _choices(clusters: list[Cluster]) -> list[Cluster]:
    """Between copies that stand in the same place, it does not matter which is kept."""
    places: dict[tuple[str, Statement], Cluster] = {}
    for cluster in clusters:
        if cluster.removable:
            places.setdefault((cluster.keeper.path, cluster.keeper.statement), cluster)
    return sorted(places.values(), key=lambda cluster: any(map(_fills_its_section, cluster.removable)))[:_MOST_NAMED]


def _fills_its_section(member: Member) -> bool:
    """So that deleting it would leave a heading with nothing under it."""
    passage = member.candidate.passage
    heading = passage.entry.heading
    return heading is not None and heading.level > 1 and len(entries_under(passage.document, heading)) == 1


def _merge(cluster: Cluster) -> Fix:
    keeper, members = cluster.keeper, cluster.removable
    drafts = (member.candidate.passage.merged_into(keeper.passage) for member in members)
    # Only an exact copy in the very same place can go unread.
    is_safe = all(
        member.repeat.likeness is Likeness.EXACT
        and (member.candidate.path, member.candidate.statement) == (keeper.path, keeper.statement)
        for member in members
    )
    reason = f"It repeats a rule in {keeper.path}."
    # Only a person can tell that other words mean the same.
    is_choice = any(member.repeat.likeness is not Likeness.EXACT for member in members)
    reasoned = tuple(replace(draft, reason=reason) for draft in drafts)
    return Fix(f"Merge into {_place(keeper)}", reasoned, is_safe, is_choice)


def _finding(candidate: Candidate, other: Candidate, repeat: Repeat, is_sure: bool) -> Finding:
    place = _place(other, candidate.path)
    if repeat.likeness is Likeness.EXACT:
        message = f"This repeats {place} word for word."
    elif repeat.a_adds:
        message = f"This repeats {place}, and adds to it."
    elif repeat.likeness is Likeness.COVERED and repeat.b_adds:
        message = f"This is already covered by {place}."
    else:
        message = f"This repeats {place} in other words."
    return _about(candidate, other, Severity.WARNING if is_sure else Severity.HINT, message)


def _paraphrase(candidate: Candidate, other: Candidate, similarity: float) -> Finding:
    finding = _about(candidate, other, Severity.HINT, f"This may mean the same as {_place(other, candidate.path)}.")
    evidence = f"{finding.evidence} The model rates them {similarity:.0%} alike."
    return replace(finding, evidence=evidence, advice="If they do mean the same, keep the clearer one.")


def _about(candidate: Candidate, other: Candidate, severity: Severity, message: str) -> Finding:
    return Finding(
        ID,
        severity,
        candidate.path,
        candidate.passage.entry.line,
        message,
        evidence=f"{_place(other)} says: “{other.passage.entry.text}”",
        about=digest(other.gist.plain),
        related=(other.passage.location,),
    )


def _place(candidate: Candidate, seen_from: str = "") -> str:
    line = candidate.passage.entry.line
    return f"line {line}" if candidate.path == seen_from else f"{candidate.path}:{line}"


RULE = Rule(ID, "A rule that an agent reads twice, in the same or other words", EXPLANATION, check, vet)
