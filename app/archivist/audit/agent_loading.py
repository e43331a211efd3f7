"""What the rules about loading share: which agents the repo uses, and what reaches them."""

import posixpath
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from archivist.audit.finding import Finding, Location
from archivist.audit.passages import Passage
from archivist.audit.paths.repo_paths import Ground
from archivist.audit.subject import Subject
from archivist.compare.secrets import mask
from archivist.memory.document import Document, Entry
from archivist.memory.kinds import home_of
from archivist.memory.loading import load
from archivist.memory.loading.claude import excluded_among
from archivist.memory.loading.result import Context
from archivist.memory.loading.run import folder_served
from archivist.memory.loading.site import Site
from archivist.memory.reach import Reaches, reach_of
from archivist.review.safety import Safety

RULE_READERS = {
    "claude": "Claude Code",
    "cursor": "Cursor",
    "copilot": "Copilot",
    "windsurf": "Windsurf",
    "cline": "Cline",
    "kiro": "Kiro",
}
_LISTED = 3
_FULL_BYTES = 1000
_POINTER_ENTRIES = 5  # A file this short that names another is only a signpost to it.


def reaches(subject: Subject) -> Reaches:
    if subject.origin:
        return subject.origin.derived(reaches)
    found = reach_of(subject.memory)
    kept = {
        path: frozenset(route for route in found.routes[path] if route.agent != "claude")
        for path in excluded_among(subject.derived(site_of), found.routes)
    }
    return replace(found, routes=found.routes | kept)


def agents_in_use(subject: Subject) -> frozenset[str]:
    """An agent that the repo keeps nothing for is no reason to warn."""
    return subject.derived(reaches).in_use


def site_of(subject: Subject) -> Site:
    return Site(subject.memory.root, subject.home, origin=subject.tree.root, read_text=subject.tree.read_text)


def safety_of(subject: Subject) -> Safety:
    return subject.origin.derived(safety_of) if subject.origin else Safety(subject.memory, subject.derived(site_of))


def can_stand_in(subject: Subject, keeper: Passage, other: Passage) -> bool:
    """Whether `other` could be deleted in favour of `keeper`, and no agent go without the rule."""
    return subject.derived(safety_of).can_stand_in((keeper.path, keeper.entry), (other.path, other.entry))


def _contexts(_: Subject) -> dict[tuple[str, str], Context]:
    return {}


def context_in(subject: Subject, agent: str, folder: str) -> Context:
    """What `agent` loads when it starts in this folder of the repo."""
    contexts = subject.derived(_contexts)
    if (agent, folder) not in contexts:
        contexts[agent, folder] = load(agent, subject.derived(site_of), subject.memory.root / folder)
    return contexts[agent, folder]


def contexts_around(subject: Subject, agent: str, names: Collection[str]) -> Iterator[Context]:
    """For the root, and then for each folder that has a file of one of these names, outermost first.

    Nobody starts an agent in a skill's folder, so a file of such a name there is only that skill's reference.
    """
    named = (name for name in subject.memory.by_name if posixpath.basename(name) in names and not home_of(name))
    for folder in sorted({"", *map(folder_served, named)}, key=lambda folder: (folder.count("/"), folder)):
        yield context_in(subject, agent, folder)


def is_pointed_at(subject: Subject, path: str) -> bool:
    """Whether another memory file names this one, so that an agent can find it without loading it."""
    name = posixpath.basename(path)
    return any(name in text for other, text in subject.derived(_texts).items() if other != path)


def _texts(subject: Subject) -> dict[str, str]:
    agents = subject.derived(reaches).agents
    return {file.path: file.document.text for file in subject.memory.files if agents(file.path)}


def renamed_to(subject: Subject, path: str) -> str | None:
    """What git says a file or folder that is gone is called now."""
    ground = subject.derived(Ground)
    return ground.history.fate(path)[-1].new if path in ground.had(path) else None


def entries_lost(hidden: Document, loaded: Collection[Document], names: Collection[str]) -> list[Entry]:
    """Nothing for a signpost to one of the loaded files' `names`, or for a copy: where copies differ, that is drift."""
    if len(hidden.entries) <= _POINTER_ENTRIES and any(name in hidden.text for name in names):
        return []
    arriving = {entry.text for document in loaded for entry in document.entries}
    lost = [entry for entry in hidden.entries if entry.text not in arriving]
    return lost if len(lost) * 2 >= len(hidden.entries) else []


def never_arrive(lost: Sequence[Entry]) -> str:
    entries = "One entry never arrives" if len(lost) == 1 else f"{len(lost):,} entries never arrive, starting with"
    return f"{entries}: {excerpt(lost[0].text)}"


def is_counterpart(size: int, hidden_size: int) -> bool:
    """Whether a file that hides another is a full one for its own agent, which is a choice and no accident."""
    return size > _FULL_BYTES and size * 2 >= hidden_size


def folded(findings: Sequence[Finding], others: str) -> Sequence[Finding]:
    """Many findings with one cause become one. `others` is a sentence with a place for their number."""
    if len(findings) <= _LISTED:
        return findings
    first, *rest = findings
    drafts = tuple(dict.fromkeys(draft for finding in findings for fix in finding.fixes[:1] for draft in fix.drafts))
    return [
        replace(
            first,
            evidence=f"{first.evidence} {others.format(len(rest))}".strip(),
            related=tuple(Location(finding.path, finding.line) for finding in rest),
            fixes=tuple(
                replace(fix, title=f"{fix.title}, and likewise for the others", drafts=drafts)
                for fix in first.fixes[:1]
            ),
        )
    ]


def excerpt(text: str, length: int = 70) -> str:
    """Masked before it is shortened, since half of a secret would not be recognised."""
    text = " ".join(mask(text).split())
    return f"“{text if len(text) <= length else text[: length - 1].rstrip() + '…'}”"
