"""The folders from which an entry's paths may be read."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from archivist.audit.finding import Cause, Severity
from archivist.audit.passages import Passage
from archivist.audit.paths.extract import prose_references
from archivist.audit.paths.index import folders_above
from archivist.audit.paths.reference import Form, Reference
from archivist.audit.paths.repo_paths import Ground, joined
from archivist.memory.kinds import folder_of

_CONTEXT_CHARACTERS = 600


@dataclass
class Setting:
    ground: Ground
    passage: Passage
    aliases: tuple[str, ...]
    is_on_demand: bool  # As a skill is, which was often written for other projects.

    @cached_property
    def homes(self) -> list[str]:
        """The folder of the file and of each link to it, then those above them, down to the root."""
        names = (self.passage.path, *self.aliases)
        above = [folder for name in names for folder in folders_above(name)]
        return list(dict.fromkeys([*map(posixpath.dirname, names), *above, ""]))

    @cached_property
    def scope(self) -> str:
        """The folder that the file is about: `web` for both web/AGENTS.md and web/.cursor/rules/a.mdc."""
        return folder_of(self.passage.path)

    @property
    def doubt(self) -> Severity | None:
        """What a guess comes to. Skills name so many files of other projects that theirs would be a flood."""
        return None if self.is_on_demand else Severity.HINT

    @cached_property
    def named(self) -> list[str]:
        """The folders that the headings, the lead-in and enclosing items name, nearest first."""
        statement = self.passage.statement
        found: list[str] = []
        for heading in statement.headings:
            found = [*self._folders_in(f"{heading} {heading.strip('`').lower()}/", found), *found]
        for text in (statement.lead_in, *statement.parents):
            found = [*self._folders_in(text, found), *found]
        return list(dict.fromkeys(found))

    def homes_of(self, reference: Reference) -> list[str]:
        """People link from the root too, but a link that climbs was counted from the file itself."""
        if reference.form is Form.LINK and reference.path.startswith("../"):
            return [posixpath.dirname(name) for name in (self.passage.path, *self.aliases)]
        return list(dict.fromkeys([self.scope, *self.homes])) if reference.is_from_project else self.homes

    def bases(self, reference: Reference) -> list[str]:
        """Likeliest first."""
        if reference.written.startswith("/"):
            return list(dict.fromkeys([*([] if reference.is_exact else self.named), "", self.scope]))
        if reference.is_exact:
            return self.homes_of(reference)
        usual = [*self._folders_in(reference.before, self.named), *self.named, *self.homes]
        entered = [joined(base, reference.cwd) for base in usual] if reference.cwd else []
        known = [base for base in entered if base and self.ground.ever_had(base)]
        return list(dict.fromkeys([*known, *usual]))

    def stood_before(self, cause: Cause, words: str) -> bool:
        """Whether the file had these words when the change came."""
        return not self.passage.is_proposed and self.ground.witness.stood_before(cause, self.passage.path, words)

    def was_said_before(self, cause: Cause, reference: Reference) -> bool:
        """Whether it had this very statement, as it is or lightly edited."""
        said = (self.passage.path, reference.line, reference.written)
        return not self.passage.is_proposed and self.ground.witness.was_said_before(cause, *said)

    def was_written_by(self, cause: Cause, line: int) -> bool:
        origin = self.ground.witness.since(self.passage.path, line)
        return origin is not None and origin.commit == cause.commit

    def is_older_than(self, cause: Cause, line: int) -> bool:
        """Whether it had the whole of this line."""
        return self.stood_before(cause, dict(self.passage.lines)[line].strip())

    def _folders_in(self, text: str, outer: list[str]) -> Iterator[str]:
        if "/" not in text:
            return
        for path in _paths_in(text[-_CONTEXT_CHARACTERS:]):
            places = (joined(base, path) for base in (*outer[:8], *self.homes))
            if folder := next((place for place in places if place in self.ground.now.folders), None):
                yield folder


@lru_cache(maxsize=256)
def _paths_in(text: str) -> list[str]:
    """Every entry of a section asks about the same headings."""
    return [reference.path for reference in prose_references([(0, text)])]
