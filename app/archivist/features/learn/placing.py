"""Finding a lesson its file and section, or the entry that it contradicts."""

import re
from contextlib import suppress
from dataclasses import replace

from archivist.audit.agent_loading import context_in, site_of
from archivist.audit.finding import Severity
from archivist.audit.passages import passages_of
from archivist.audit.subject import Subject
from archivist.audit.vetting import vet
from archivist.base.errors import ArchivistError
from archivist.compare.related import RelatedIndex
from archivist.compare.setting import is_inverted, limits_of, topic_of
from archivist.compare.statement import Statement
from archivist.compare.words import is_chinese, terms
from archivist.features.learn.lessons import Lesson
from archivist.memory.document import Document, EntryKind, Heading
from archivist.memory.kinds import INSTRUCTION_KINDS, FileKind
from archivist.memory.loading import load
from archivist.memory.loading.result import AGENT_NAMES
from archivist.memory.sharing import private_among
from archivist.review.addition import find_place
from archivist.review.aim import DEFAULT_FILE, Targets, aim, at_entry, at_heading
from archivist.review.draft import Draft, Kind
from archivist.review.plan import Edit, Reader, plan_edits

_OWN_FILES = {"claude": "CLAUDE.md", "gemini": "GEMINI.md"}
_LEAST_SIMILARITY = 0.3
_LEAST_WITH_TITLE = 0.15  # For a section whose title has one of the rule's words.
# Titles of what describes the project, or of one kind of rule.
_NOT_FOR_RULES = re.compile(r"(?i)\b(?:overview|structure|layout|stack|about|examples?|nots?|no)\b|概述|结构|技术栈")
_FOR_RULES = re.compile(r"(?i)\b(?:rules|conventions?|guidelines|instructions|principles|preferences)\b|约定|规范|规则")
_FOR_COMMANDS = re.compile(r"(?i)\bcommands\b|命令")
_SEVERAL_SENTENCES = re.compile(r"[.!?;]\s+\S|[。！？；]\S|\n")


class Places:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._read = Reader(subject.memory.root)
        self._targets = Targets(self._read)

    def draft_for(self, lesson: Lesson) -> Draft:
        """In the first file that all of the agents who were told would load, or else in the one that most would."""
        drafts = [self._addition(lesson, path) for path in self._paths_for(lesson.agents)]
        reached = [self._reached(draft, lesson.agents) for draft in drafts]
        draft, agents = max(zip(drafts, reached, strict=True), key=lambda pair: len(pair[1]))
        if missed := [AGENT_NAMES[agent] for agent in lesson.agents if agent not in agents]:
            draft = replace(draft, reason=f"{draft.reason}. {' and '.join(missed)} would not load it from here")
        return self._as_conflict(draft) or draft

    def _paths_for(self, agents: list[str]) -> list[str]:
        items = (item for agent in agents for item in context_in(self._subject, agent, "").items if item.is_loaded)
        memory = self._subject.memory
        files = (memory.file(item.source.real) for item in items)
        loaded = [file.path for file in files if file and file.kind in (*INSTRUCTION_KINDS, FileKind.IMPORTED)]
        private = private_among(memory.root, loaded)
        own = [_OWN_FILES.get(agent, DEFAULT_FILE) for agent in agents]
        if memory.file(DEFAULT_FILE):  # A new CLAUDE.md would hide it from everyone's Claude Code.
            own = [path for path in own if path != _OWN_FILES["claude"]]
        shared = (path for path in loaded if path not in private)
        return list(dict.fromkeys((self._targets.default, *shared, *own, *loaded)))

    def _addition(self, lesson: Lesson, path: str) -> Draft:
        draft = aim(self._targets, [Draft(Kind.ADD, path, new=lesson.rule, reason=lesson.reason)])
        with suppress(ArchivistError):  # Its card says why the file cannot be read.
            document = self._read(draft.path)
            if heading := _heading_for(document, lesson, draft):
                return at_heading(document, draft, heading)
            return replace(draft, section=_new_section(document, lesson), line=None, pin=None)
        return draft

    def _reached(self, draft: Draft, agents: list[str]) -> list[str]:
        """Those that would be given the new entry, were it accepted."""
        try:
            planned = {file.path: file.after for file in plan_edits(self._read, [Edit(draft)])}
        except ArchivistError:
            return []
        file = self._subject.memory.file(draft.path)
        if file and file.kind is FileKind.SOURCE:  # Its generator writes each agent's own file.
            return agents
        site = self._subject.derived(site_of).after(planned)
        return [
            agent
            for agent in agents
            for item in load(agent, site, self._read.root).items
            if item.is_loaded and item.source.real == draft.path
            if all(entry.text != draft.new for entry in item.lost_entries)
        ]

    def _as_conflict(self, draft: Draft) -> Draft | None:
        """Only where replacing the entry would lose nothing else. Otherwise the addition is vetted as a conflict."""
        found = [one for one in vet(self._subject, self._read, draft).findings if one.rule == "conflict"]
        sure = [place for one in found if one.severity.reaches(Severity.WARNING) for place in one.related]
        if len(sure) != 1 or sure[0].path != draft.path:
            return None
        document = self._read(draft.path)
        passage = next(one for one in passages_of(document) if one.entry.line == sure[0].line)
        entry = passage.entry
        if entry.protection or document.children(entry) or _SEVERAL_SENTENCES.search(entry.text):
            return None
        return None if is_inverted(passage.statement) else at_entry(document, replace(draft, kind=Kind.CONFLICT), entry)


def _heading_for(document: Document, lesson: Lesson, draft: Draft) -> Heading | None:
    """The section that is most about the same thing, or else one for rules in general."""
    fit = [heading for heading in document.headings if _can_hold(document, heading, draft)]
    if not lesson.is_command:
        listings = _only_listing(document)
        fit = [heading for heading in fit if heading not in listings]
    texts = [(heading.title, heading) for heading in fit]
    texts += [(entry.text, entry.heading) for entry in document.entries if entry.heading and entry.heading in fit]
    for at, similarity in RelatedIndex(text for text, _ in texts).nearest(lesson.rule, 5):
        heading = texts[at][1]
        is_named = not topic_of(Statement("", (heading.title,))).isdisjoint(terms(lesson.rule))
        if similarity >= (_LEAST_WITH_TITLE if is_named else _LEAST_SIMILARITY):
            return heading
    general = _FOR_COMMANDS if lesson.is_command else _FOR_RULES
    named = (heading for heading in fit if general.search(heading.title) and len(heading.title.split()) <= 2)
    return next(named, fit[0] if len(document.headings) == len(fit) == 1 else None)


def _only_listing(document: Document) -> list[Heading]:
    """The sections that hold only tables or code, such as one of commands. A rule in words is out of place there."""
    kinds: dict[int, set[EntryKind]] = {}
    for entry in document.entries:
        kinds.setdefault(entry.heading.line if entry.heading else 0, set()).add(entry.kind)
    listed = {line for line, found in kinds.items() if found <= {EntryKind.ROW, EntryKind.CODE}}
    return [heading for heading in document.headings if heading.line in listed]


def _can_hold(document: Document, heading: Heading, draft: Draft) -> bool:
    """Not a section that would invert or narrow the rule, make it a step of something, or is not ours to edit."""
    if not heading.title or document.region_at(heading.line) or _NOT_FOR_RULES.search(heading.title):
        return False
    place = find_place(document, at_heading(document, draft, heading))
    last = place.follows
    if last is None and heading.level == 1 and heading is document.headings[0] and len(document.headings) > 1:
        return False  # Under the title stands an introduction.
    if last and (last.protection or last.kind is not EntryKind.ITEM or last.marker[:1].isdigit()):
        return False
    above = document.entries_through(last.group - 1) if last else 0
    lead_in = document.entries[above - 1] if above else None
    if lead_in and lead_in.heading is heading and lead_in.text.rstrip("*_ ").endswith((":", "：")):
        return False  # The list is of something in particular.
    statement = Statement(draft.new, heading.trail)
    return not is_inverted(statement) and limits_of(statement) <= limits_of(Statement(draft.new))


def _new_section(document: Document, lesson: Lesson) -> str:
    if document.entries and not document.headings:
        return ""
    titles = "".join(heading.title for heading in document.headings) or lesson.rule
    if any(map(is_chinese, titles)):
        return "常用命令" if lesson.is_command else "约定"
    return "Commands" if lesson.is_command else "Conventions"
