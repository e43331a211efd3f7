"""An edit with all that a person needs in order to decide it."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from archivist.audit.finding import Finding, Severity
from archivist.audit.subject import Subject
from archivist.audit.vetting import Vetting, vet
from archivist.base.encoding import strip_ending
from archivist.base.errors import ArchivistError
from archivist.compare.diff import Hunk, diff_texts, shifted
from archivist.compare.invisible import describe, find_invisible
from archivist.compare.secrets import find_secrets
from archivist.inbox.unreviewed.checkout import lost_links
from archivist.inbox.unreviewed.edit import DirectEdit
from archivist.inbox.unreviewed.edit_decisions import Action, EditDecision
from archivist.inbox.unreviewed.move_reach import Reach, ReachFinder
from archivist.inbox.unreviewed.moves import Item, Move, travel_key
from archivist.inbox.unreviewed.reviewed import restored_around
from archivist.inbox.unreviewed.settling import plan_file
from archivist.memory.delivery.state import state_of
from archivist.memory.document import Document, estimate_tokens
from archivist.review.draft import Draft, Kind
from archivist.review.plan import Reader
from archivist.review.preview import FileDiff, Preview, diff_file
from archivist.store.changes import FileChange

_CONTEXT = 2

_MOST_VETTED = 30  # Entries of a new file.
_MOST_FINDINGS = 8
_HAZARDS = {"secret": "a secret", "invisible-character": "an invisible character"}


# What an edit did, among the lines that are around it now. The cost is the edit's size, not the file's.


def diff_of(document: Document, edit: DirectEdit) -> FileDiff:
    if edit.is_file:
        before = restored_around(document, edit.data) if edit.is_remade else edit.data
        return diff_file(FileChange(edit.path, before, document.data))
    old, new = (block.lines if block else () for block in (edit.old, edit.new))
    line = edit.new.line if edit.new else edit.old_place
    parts = sorted([(edit.old_place, old, ()), (line, (), new)]) if edit.is_move else [(line, old, new)]
    hunks = tuple(hunk for part in parts for hunk in _hunks(document, *part))
    return FileDiff(edit.path, hunks, False, False, estimate_tokens("".join(new)) - estimate_tokens("".join(old)))


def _hunks(document: Document, line: int, old: Sequence[str], new: Sequence[str]) -> tuple[Hunk, ...]:
    start, end = max(line - 1 - _CONTEXT, 0), line - 1 + len(new)
    above, below = document.lines[start : line - 1], document.lines[end : end + _CONTEXT]
    before, after = ("".join(f"{strip_ending(one)}\n" for one in (*above, *lines, *below)) for lines in (old, new))
    return shifted(diff_texts(before, after, _CONTEXT), start)


# An edit with all that a person needs in order to decide it.


@dataclass(frozen=True)
class EditCard:
    repo: Path
    edit: DirectEdit
    preview: Preview = field(default_factory=Preview)  # What the edit did.
    vetting: Vetting = field(default_factory=Vetting)
    past_decision: EditDecision | None = None
    note: str = ""  # That its file used to be a link.
    is_among_moves: bool = False  # A deletion, from a file whose other text moved.

    @property
    def item(self) -> DirectEdit:
        return self.edit

    @property
    def held_back(self) -> str:
        """Why keeping in bulk must pass this edit over, or an empty string."""
        return _objection(self.vetting)


@dataclass(frozen=True)
class MoveCard:
    repo: Path
    item: Move
    vetting: Vetting = field(default_factory=Vetting)
    past_decision: EditDecision | None = None
    reach: tuple[Reach, ...] = ()
    note: str = ""

    @property
    def losing(self) -> list[str]:
        return [name for one in self.reach if one.is_lost for name in one.names]

    @property
    def held_back(self) -> str:
        return _objection(self.vetting) or (f"it is out of reach for {', '.join(self.losing)}" if self.losing else "")


Card: TypeAlias = EditCard | MoveCard


def decided_card(root: Path, item: Item, decision: EditDecision) -> Card:
    if isinstance(item, Move):
        return MoveCard(root, item, past_decision=decision)
    return EditCard(root, item, past_decision=decision)


def _objection(vetting: Vetting) -> str:
    if vetting.conflict:
        return "it contradicts another rule"
    return next((f"it holds {_HAZARDS[one.rule]}" for one in vetting.findings if one.rule in _HAZARDS), "")


@dataclass
class EditReviewer:
    root: Path
    edits: Sequence[DirectEdit]
    get_subject: Callable[[], Subject]
    may_have_lost_links: bool = True  # Finding out takes git, which a page would run for each repo on it.

    def card(self, item: Item) -> Card:
        return self._move_card(item) if isinstance(item, Move) else self._edit_card(item)

    def _move_card(self, move: Move) -> MoveCard:
        """Text that only moved is not vetted again."""
        carried = set(map(travel_key, move.left))
        new = (edit for edit in move.edits if edit.new and travel_key(edit.new) not in carried)
        findings = (one for edit in new for one in self._with_hazards(edit, self._vet(edit)).findings)
        card = MoveCard(self.root, move, vetting=Vetting(tuple(findings)[:_MOST_FINDINGS]))
        try:
            return replace(card, reach=self._reach.of(move))
        except ArchivistError as error:
            return replace(card, note=f"Which agents get this text was not checked. {error}")

    def _edit_card(self, edit: DirectEdit) -> EditCard:
        try:
            preview = Preview((diff_of(self._read(edit.path), edit),))
        except ArchivistError as error:
            preview = Preview(error=error)
        vetting, note = self._with_hazards(edit, self._vet(edit)), self.notes.get(edit.path, "")
        is_among_moves = edit.kind == "DEL" and edit.can_reword and edit.path in self._sources
        return EditCard(self.root, edit, preview, vetting, note=note, is_among_moves=is_among_moves)

    def reworded(self, edit: DirectEdit, text: str) -> Preview:
        try:
            change = plan_file(self._read(edit.path), self.edits, [(edit, Action.REWORD, text)])
        except ArchivistError as error:
            return Preview(error=error)
        return Preview((diff_file(change),) if change.before != change.after else ())

    def _with_hazards(self, edit: DirectEdit, vetting: Vetting) -> Vetting:
        """What a proposal would be refused for is in the file already, so here it can only be pointed out."""
        text = "".join(edit.new.lines) if edit.new else ""
        with suppress(ArchivistError):
            text = self._read(edit.path).text if edit.is_file else text
        hazards = [("secret", f"what looks like {secret.kind}") for secret in find_secrets(text)[:1]]
        hazards += [("invisible-character", describe(text[index])) for index in list(find_invisible(text))[:1]]
        found = (
            Finding(rule, Severity.ERROR, edit.path, edit.block.line, f"This holds {what}.") for rule, what in hazards
        )
        return replace(vetting, findings=(*found, *vetting.findings))

    def _vet(self, edit: DirectEdit) -> Vetting:
        with suppress(ArchivistError):
            document = self._read(edit.path)
            if edit.is_file:
                entries = document.entries[:_MOST_VETTED]
                found = [one for entry in entries for one in self._vet_at(document, entry.text, entry.line).findings]
                return Vetting(tuple(found[:_MOST_FINDINGS]))
            if edit.new and edit.can_reword and not edit.is_unwatched:
                return self._vet_at(document, edit.new.text, edit.new.line)
        return Vetting()

    def _vet_at(self, document: Document, text: str, line: int) -> Vetting:
        """As if the entry, which is already there, were being proposed in its own place."""
        draft = Draft(Kind.MOD, document.path, old=text, new=text, line=line)
        return vet(self._subject, self._read, draft)

    @cached_property
    def notes(self) -> dict[str, str]:
        return lost_links(self.root) if self.may_have_lost_links else {}

    @cached_property
    def _sources(self) -> set[str]:
        return {edit.path for edit in self.edits if edit.move and edit.old}

    @cached_property
    def _reach(self) -> ReachFinder:
        return ReachFinder(state_of(self.root))

    @cached_property
    def _read(self) -> Reader:
        return Reader(self.root)

    @cached_property
    def _subject(self) -> Subject:
        return self.get_subject()
