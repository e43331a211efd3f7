"""Files that are not the repo's own live memory: fixtures, templates, archives, and what an installer put there."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from archivist.audit.catalog import get_rules
from archivist.audit.finding import Finding, Inactive, Severity
from archivist.audit.subject import Subject
from archivist.base.config import glob_matcher
from archivist.memory.discovery import MemoryFile
from archivist.memory.kinds import AGENT_FOLDERS, FileKind, home_of

FIXTURE, TEMPLATE, ARCHIVE, INSTALLED = "fixture", "template", "archive", "installed file"
# By the last word of a folder's name, as in `__fixtures__` and `project-template`.
_KINDS = {
    **dict.fromkeys(("fixture", "testdata", "testcase", "snapshot", "golden"), FIXTURE),
    **dict.fromkeys(("template", "scaffold", "skeleton", "boilerplate", "starter", "stub"), TEMPLATE),
    **dict.fromkeys(("archive", "archived", "backup", "attic", "deprecated", "obsolete", "old"), ARCHIVE),
}
_TESTS = frozenset({"test", "tests", "__tests__"})
_RETIRED = re.compile(r"\W*(?:DEPRECATED|ARCHIVED|OBSOLETE)\b")
_BLANK = re.compile(r"\{\{.+\}\}|<%.+%>")


def inactive_files(subject: Subject) -> dict[str, Inactive]:
    """By path. What live memory imports is live, and so is what `memory.include` names."""
    memory = subject.memory
    is_included = glob_matcher(memory.settings.include)
    found = {file.path: one for file in memory.files if (one := _judged(file)) and not is_included(file.path)}
    while revived := [
        file.path for file in memory.files if file.path in found and not found.keys() >= {*file.imported_by}
    ]:
        for path in revived:
            del found[path]
    installed = (file.path for file in memory.files if file.stamp)
    return found | {path: Inactive(path, INSTALLED, _agents_folder(path)) for path in installed}


def toned_down(subject: Subject, findings: Iterable[Finding]) -> Iterator[Finding]:
    """A finding that rests on an inactive file becomes a hint, with no fix."""
    inactive = subject.derived(inactive_files)
    for finding in findings:
        places = (finding.path, *(other.path for other in finding.related))
        if kinds := {inactive[path].kind for path in places if path in inactive}:
            kinds.difference_update(*(rule.counts_in for rule in get_rules([finding.rule])))
        own = inactive.get(finding.path)
        least = Severity.ERROR if INSTALLED in kinds else Severity.WARNING
        if own and own.kind == INSTALLED and not finding.severity.reaches(least):
            continue  # It was written for no repo in particular, and an update would overwrite a fix.
        yield replace(finding, severity=Severity.HINT, fixes=()) if kinds - {INSTALLED} else finding


def _agents_folder(path: str) -> str:
    home = home_of(path)
    return path.removesuffix("/".join(home.within)) if home else path


def _judged(file: MemoryFile) -> Inactive | None:
    """A file is live if any one of its names is."""
    verdicts = [_judged_at(path, file) for path in (file.path, *file.aliases)]
    return verdicts[0] if all(verdicts) else None


def _judged_at(path: str, file: MemoryFile) -> Inactive | None:
    folders = path.split("/")[:-1]
    title = file.document.headings[0].title if file.document.headings else ""
    own = _chosen_folders(folders, file.kind)
    for depth in own:
        words = re.findall(r"[a-z]+", folders[depth].lower())
        kind = words and _KINDS.get(words[-1].removesuffix("s"))
        is_in_title = kind and words[-1] in re.findall(r"[a-z]+", title.lower())
        # A title in the plural is about the collection, wherever in it the file lies.
        is_about_folder = is_in_title and (depth == len(folders) - 1 or words[-1].endswith("s"))
        if kind and not is_about_folder:
            return Inactive(file.path, kind, "/".join(folders[: depth + 1]) + "/")
    # An agent's settings inside one folder of the tests belong to a project that is tested, or that a test made.
    top = next((depth for depth, name in enumerate(folders) if name in AGENT_FOLDERS), 0)
    if not _TESTS.isdisjoint(folders[: max(top - 1, 0)]):
        return Inactive(file.path, FIXTURE, "/".join(folders[:top]) + "/")
    if own and file.kind is FileKind.INSTRUCTIONS and _BLANK.search(title[:200]):
        return Inactive(file.path, TEMPLATE, file.path)
    return Inactive(file.path, ARCHIVE, file.path) if file.is_on_demand and _RETIRED.match(title) else None


def _chosen_folders(folders: list[str], kind: FileKind) -> list[int]:
    """The depths of the folders whose names can mean anything. An agent loads `.claude/rules/old/` like any other."""
    top = next((depth for depth, name in enumerate(folders) if name in AGENT_FOLDERS), len(folders))
    # In `.claude/skills/NAME/` and `.agent/`, nothing loads unless it is pointed to.
    below = {FileKind.REFERENCE: top + 3, FileKind.LAYER: top + 1}.get(kind, len(folders))
    return [*range(top), *range(below, len(folders))]
