"""The differing wordings and contradictions that a person must settle."""

from dataclasses import dataclass

from archivist.features.unify.layout import Share
from archivist.features.unify.outline import Node
from archivist.features.unify.rivals import Rivalry
from archivist.memory.document import Document, Entry
from archivist.review.draft import Draft, Kind


@dataclass(frozen=True)
class Side:
    """Where the text stands now."""

    path: str
    line: int
    text: str


@dataclass(frozen=True)
class Question:
    ours: Side
    theirs: Side
    contradicts: bool
    draft: Draft | None  # None where one cannot simply take the other's place.
    is_of_procedures: bool

    @property
    def title(self) -> str:
        if self.is_of_procedures:
            return "Their lists of steps differ"
        return "They contradict each other" if self.contradicts else "They differ in wording"


def question_of(share: Share, rivalry: Rivalry, planned: dict[str, Document]) -> Question:
    """`planned` are the files once the plan is applied, which is when the question is meant to be decided."""
    ours, theirs = rivalry.ours, rivalry.theirs
    source = planned.get(share.folder.source.path, share.folder.source)
    stays = theirs in share.fates.staying
    home = planned.get(share.donor.path, share.donor.document) if stays else source
    kept, other = (
        _entry_in(source, ours.text, ours),
        _entry_in(home, _side(theirs).text if stays else theirs.text, theirs),
    )
    draft = None
    is_like = ours.is_ban == theirs.is_ban and not rivalry.is_of_procedures
    if kept and other and is_like and not (kept.protection or home.children(other)):
        how = "contradicts" if rivalry.contradicts else "is another wording of"
        reason = f"The rule from {share.donor.path} {how} the one from {ours.document.path}."
        loser = Draft(Kind.DEL, home.path, other.section, other.text, takes_heading=True)
        draft = Draft(Kind.CONFLICT, source.path, kept.section, kept.text, theirs.text, reason, other=loser)
    return Question(_side(ours), _side(theirs), rivalry.contradicts, draft, rivalry.is_of_procedures)


def _side(node: Node) -> Side:
    assert node.passage
    return Side(node.document.path, node.line, node.passage.entry.text)


def _entry_in(document: Document, text: str, node: Node) -> Entry | None:
    found = [entry for entry in document.entries if entry.text == text]
    found = [entry for entry in found if entry.section == node.section] or found
    return found[0] if len(found) == 1 else None
