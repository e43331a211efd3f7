"""Runtime versions, tools, libraries and package managers that the manifests refute."""

from collections.abc import Iterator
from functools import partial

from archivist.audit.commands.doubts import Doubt, check_entry, check_files
from archivist.audit.passages import Passage
from archivist.audit.stack.libraries import broken_bans, dropped_tools, unlisted_libraries
from archivist.audit.stack.managers import wrong_managers
from archivist.audit.subject import Rule, Subject
from archivist.audit.values.versions import refuted_versions
from archivist.memory.document import EntryKind

_ID = "stale-claim"
_EXPLANATION = """\
Finds a statement about the project's stack that its own manifests or lock file refute. An agent believes memory first,
so it writes for the wrong version, imports a library that is gone, or leaves a second lock file behind.

- **A version**: "Go 1.24" beside a go.mod that says 1.25, or "React 18" beside `"react": "^19"`. Version files such as
  .nvmrc, .python-version and .tool-versions count too.
- **A tool or library** that a change took out of a manifest: `uv run mypy` after Pyright took its place. Commands and
  their comments, code spans and prose all count. It must be gone from the other manifests too, and from code, scripts,
  CI and settings.
- **A package manager**: `npm install` in a repo that has moved to pnpm.

A warning names the commit, or the change in the work tree, that made a true claim false. These are only hints: a claim
that was never true, and a ban on a package that is a direct dependency.
In skills, subagents and commands, only a change that came while the claim stood counts, and a tool must be run, not
just named.

It leaves alone a claim that is true of any package the file covers, ranges that the manifests allow, bans with a scope
or an exception, negated text and change logs.

The fix puts in the version or manager that the manifests name, or the tool that the same change brought in, wherever
the file mentions the old one. A mention that needs a person is left as it is, and one warning stays to list those
lines. If it is the manifest that is wrong, change that instead.
"""


def _doubts(subject: Subject, passage: Passage) -> Iterator[Doubt]:
    in_prose = () if passage.entry.kind is EntryKind.CODE else (refuted_versions, unlisted_libraries, broken_bans)
    return (doubt for judge in (wrong_managers, dropped_tools, *in_prose) for doubt in judge(subject, passage))


RULE = Rule(
    _ID,
    "A version, library or package manager that the manifests refute",
    _EXPLANATION,
    partial(check_files, _ID, _doubts),
    partial(check_entry, _ID, _doubts),
)
