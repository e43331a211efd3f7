"""Adding to the audit of a change what it did to each agent, with a finding wherever rules fell out of reach."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from archivist.audit.agent_loading import excerpt
from archivist.audit.finding import Finding, Report, Severity, Tally
from archivist.audit.inactive import inactive_files, toned_down
from archivist.audit.rules.unloaded_rule import RULE
from archivist.audit.runner import results_of
from archivist.audit.since.effects import Comparison, Effect, compared_with
from archivist.audit.subject import Subject
from archivist.audit.tree import Tree
from archivist.base import git
from archivist.base.config import glob_matcher
from archivist.base.errors import ArchivistError
from archivist.compare.display import counted
from archivist.memory.delivery.changes import FEW, Change, pieces_in
from archivist.memory.delivery.leads import Way, direct_leads
from archivist.memory.delivery.losses import starts
from archivist.memory.delivery.obstacles import Kind
from archivist.memory.delivery.state import State, checkout_of
from archivist.memory.kinds import kind_of
from archivist.memory.loading.result import AGENT_NAMES
from archivist.memory.loading.run import folder_served
from archivist.memory.loading.site import Site
from archivist.memory.withholding import ignored_among

_SAID_BY = {Kind.CUT: "over-budget", Kind.HIDDEN: "hidden-file"}  # These have a remedy of their own.
_DOCUMENTS = ("*.md", "*.mdx", "*.rst", "*mkdocs.y*ml", "*sidebars.*", "*docs.json")  # And the menus of sites.
_ADVICE = (
    "Import it, or point to it from what is loaded. If this is meant, dismiss it with the same --since or --staged."
)


@dataclass
class _Loss:
    """Of one file's text, by one cause."""

    path: str
    effects: dict[str, Effect] = field(default_factory=dict)  # By agent.
    changes: dict[int, Change] = field(default_factory=dict)  # By line.


def with_unloaded(
    commits: Sequence[str], subject: Subject, report: Report, selected: Sequence[str], origin: Path
) -> Report:
    """Of a merge's two parents, only what both had in reach counts. `origin` is where the checkout really is."""
    if not commits or (selected and RULE.id not in selected):
        return report
    memory = subject.memory
    now = checkout_of(memory, Site(memory.root, subject.home, origin=origin))
    try:
        (tallies, findings), *others = (_since(commit, now) for commit in commits)
    except ArchivistError as error:
        return replace(report, unchecked=(*report.unchecked, f"What the change did to each agent. {error}"))
    if not selected and RULE.id in memory.settings.ignored_rules:
        findings = {}
    said = {(one.finding.rule, one.finding.path) for one in report.results if one.finding.severity is not Severity.HINT}
    is_excluded = glob_matcher(memory.settings.exclude)
    new = (
        finding
        for (path, kind), finding in findings.items()
        if (_SAID_BY.get(kind), path) not in said and not is_excluded(path)
        if all((path, kind) in theirs for _, theirs in others)
    )
    results = sorted((*report.results, *results_of(subject, [*toned_down(subject, new)])), key=lambda one: one.rank)
    return replace(report, results=tuple(results), tallies=tallies)


def _since(commit: str, now: State) -> tuple[tuple[Tally, ...], dict[tuple[str, Kind], Finding]]:
    tallies, losses = [], dict[tuple[str, Kind], _Loss]()
    with compared_with(commit, now, [*AGENT_NAMES.keys() & now.agents]) as comparison:
        for agent in (agent for agent in AGENT_NAMES if agent in now.agents | comparison.before.agents):
            for folder in starts(comparison.before, now, agent):
                effect = comparison.effect_on(agent, folder)
                tallies += [] if folder else [effect.tally]
                for change in _first_hand(effect.changes.unloaded):
                    path = change.piece.path
                    loss = losses.setdefault((path, effect.obstacles[path].kind), _Loss(path))
                    loss.effects.setdefault(agent, effect)
                    known = loss.changes.setdefault(change.piece.line, change)
                    if change.lead.hops < known.lead.hops:  # The agent that had it most surely loses the most.
                        loss.changes[change.piece.line] = change
        return tuple(tallies), {key: _finding(loss, comparison, commit) for key, loss in losses.items()}


def _first_hand(unloaded: list[Change]) -> Iterator[Change]:
    """Less documents that other documents pointed to, or that went with the file that pointed to them."""
    gone = {change.was.path for change in unloaded if change.was.path == change.piece.path}
    for change in unloaded:
        lead = change.lead
        if not lead.hops or (lead.hops == 1 and lead.via and lead.via[0] not in gone):
            yield change


def _finding(loss: _Loss, comparison: Comparison, commit: str) -> Finding:
    first, obstacle = loss.changes[min(loss.changes)], next(iter(loss.effects.values())).obstacles[loss.path]
    *others, last = (AGENT_NAMES[agent] for agent in loss.effects)
    agents = " and ".join(filter(None, (", ".join(others), last)))
    witness = f"In {commit[:7]}, {excerpt(first.piece.text)} was in reach at {first.was.path}:{first.was.line}."
    doubt = _doubt(loss, obstacle.kind, comparison)
    return Finding(
        RULE.id,
        Severity.HINT if doubt else Severity.WARNING,
        loss.path,
        first.piece.line,
        f"{agents} can no longer reach {counted(len(loss.changes), 'rule')} in `{loss.path}`.",
        f"{witness} {obstacle.reason} {doubt}".strip(),
        about=obstacle.kind,
        advice=_ADVICE,
        quoted=first.piece.text,
    )


def _doubt(loss: _Loss, kind: Kind, comparison: Comparison) -> str:
    """Why the loss may well be meant, or do no harm."""
    path, changes, now = loss.path, loss.changes.values(), comparison.after
    folder, name = posixpath.split(path)
    sources = {one.was.path for one in changes}
    only_pointed = all(one.lead.way is Way.POINTER for one in changes)
    there_before = {piece.key for piece in pieces_in(comparison.before, [path])}
    if path not in sources and all(one.piece.key in there_before for one in changes):
        return "The text was deleted, and this is an older copy."
    if sources <= inactive_files(Subject(comparison.before.memory, Tree(now.root))).keys():
        return "It came from a template, a fixture or the like."
    if sources <= ignored_among(now.root, sources):
        return "Git now ignores the file that held it, so a tool may write that."
    is_for_others = only_pointed or now.agents.isdisjoint(loss.effects)
    if is_for_others and any(path in direct_leads(now, agent, "") for agent in now.agents):
        return "The file is kept for another agent."
    if kind is Kind.PASSED_OVER and all(path in direct_leads(now, one, folder_served(path)) for one in loss.effects):
        return "It is loaded in a chat that starts in its folder."
    if path not in sources and _is_overlap(loss, there_before, now):
        return "Both files were rewritten, and these lines may be alike by chance."
    if folder and all(_names_folder(effect, folder, in_code=only_pointed) for effect in loss.effects.values()):
        return "A new line names its folder."
    if sources == {path} and name.lower() == "readme.md":
        return "It is written for people."
    if only_pointed and (sources != {path} or not folder or _is_named_by_documents(now.root, path)):
        return "It was only pointed to, and may be meant for people."
    return ""


def _names_folder(effect: Effect, folder: str, *, in_code: bool) -> bool:
    """A tree of files is no way to rules that used to be loaded."""
    texts = (new.piece.text for new in effect.changes.added)
    return any(re.search(rf"{re.escape(folder)}/(?!\.?\w)", text) for text in texts if in_code or "\n" not in text)


def _is_overlap(loss: _Loss, there_before: set[str], now: State) -> bool:
    """Whether the text is a small part both of what was deleted, and of what was written where it is now."""
    sources = {one.was.path for one in loss.changes.values()}
    deleted = max(sum(one.was.path in sources for one in effect.changes.removed) for effect in loss.effects.values())
    written = sum(piece.is_entry and piece.key not in there_before for piece in pieces_in(now, [loss.path]))
    return len(loss.changes) < FEW * min(deleted, written)


def _is_named_by_documents(root: Path, path: str) -> bool:
    found = git.attempt(root, "grep", "--untracked", "-lzF", "-e", posixpath.basename(path), "--", *_DOCUMENTS)[0]
    return any(other != path and not kind_of(other) for other in git.split_paths(found))
