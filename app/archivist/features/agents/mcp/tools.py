"""The tools, each a thin call to a use case.

Their docstrings and fields are paid for in every chat. The rest is said in the replies, and in the skill's mcp.md.
"""

import json
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal

from mcp.server.mcpserver import Context
from pydantic import BaseModel, ConfigDict, Field

from archivist.audit.finding import Severity
from archivist.audit.formats import result_json
from archivist.audit.runs import AuditOptions, audit_repo
from archivist.base.config import load_settings
from archivist.base.errors import BadInputError
from archivist.base.json_types import Json
from archivist.compare.display import shown
from archivist.features.resume import briefing as resuming
from archivist.features.resume.budget import DEFAULT_BUDGET, LEAST_BUDGET
from archivist.features.search import actions
from archivist.features.team.submit.proposing import propose_and_send
from archivist.inbox import deciding, judging, proposals
from archivist.inbox.reviews import Review
from archivist.inbox.serialise import answer_json, outcome_json, review_json
from archivist.inbox.verdicts import verdicts_from_json
from archivist.review import queue
from archivist.review.decisions import Decision
from archivist.review.intake import items_from_json
from archivist.review.local import local_actor, user_home
from archivist.review.selection import check_known
from archivist.review.session import open_ledger
from archivist.store.changes import Actor, Channel, Status

LIST_CHARACTERS = 16_000
TEXT_CHARACTERS = 2000
NESTED_ITEMS = 25
_PROPOSAL_FIELDS = (
    *("batch", "number", "kind", "path", "section", "old", "new", "other", "title", "reason", "evidence"),
    *("status", "decision", "state", "problem", "superseded_by", "rejected_before", "findings"),
)

_PAGE = 50
_ORIGIN_CHARACTERS = 60
_AFTER_SENDING = {
    "sent": "Show the person the numbered list, and say that it went to their team's server. It is decided there, "
    "not in this chat. `archivist submit --status` shows what became of it.",
    "waiting": "Show the person the numbered list, and say that it waits here, since their team's server could not "
    "be reached. The next propose, or `archivist submit`, sends it.",
}
_NOT_SENT = "Tell the person why the batch did not go to their team's server. It is pending here."
_HOW_TO_JUDGE = (
    "Read each pair with its `context`, and send verdicts to judge_pairs. conflict: no agent could obey both. "
    "duplicate: one rule said twice; give as `text` one wording that loses no detail. compatible: anything else, and "
    "whenever in doubt. With `narrower`, b applies to only a part of the repo and may override a."
)
_HOW_TO_DECIDE = (
    "Pass their answer to decide, unless they decide in the dashboard (`archivist serve`). "
    'Its `selection` is such as "1,3" or "all", and `text` is their own wording for one item. A conflict is decided on '
    "its own, by keep (the existing side), replace, or keep_both (no conflict)."
)
_HOW_TO_FIX = "A finding's `fix.edits` can be passed to propose. For a conflict, the person must first choose a side."
Offset = Annotated[int, Field(ge=0)]


# What the tools answer: no more than a model needs, within a bound, and safe to show.


def tidy(value: Any) -> Any:
    """Texts masked, long texts and lists cut with a mark, and empty fields left out."""
    if isinstance(value, str):
        text = shown(value)
        return text if len(text) <= TEXT_CHARACTERS else f"{text[:TEXT_CHARACTERS]}… [cut]"
    if isinstance(value, dict):
        return {key: tidy(item) for key, item in value.items() if key != "repo" and item not in (None, "", [], ())}
    if isinstance(value, list | tuple):
        rest = [f"… [{len(value) - NESTED_ITEMS} more cut]"] if len(value) > NESTED_ITEMS else []
        return [*map(tidy, value[:NESTED_ITEMS]), *rest]
    return value


def fitting(items: Iterable[Json]) -> list[Json]:
    """As many as fit the bound, and at least one, so that paging always advances."""
    kept: list[Json] = []
    room = LIST_CHARACTERS
    for item in map(tidy, items):
        room -= len(json.dumps(item, ensure_ascii=False))
        if room < 0 and kept:
            break
        kept.append(item)
    return kept


def page(name: str, items: Iterable[Json], total: int, offset: int = 0) -> Json:
    """`items` start at `offset`."""
    kept = fitting(items)
    following = offset + len(kept)
    return {name: kept, "total": total, "next_offset": following if following < total else None}


def proposal_reply(review: Review) -> Json:
    full = review_json(review)
    return {name: full[name] for name in _PROPOSAL_FIELDS}


def batch_reply(reviews: Sequence[Review]) -> Json:
    batch = reviews[0].proposal.batch if reviews else None
    return {"batch": batch, **page("proposals", map(proposal_reply, reviews), len(reviews))}


# The tools, each a thin call to a use case.


class Proposed(BaseModel):
    model_config = ConfigDict(extra="forbid")  # A misspelt `path` must not send it to the default file.

    kind: Literal["ADD", "MOD", "DEL", "CONFLICT"]
    path: str = ""
    section: str = ""
    old: str = ""
    new: str = ""
    reason: str = ""
    evidence: str = ""
    line: int | None = None


class Verdict(BaseModel):
    pair: str
    verdict: Literal["conflict", "duplicate", "compatible"]
    text: str = ""
    reason: str = ""


@dataclass(frozen=True)
class Tools:
    root: Path
    allow_decisions: bool
    searcher: actions.Searcher = field(default_factory=actions.Searcher)

    def search_memory(
        self,
        query: str,
        limit: Annotated[int, Field(ge=1, le=_PAGE)] = 10,
        every_repo: bool = False,
        mentions: bool = False,
    ) -> Json:
        """Search project rules. With `mentions`, for a path or name."""
        find = actions.find_mentions if mentions else self.searcher.in_folders
        found = find([self.root, *(actions.listed_repos() if every_repo else ())], query, limit)
        hits = (
            {**asdict(hit), "is_record": hit.is_record or None, "in_repo": None if root == self.root else str(root)}
            for root, hit in found.hits
        )
        unchecked = [why if root == self.root else f"{root}: {why}" for root, why in found.unchecked]
        return {"hits": fitting(hits), "total": found.total, "unchecked": tidy(unchecked)}

    def resume(
        self,
        topic: str = "",
        budget: Annotated[int, Field(ge=LEAST_BUDGET, le=LIST_CHARACTERS // 4)] = DEFAULT_BUDGET,
        agent: Literal["", "codex", "claude", "gemini", "cursor", "copilot"] = "",
    ) -> Json:
        """Say where earlier work stands."""
        briefing = resuming.resume(self.root, topic, budget, agent=agent or None, home=user_home())
        return {"briefing": briefing.text}

    def propose(self, items: list[Proposed], ctx: Context) -> Json:
        """Queue verified, lasting rules for review. `new` is one line; `old` quotes a whole entry."""
        if not items:
            return batch_reply([])
        drafts = items_from_json([item.model_dump() for item in items])
        proposed = propose_and_send(self.root, drafts, _origin(ctx))
        reply = {**batch_reply(proposed.reviews), "next_step": self._next_step()}
        if delivery := proposed.delivery:
            parcel = delivery.parcel
            told = {"state": parcel.state, "server": parcel.server, "id": parcel.id, "problem": parcel.problem}
            kept = [f"Item {number} stays here, since {why}." for number, why in delivery.kept.items()]
            reply["delivery"] = tidy({**told, "kept": kept})
            reply["next_step"] = _AFTER_SENDING.get(parcel.state) or f"{_NOT_SENT} {reply['next_step']}"
        elif proposed.problem:
            reply["delivery"] = tidy({"state": "refused", "problem": proposed.problem})
        return reply

    def list_proposals(self, batch: str = "", offset: Offset = 0) -> Json:
        """List what is pending, or a batch's outcome."""
        with open_ledger(self.root) as ledger:
            found = queue.in_batch(ledger, batch) if batch else queue.with_status(ledger, Status.PENDING)
            reviews = proposals.review_all(ledger, found[offset : offset + _PAGE])
            notes = [str(proposals.patch_problem(ledger) or ""), proposals.patch_note(ledger)]
        listed = page("proposals", map(proposal_reply, reviews), len(found), offset)
        return {**listed, "unchecked": tidy([*filter(None, notes)])}

    def audit(self, hints: bool = False, offset: Offset = 0) -> Json:
        """Find stale or conflicting memory."""
        report = audit_repo(self.root, AuditOptions(home=user_home()))
        results = [result for result in report.open if hints or result.finding.severity.reaches(Severity.WARNING)]
        listed = page("findings", (result_json(report, result) for result in results[offset:]), len(results), offset)
        unchecked = [note for note in (report.error, *report.unchecked) if note]
        next_step = _HOW_TO_FIX if results else None
        return {**listed, "entries": report.entries, "unchecked": tidy(unchecked), "next_step": next_step}

    def list_pairs(self, limit: Annotated[int, Field(ge=1, le=judging.MOST_PAIRS)] = judging.DEFAULT_PAIRS) -> Json:
        """List related rules to judge."""
        found = judging.docket_json(judging.docket(self.root, limit))
        pairs = fitting(found["pairs"])
        more = found["more_pairs"] + len(found["pairs"]) - len(pairs)
        next_step = _HOW_TO_JUDGE if pairs else None
        return {"pairs": pairs, "more_pairs": more, "unchecked": tidy(found["unchecked"]), "next_step": next_step}

    def judge_pairs(
        self, verdicts: Annotated[list[Verdict], Field(max_length=judging.MOST_PAIRS)], ctx: Context
    ) -> Json:
        """Record verdicts on those pairs."""
        given = verdicts_from_json([verdict.model_dump() for verdict in verdicts])
        judgement = judging.judge(self.root, given, _origin(ctx))
        reply = {"verdicts": [tidy(judging.judged_json(each)) for each in judgement.judged]}
        return {**reply, **batch_reply(judgement.reviews), "next_step": self._next_step() if judgement.batch else None}

    def decide(
        self,
        batch: Annotated[str, Field(min_length=1)],
        action: Literal["accept", "reject", "keep", "replace", "keep_both"],
        selection: str,
        text: str = "",
        reason: str = "",
    ) -> Json:
        """Apply only the person's own answer to a batch."""
        root, actor = self.root, local_actor(self.root, Channel.CHAT)
        if text and action not in ("accept", "replace"):
            raise BadInputError("`text` goes only with accept or replace.")
        if action == "keep_both":
            return self._keep_both(batch, _number(selection), actor, reason)
        if action == "accept":
            edits = {_number(selection): text} if text else None
            answer = deciding.apply(root, selection, actor, batch=batch, edits=edits)
        elif action == "reject":
            answer = deciding.reject(root, selection, actor, batch=batch, reason=reason)
        else:
            status = Status.REJECTED if action == "keep" else Status.ACCEPTED
            answer = deciding.resolve(
                root, _number(selection), status, actor, batch=batch, text=text or None, reason=reason
            )
        return dict(tidy(answer_json(answer)))

    def _keep_both(self, batch: str, number: int, actor: Actor, reason: str) -> Json:
        with open_ledger(self.root) as ledger:
            items = {proposal.number: proposal for proposal in queue.in_batch(ledger, batch)}
        proposal = items[check_known(number, items)]
        if proposal.draft.other is None:
            raise BadInputError(f"Item {number} is not about two existing entries.", "Use keep, replace or reject.")
        decision = Decision(proposal.token, Status.REJECTED, reason=reason, keep_both=True)
        return dict(tidy(outcome_json(deciding.decide({self.root: [decision]}, actor)[0])))

    def _next_step(self) -> str:
        if load_settings(self.root).require_browser:
            how = "This repo takes decisions only in the dashboard (`archivist serve`)."
        elif self.allow_decisions:
            how = _HOW_TO_DECIDE
        else:
            how = "They decide in the dashboard (`archivist serve`), or answer here for `archivist apply --batch`."
        return f"Show the person the numbered list with its warnings, and wait. {how}"


def _number(selection: str) -> int:
    if not (selection.strip().isdecimal() and len(selection) < 10):
        raise BadInputError("A conflict, or an item with `text`, is decided on its own.", "Select one number.")
    return int(selection)


def _origin(ctx: Context) -> str:
    client = ctx.session.client_params
    name = " ".join(shown(client.client_info.name).split())[:_ORIGIN_CHARACTERS] if client else ""
    return f"{name} (MCP)" if name else "MCP"
