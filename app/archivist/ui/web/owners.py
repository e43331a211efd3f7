"""The filter by owner, which several pages share."""

from typing import Annotated

from fastapi import Depends

from archivist.audit.owners import MINE, OwnerFilter, spellings
from archivist.ui.web.visit import Visiting


def _owner_filter(visit: Visiting, owner: str = "") -> OwnerFilter:
    choice = owner.strip()
    if choice != MINE:
        return OwnerFilter(choice, spellings([choice]))
    name, accounts = visit.principal.name, visit.request.app.state.accounts
    return OwnerFilter(MINE, spellings([name, accounts.email_of(name) or ""] if accounts else []))


Owned = Annotated[OwnerFilter, Depends(_owner_filter)]
