"""What a review branch's pull request says. People may write around Archivist's part, and that stays."""

import re
from collections.abc import Sequence

from archivist.compare.display import counted, some_of
from archivist.features.forges import markdown
from archivist.features.team.remotes.outbox import Outgoing, inert
from archivist.review.draft import Draft, Kind

TITLE = "Memory: Changes accepted in Archivist"
_VERBS = {Kind.ADD: "Added to", Kind.MOD: "Changed in", Kind.DEL: "Deleted from"}
_MOST_PARTS = 25
_START, _END = "<!-- archivist:changes -->", "<!-- /archivist:changes -->"
_OURS = re.compile(f"{_START}.*?{_END}", re.DOTALL)


def described(body: str, ours: str) -> str:
    part = f"{_START}\n{ours}\n{_END}"
    renewed, found = _OURS.subn(lambda _: part, body, count=1)
    return (renewed if found else f"{body}\n\n{part}").strip()


def listing(changes: Sequence[Outgoing]) -> str:
    items = markdown.fitting([*map(_item, changes)], markdown.LONGEST_BODY - 10_000)  # The rest is for people.
    more = len(changes) - len(items)
    return "\n\n".join(
        [
            f"This holds {counted(len(changes), 'change')} to what coding agents read, accepted in Archivist.",
            *items,
            *([f"The commits describe {more:,} more."] if more else []),
            "Archivist adds further changes here until this is merged or closed, and keeps this list current.",
        ]
    )


def _item(outgoing: Outgoing) -> str:
    change = outgoing.change
    proposers = some_of([*outgoing.proposers] or [change.actor.name], 10)
    reviewed = "reworded and accepted" if outgoing.is_reworded else "accepted"
    files = some_of([file.path for file in outgoing.files])
    lines = [f"- **Change {change.id}**, in {_text(files)}: {_text(change.summary)}"]
    lines += [f"  - Reason: {_text(change.reason)}"] if change.reason.strip() else []
    lines += map(_part, outgoing.drafts[:_MOST_PARTS]) if len(outgoing.drafts) > 1 else []
    lines += [f"  - And {len(rest):,} more"] if (rest := outgoing.drafts[_MOST_PARTS:]) else []
    lines += [f"  - Proposed by {_text(proposers)}, {reviewed} by {_text(change.actor.name)}"]
    return "\n".join(lines)


def _part(draft: Draft) -> str:
    reason = f" Reason: {_text(draft.reason)}" if draft.reason.strip() else ""
    return f"  - {_VERBS[draft.kind]} {_text(draft.path)}: “{_text(draft.new or draft.old)}”.{reason}"


def _text(untrusted: str) -> str:
    """A squash can make the description a commit's message, in which code is not told from orders."""
    return markdown.text(inert(untrusted, 500))
