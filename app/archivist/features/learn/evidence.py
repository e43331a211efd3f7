"""Joining a proposal to its quotes, which only a command or a page for the person at this machine may do.

No draft, ledger or patch file holds a quote, so whatever does not ask here cannot pass one on.
"""

import sqlite3
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from archivist.base.folders import data_home
from archivist.base.json_types import Json
from archivist.features.learn.quotes import Quote
from archivist.features.learn.store import read_store
from archivist.inbox.reviews import Review
from archivist.inbox.serialise import review_json
from archivist.review.queue import Proposal

ORIGIN = "past chats"


def quotes_for(proposal: Proposal, state: Path | None = None) -> Sequence[Quote]:
    if proposal.origin == ORIGIN:
        with suppress(sqlite3.Error, ValueError, TypeError), read_store(state or data_home(), proposal.repo) as store:
            return store.quotes(proposal.draft.new) if store else ()
    return ()


def with_quotes(review: Review, quotes: Sequence[Quote]) -> Review:
    """A copy to print, with one quote a line as its evidence."""
    if not quotes:
        return review
    draft = replace(review.proposal.draft, evidence="\n".join(quote.line for quote in quotes))
    return replace(review, proposal=replace(review.proposal, draft=draft))


def quoted_json(review: Review, quotes: Sequence[Quote]) -> Json:
    fields = review_json(with_quotes(review, quotes))
    return {**fields, "quotes": [*map(quote_json, quotes)]} if review.proposal.origin == ORIGIN else fields


def quote_json(quote: Quote) -> Json:
    return {"text": quote.text, "at": quote.at or None, "agent": quote.agent, "chat": quote.chat}
