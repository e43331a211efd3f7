"""Why text that an agent could once reach is out of its reach."""

from dataclasses import dataclass
from enum import StrEnum

from archivist.memory.delivery.changes import Change
from archivist.memory.delivery.leads import Way
from archivist.memory.delivery.state import State
from archivist.memory.kinds import FileKind, home_of, kind_of
from archivist.memory.loading.result import AGENT_NAMES, Cause, Status


class Kind(StrEnum):
    """The values are part of a finding's key."""

    CUT = "cut"
    HIDDEN = "hidden"
    PASSED_OVER = "passed over"  # For any other of the loader's rules.
    NOT_OFFERED = "not offered"
    UNLINKED = "unlinked"  # An import or a pointer led to the file, and none does now.
    NO_LEAD = "no lead"


@dataclass(frozen=True, slots=True)
class Obstacle:
    kind: Kind
    reason: str  # A sentence about the file that holds the text.


def obstacle_to(change: Change, after: State, agent: str, folder: str) -> Obstacle:
    path, context, name = change.piece.path, after.context(agent, folder), AGENT_NAMES[agent]
    via = change.lead.via if change.was.path == path else None
    unlinked = via and Obstacle(Kind.UNLINKED, f"{via[0]}:{via[1]} led to it, and now nothing that {name} reads does.")
    if unlinked and change.lead.way is Way.POINTER:
        return unlinked
    for item in (item for item in context.items if item.source.real == path):
        if item.cut_at is not None:
            return Obstacle(Kind.CUT, item.reason)
        if item.status is not Status.LOADED:
            return Obstacle(Kind.HIDDEN if item.cause is Cause.HIDDEN else Kind.PASSED_OVER, item.reason)
    for description in (one for one in context.descriptions if one.path == path and one.unlisted):
        return Obstacle(Kind.NOT_OFFERED, f"{name} is not offered this {description.kind}. {description.unlisted}")
    if (home := home_of(path)) and (kind := kind_of(path)) not in (None, FileKind.REFERENCE):
        return Obstacle(Kind.NOT_OFFERED, f"{name} is not offered a {kind} at this place in {home.path}/.")
    return unlinked or Obstacle(Kind.NO_LEAD, f"Nothing that {name} reads imports it or points to it.")
