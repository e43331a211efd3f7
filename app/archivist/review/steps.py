"""A move of sections, or a plan, in the words that a person reads before its diffs."""

from dataclasses import dataclass, replace

from archivist.compare.display import quote, some_of
from archivist.review.draft import Destination, Draft, Kind, SpanKind
from archivist.store.changes import Status

_LISTED_SINGLY = 8
# Each verb as it is asked for, done and rejected.
_FORMS = {
    "Move": ("Moved", "moving"),
    "Remove": ("Removed", "removing"),
    "Add": ("Added", "adding"),
    "Change": ("Changed", "changing"),
}


@dataclass(frozen=True)
class Step:
    verb: str
    what: str
    path: str  # Where the text is now or, for new text, where it goes.
    line: int | None = None
    to: tuple[str, ...] = ()
    tokens: int = 0  # Of the text that leaves.
    pointer: str = ""
    heir: str = ""
    reason: str = ""

    @property
    def where(self) -> str:
        if self.to:
            return f"from {self.path} to {' and '.join(self.to)}"
        if self.verb == "Remove":
            return f"from {self.path}" + (f", since {self.heir} has it" if self.heir else "")
        return f"{'to' if self.verb == 'Add' else 'in'} {self.path}"


def steps_of(draft: Draft) -> list[Step]:
    """Exact lines are many and small, so only those that give a reason are listed. The diffs show the rest."""
    parts = (part for part in draft.with_also if part.kind is not Kind.PLAN) if draft.is_rearrangement else ()
    steps = [_step(part) for part in parts if part.reason or not _is_exact(part)]
    return steps if len(steps) <= _LISTED_SINGLY else _by_destination(steps)


def _by_destination(steps: list[Step]) -> list[Step]:
    """Moves between the same files become one step, and so do the lines that one file gets with no reason given."""
    groups: dict[object, list[Step]] = {}
    for number, step in enumerate(steps):
        is_bare = step.verb == "Add" and not step.reason
        key = (step.path, step.to) if step.to else step.path.partition(" > ")[0] if is_bare else number
        groups.setdefault(key, []).append(step)
    return [_merged(group) if group[1:] else group[0] for group in groups.values()]


def _merged(group: list[Step]) -> Step:
    first = group[0]
    return replace(
        first,
        what=some_of([step.what for step in group]),
        path=first.path if first.to else first.path.partition(" > ")[0],
        tokens=sum(step.tokens for step in group),
        pointer=" ".join(dict.fromkeys(step.pointer for step in group if step.pointer)),
        reason=" ".join(dict.fromkeys(step.reason for step in group if step.reason)),
    )


def _is_exact(draft: Draft) -> bool:
    span, to = draft.transfer.span, draft.transfer.to
    return span.kind is SpanKind.LINES if span else any(one.after is not None for one in to)


def _step(draft: Draft) -> Step:
    transfer, lines = draft.transfer, " ".join(filter(None, draft.transfer.lines))
    if draft.kind is not Kind.SECTION:
        verb = {Kind.ADD: "Add", Kind.DEL: "Remove"}.get(draft.kind, "Change")
        return Step(verb, quote(draft.old or draft.new), draft.path, draft.line, reason=draft.reason)
    if _is_exact(draft):  # It is one of many, and its reason speaks for them all.
        return Step("Change", "the text", draft.path, reason=draft.reason)
    to = tuple(map(_address, transfer.to))
    if (span := transfer.span) is None:
        return Step("Add", quote(lines), " and ".join(to), reason=draft.reason)
    what = f"the text under {quote(span.title)}" if span.kind is SpanKind.BODY else quote(span.title)
    verb = "Move" if to else "Remove"
    return Step(verb, what, draft.path, span.line, to, span.tokens, lines, transfer.heir, draft.reason)


def _address(destination: Destination) -> str:
    return " > ".join(filter(None, (destination.path, destination.section)))


def headline(draft: Draft, status: Status = Status.PENDING) -> str:
    """What a SECTION or a PLAN asks for or, once it is decided, what became of it. Empty for any other draft."""
    if not draft.is_rearrangement:
        return ""
    if draft.plan:
        return draft.plan.title if status is Status.PENDING else f"{status.capitalize()} the plan “{draft.plan.title}”"
    step = _step(draft)
    done, doing = _FORMS[step.verb]
    verb = {Status.PENDING: step.verb, Status.ACCEPTED: done}.get(status, f"Rejected {doing}")
    return f"{verb} {step.what} {step.where}"
