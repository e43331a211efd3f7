"""Paths that no longer lead anywhere."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, islice

from archivist.audit.finding import Finding
from archivist.audit.passages import Passage, headings_of
from archivist.audit.paths.anchoring import judge_diagram
from archivist.audit.paths.base_folders import Setting
from archivist.audit.paths.code_mentions import sparing_run_time_files
from archivist.audit.paths.extract import is_sample, references_in
from archivist.audit.paths.judge import judge, missing_places
from archivist.audit.paths.reference import Form, Reference
from archivist.audit.paths.repo_paths import Ground
from archivist.audit.paths.report import RULE_ID, findings_for
from archivist.audit.paths.verdict import PathVerdict
from archivist.audit.subject import Rule, Subject

_EXPLANATION = """\
Finds a path, link, `@import` or glob that leads nowhere: in prose, headings, code spans, commands, tables and tree
diagrams. An agent that is sent to a missing file searches for it, or makes it anew.

    - Prices are worked out in `src/basket.ts`

    `src/basket.ts` was renamed to `src/cart.ts` in 3f2a9c1 on 2025-03-04.

A path is read from the memory file's folder, the folder of each symlink to it, the folders above, any folder that its
heading, lead-in or parent item names, and where a `cd` led. The end of an existing path passes as shorthand.

A warning needs one of these:

- The file named the path while it existed, and then a commit or a change in the work tree removed it.
- Git once tracked exactly this path, and a later entry sends the reader there. This does not count in a skill, subagent
  or command, which may have been written for another project.
- It is a link or an import.
- A folder moved while the entry stood, and the path lies below it, as build output does, or it left only stray files.

Any other missing path is at most a hint. So is an example of a name, a file that the reader is to make, a document,
data file or script that the code still names, a folder whose line was edited by the commit that emptied it, and a row
of a diagram in which many rows were never real.

It leaves alone ignored files, build output, paths outside the repo or inside a submodule, placeholders, paths that the
text calls removed or optional, a ban on something that was deleted, and handoffs, thoughts and logs.

A fix gives the current path, where git saw a rename or the same contents are elsewhere. A folder goes where most of its
files went, or else its manifest. For a file that became a folder, the fix gives the folder. It mends every mention in
the file, in the style of each, and is safe to accept in bulk only after plain renames. No fix deletes an entry, since
what the file did may live on elsewhere.

A shallow clone, a partial clone or a folder without git gives less evidence, and the audit says so. For a proposal,
every path that does not exist is named, the doubtful ones as hints.
"""
_PATHS_PER_FILE = 3000


def _check(subject: Subject) -> Iterator[Finding]:
    files = [file for file in subject.memory.files if not file.describes_the_past]
    paths = {file.path for file in files}
    passages = [passage for passage in subject.passages if passage.path in paths]
    yield from _findings(subject, passages)
    # A heading is no entry, so no proposal can correct it.
    for finding in _findings(subject, (heading for file in files for heading in headings_of(file.document))):
        wording = f", to “{finding.fixes[0].drafts[0].new}”" if finding.fixes else "."
        yield replace(finding, fixes=(), advice=f"Correct the heading by hand{wording}")


def _vet(subject: Subject, passage: Passage) -> Iterator[Finding]:
    return _findings(subject, [passage])


def _findings(subject: Subject, passages: Iterable[Passage]) -> Iterator[Finding]:
    aliases = {file.path: file.aliases for file in subject.memory.files}
    pending = []
    counts: Counter[str] = Counter()
    for passage in passages:
        room = _PATHS_PER_FILE - counts[passage.path]
        references = list(islice(references_in(passage), room + 1))
        counts[passage.path] += len(references)
        if len(references) > room >= 0:
            subject.could_not_check(f"Only the first {_PATHS_PER_FILE:,} paths in {passage.path} were checked.")
        if (references := references[:room]) or is_sample(passage):
            is_on_demand = subject.memory.is_on_demand(passage.path)
            setting = Setting(subject.derived(Ground), passage, aliases.get(passage.path, ()), is_on_demand)
            pending.append((setting, dict(_verdicts(setting, references))))
    if asked := [place for _, verdicts in pending for places in verdicts.values() for place in places]:
        subject.derived(Ground).is_ignored(asked)  # One call to git for them all.
    judged = [
        (setting, [verdict for verdict, places in verdicts.items() if not setting.ground.is_ignored(places)])
        for setting, verdicts in pending
    ]
    for _, in_file in groupby(sparing_run_time_files(subject.tree, judged), key=lambda pair: pair[0].passage.path):
        yield from findings_for(list(in_file))


def _verdicts(setting: Setting, references: list[Reference]) -> Iterator[tuple[PathVerdict, list[str]]]:
    """Each with the places at which git must not ignore the path. That is asked last, as few paths get so far."""
    if nodes := [reference for reference in references if reference.form is Form.NODE]:
        yield from ((verdict, []) for verdict in judge_diagram(setting, nodes))
        return
    for reference in references:
        places = missing_places(setting, reference)
        verdict = judge(setting, reference, places)
        if verdict and (verdict.severity or verdict.steps or setting.passage.is_proposed):
            yield verdict, places if verdict.reference is reference else [verdict.path]


RULE = Rule(RULE_ID, "A path, link, import or glob leads nowhere", _EXPLANATION, _check, _vet)
