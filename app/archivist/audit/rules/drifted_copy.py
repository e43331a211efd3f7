"""Copies of one file, kept for different agents, that no longer agree."""

from collections.abc import Iterator

from archivist.audit.finding import Finding, Location, Severity
from archivist.audit.repeats.copies import Counterparts, counterparts, drift_between
from archivist.audit.subject import Rule, Subject
from archivist.compare.display import quote
from archivist.memory.document import Document, Entry

ID = "drifted-copy"

EXPLANATION = """\
Finds two instruction files of one folder, such as `AGENTS.md` and `CLAUDE.md`, that are mostly the same but no longer \
say the same. Usually someone updated one and forgot the other, so that agents now work to different rules.

For example, `AGENTS.md` gains "Never edit a released migration" and its copy `GEMINI.md` does not. The finding shows \
the two files as a diff.

It leaves alone symlinks, a file that imports the other, and files that were written separately. Copies may differ in \
headings, order, wrapping and emphasis, in generated text, in what one of them imports, and in entries or sections \
that name an agent. It is a hint when the files share much but not most, and when the shorter file points to the \
longer one and rewords none of it.

Only a person knows which side is right, so there is no automatic fix. Bring the differences into one file, then make \
the other a symlink to it or, for Claude Code and Gemini, an import such as `@AGENTS.md`.
"""


def check(subject: Subject) -> Iterator[Finding]:
    versions: set[tuple[str, frozenset[str]]] = set()
    for pair in subject.derived(counterparts):
        # Of three copies, two may agree. One finding then tells how the third differs from both.
        both = {(pair.folder, frozenset(pair.in_original)), (pair.folder, frozenset(pair.in_copy))}
        if pair.is_partial_copy and not both <= versions and (drift := drift_between(subject.memory, pair)):
            versions |= both
            yield _report(pair, *drift[0])


def _report(pair: Counterparts, holder: Document, example: Entry) -> Finding:
    original, copy = pair.original, pair.copy
    missing = [entry for text, entry in pair.in_original.items() if text not in pair.in_copy]
    extra = [entry for text, entry in pair.in_copy.items() if text not in pair.in_original]
    sides = ((original, missing), (copy, extra))
    counts = [f"{len(entries)} only in {document.path}" for document, entries in sides if entries]
    there = (missing or list(pair.in_original.values()))[0]
    return Finding(
        ID,
        Severity.WARNING if pair.is_copy and not pair.is_extract else Severity.HINT,
        copy.path,
        extra[0].line if extra else 1,
        f"`{copy.path}` is largely a copy of `{original.path}`, but the two have drifted apart.",
        evidence=f"{pair.shared} entries are in both, with {' and '.join(counts)}. "
        f"For example, only {holder.path}:{example.line} has {quote(example.text, 120)}.",
        about=original.path,
        related=(Location(original.path, there.line, there.text),),
        advice=f"Bring what is still true into {original.path}, then make {copy.path} a link to it, or import it.",
        compared=(original.text, copy.text),
    )


RULE = Rule(ID, "Copies kept for different agents that have drifted apart", EXPLANATION, check)
