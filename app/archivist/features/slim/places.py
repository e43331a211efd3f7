"""Where each section could go: a document, a nested file, a scoped rule or a skill."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from archivist.audit.paths.index import folders_above
from archivist.audit.paths.reference import is_code
from archivist.base.errors import ArchivistError, BadInputError, RefusedError
from archivist.features.slim.blocks import Hold
from archivist.features.slim.outline import Role, Section
from archivist.features.slim.scopes import Scope
from archivist.features.slim.target import Target, always_loaded
from archivist.features.slim.wording import (
    file_types,
    in_a_sentence,
    label_of,
    phrase,
    slug_of,
    theme,
    theme_name,
    title_says,
)
from archivist.memory.agent_docs import is_published, sites_among
from archivist.memory.delivery.leads import direct_leads
from archivist.memory.kinds import SKILL_FILE, FileKind, folder_of, kind_of, may_be_document
from archivist.memory.loading.run import folder_served
from archivist.memory.paths import existing_spelling, real_path
from archivist.memory.scopes import rule_home
from archivist.memory.sharing import private_among
from archivist.review.draft import Destination
from archivist.review.merge_markers import conflicts_in
from archivist.review.sections import scoped_fields, skill_fields

_OWN_DOCUMENT = 300  # Tokens. A main section that is smaller shares one.
_SKILL_FOLDERS = (".agents/skills", ".claude/skills", ".github/skills")
_SKILL_NAME = re.compile(r"(?=.{1,64}$)[a-z0-9]+(?:-[a-z0-9]+)*")
_RULE_FILES = {
    "claude": ".claude/rules/{}.md",
    "copilot": ".github/instructions/{}.instructions.md",
    "cursor": ".cursor/rules/{}.mdc",
}
_NESTED_FILES = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")


class Form(StrEnum):
    DOCUMENT = "document"
    NESTED = "nested file"
    RULE = "scoped rule"
    SKILL = "skill"


def form_of(path: str) -> Form:
    if rule_home(path):
        return Form.RULE
    kind = kind_of(path)
    return Form.SKILL if kind is FileKind.SKILL else Form.NESTED if kind is FileKind.INSTRUCTIONS else Form.DOCUMENT


@dataclass(frozen=True)
class Place:
    destination: Destination
    when: str  # To read it. Empty where only the titles of its sections can say.


class Places:
    def __init__(self, target: Target) -> None:
        self._target = target
        self._tree = target.subject.tree
        self._pointed_to = {path for paths in target.pointed_to.values() for path in paths}
        self._taken = {path.lower() for path in (*self._tree.files, *self._tree.folders)}
        self._usable: dict[str, bool] = {}

    def offered(self, section: Section) -> list[str]:
        """The best first. A document always comes last, since a pointer leads every agent to one."""
        paths = filter(self._is_usable, (*self._skills_for(section), *self._scoped_for(section)))
        counts = {path: self._readers_of(section, path) for path in paths}
        ranked = sorted((path for path in counts if counts[path]), key=lambda path: -counts[path])
        return [*ranked, self._document_for(section)]

    def _skills_for(self, section: Section) -> list[str]:
        name = slug_of(section.subject, 6) or theme_name(section.subject)
        if section.role is not Role.PROCEDURE or not name:
            return []
        folders = sorted(_SKILL_FOLDERS, key=lambda folder: not self._tree.exists(folder))
        paths = (posixpath.join(self._target.home, folder, name) for folder in folders)
        return [f"{path}/{SKILL_FILE}" for path in paths if path.lower() not in self._taken]

    def _scoped_for(self, section: Section) -> Iterator[str]:
        if (scope := section.scope) is None:
            return
        if scope.folder and not is_published(scope.folder, self._sites):
            # Among equals, a file that is there already, and then the name that the repo uses.
            paths, own = [f"{scope.folder}/{name}" for name in _NESTED_FILES], posixpath.basename(self._target.path)
            yield from sorted(paths, key=lambda path: (not self._tree.exists(path), not path.endswith(own)))
        for agent, pattern in _RULE_FILES.items():
            path = pattern.format(_name_of(scope))
            if agent in self._target.readers and _name_of(scope) and self._is_ours(path):
                yield path

    def settled(self, path: str) -> str:
        """A path that a person gave, as the repo spells it."""
        root = self._tree.root
        if not path.strip():
            raise BadInputError("A ticked section has no destination.", "Name a file, or untick it.")
        real = existing_spelling(root, real_path(root, path.strip()))
        if private_among(root, [real]):
            raise RefusedError(
                f"{real} is private or ignored, so teammates would lose the text.", "Name a shared file."
            )
        if real in always_loaded(self._target.state, self._target.home):
            raise RefusedError(f"{real} is always loaded too, so nothing would be saved.", "Name another file.")
        return real

    def at(self, section: Section, path: str) -> Place:
        """For any path, since a person may name their own."""
        form, language, label = form_of(path), self._target.language, label_of(section.title)
        if form is Form.SKILL:
            name = posixpath.basename(posixpath.dirname(path))
            if not _SKILL_NAME.fullmatch(name):
                raise BadInputError(f"A skill cannot be named {name}.", "Use lower-case letters, digits and hyphens.")
            subject = in_a_sentence(section.subject, self._target.prose)
            fields = skill_fields(name, phrase("skill", language).format(subject))
            return Place(Destination(path, front_matter=fields), phrase("other", language).format(subject))
        if form is Form.NESTED:
            return Place(Destination(path), phrase("folder", language).format(folder_served(path)))
        globs, when = self._condition(section)
        if form is Form.RULE:
            if not globs:
                raise BadInputError(
                    f"{label} is not about one folder or file type, so {path} would have no scope.",
                    "Choose a document.",
                )
            return Place(Destination(path, front_matter=scoped_fields(path, globs)), when)
        title, its_when = self._titles.get(path, (label_of(section.topic.title), ""))
        return Place(Destination(path, title=title, with_parents=True), its_when)

    def imports_for(self, path: str) -> list[str]:
        """The files to make beside a nested AGENTS.md, for the agents that look for another name."""
        folder, name = posixpath.split(path)
        above = (one for one in _NESTED_FILES[1:] if name == _NESTED_FILES[0] and self._is_way_in(one))
        beside = (f"{folder}/{one}" for one in above)
        return [one for one in beside if one.lower() not in self._taken and self._is_usable(one)]

    def _is_way_in(self, name: str) -> bool:
        agent = name.removesuffix(".md").lower()
        return agent in self._target.readers and name in self._target.state.memory.by_name

    def _condition(self, section: Section) -> tuple[list[str], str]:
        scope, language, home = section.scope, self._target.language, self._target.home
        if scope is None:
            return [], ""
        if scope.folder:
            return [f"{scope.folder}/**"], phrase("folder", language).format(scope.folder)
        patterns = [f"*.{ending}" for ending in scope.endings]
        globs = [posixpath.join(home, "**", pattern) for pattern in patterns]
        return globs, phrase("files", language).format("`, `".join(patterns))

    def _readers_of(self, section: Section, path: str) -> int:
        """How many of the file's agents would load this one with no pointer, as their loaders say."""
        real, target = self._target.read(path).path, self._target
        fields = self.at(section, path).destination.front_matter
        sample = "\n".join(["---", *fields, "---"] * bool(fields) + ["Text.", ""]).encode()
        files = {real: target.read(path).data or sample} | dict.fromkeys(self.imports_for(path), b"@AGENTS.md\n")
        state = target.state.after(files)
        # Codex meets a nested file only when it is started there.
        inside = folder_served(path) if form_of(path) is Form.NESTED else target.home
        starts = {agent: inside if agent == "codex" else target.home for agent in target.readers}
        return sum(real in direct_leads(state, agent, folder) for agent, folder in starts.items())

    def _document_for(self, section: Section) -> str:
        name = self._name_for(section)[0]
        paths = (f"{self._folder}/{name}{ending}.md" for ending in ("", "-notes", *(f"-{n}" for n in range(2, 50))))
        free = (path for path in paths if self._is_ours(path) and kind_of(path) is None and self._is_usable(path))
        return next(free, f"{self._folder}/{name}.md")

    @cached_property
    def _titles(self) -> dict[str, tuple[str, str]]:
        """Of the documents, each with when to read it. They do not depend on what is ticked."""
        return {self._document_for(one): self._name_for(one)[1:] for one in reversed(self._target.outline.sections)}

    def _name_for(self, section: Section) -> tuple[str, str, str]:
        """A main section stays in one document, unless it is small, fits no theme, and a part of it does."""
        topic, language = section.topic, self._target.language
        if section.scope and (name := _name_of(section.scope)):
            return name, label_of(section.title), self._condition(section)[1]
        name = "overview" if topic.is_opening else theme_name(topic.title)
        is_guidance = section.role in (Role.RULES, Role.PROSE) and topic.heading is section.node.heading
        is_named = not is_guidance and not title_says("vague", topic.title)
        is_large = sum(block.tokens for block in topic.all_blocks if block.hold < Hold.BAN) >= _OWN_DOCUMENT
        if not name and is_large and is_named and (slug := slug_of(topic.title)):
            return slug, label_of(topic.title), ""
        name = name or next(filter(None, map(theme_name, section.trail)), "")
        is_reference = section.role not in (Role.RULES, Role.PROSE)
        found = theme(name or section.shape or ("reference" if is_reference else "guidelines"), language)
        return found.name, found.title, found.when

    @cached_property
    def _folder(self) -> str:
        """Where the file already sends agents, or else a folder that is neither published nor ignored."""
        home = self._target.home  # The audit reads a document's paths and commands from the folder that it is under.
        documents = (path for path in sorted(self._pointed_to) if may_be_document(path) and folder_of(path) == home)
        used = Counter(map(posixpath.dirname, documents))
        unfit = set[str]().union(*map(folders_above, filter(is_code, self._tree.files)))
        own = [folder for folder, _ in used.most_common() if folder not in unfit]
        folders = (*own, *(posixpath.join(home, one) for one in ("docs/agents", "agent-docs", ".agents/docs")))
        fitting = (one for one in folders if not is_published(one, self._sites) and self._is_usable(f"{one}/notes.md"))
        return next(fitting, folders[-1])

    @cached_property
    def _sites(self) -> set[str]:
        return sites_among(self._tree.files)

    def _is_ours(self, path: str) -> bool:
        """A file that is there takes more only if the slimmed one already points to it."""
        return path in self._pointed_to or not (path.lower() in self._taken or self._tree.exists(path))

    def _is_usable(self, path: str) -> bool:
        if path not in self._usable:
            try:
                document = self._target.read(path)
                is_ours = not (document.regions or conflicts_in(document)) and document.path != self._target.path
                has_folder = self._tree.files.isdisjoint(folders_above(document.path))
                self._usable[path] = is_ours and has_folder and not private_among(self._tree.root, [path])
            except ArchivistError:
                self._usable[path] = False
        return self._usable[path]


def _name_of(scope: Scope) -> str:
    """Scopes that differ get different names, since a rule's file has only one."""
    return slug_of(scope.folder, 8) or "-".join(dict.fromkeys(file_types()[ending] for ending in scope.endings))
