"""For admins: who has an account, and what each may do."""

from typing import Annotated

from fastapi import APIRouter, Depends, Form, Response
from fastapi.responses import RedirectResponse

from archivist.base.errors import BadInputError
from archivist.features.team.accounts import invitations, people, tokens
from archivist.features.team.accounts.forms import Field, TheAccounts, page
from archivist.features.team.accounts.identity import accounts_of, base_url
from archivist.ui.web.access import Need, needs
from archivist.ui.web.roles import EVERY_REPO, Role
from archivist.ui.web.visit import Visit, Visiting

router = APIRouter(dependencies=[Depends(accounts_of)])

Switch = Annotated[bool, Form()]


@router.get("/people")
@needs(Need.ADMIN)
def people_page(visit: Visiting) -> Response:
    return _everyone(visit)


@router.post("/people")
@needs(Need.ADMIN)
def invite(
    visit: Visiting,
    accounts: TheAccounts,
    name: Field = "",
    email: Field = "",
    role: Field = Role.NONE.label,
    repo: Field = EVERY_REPO,
) -> Response:
    name, wanted = name.strip(), people.role_named(role)
    if wanted is Role.ADMIN and repo != EVERY_REPO:
        raise BadInputError("An admin cannot be limited to one repo.", "Choose every repo, or another role.")
    secret = invitations.invite(accounts.store, name, email, wanted, _listed(visit, repo), by=visit.principal.name)
    return _everyone(visit, name, invitations.link_to(base_url(visit.request), secret))


@router.get("/people/{name}")
@needs(Need.ADMIN)
def person_page(visit: Visiting, name: str) -> Response:
    return _person(visit, name)


@router.post("/people/{name}/role")
@needs(Need.ADMIN)
def set_role(visit: Visiting, accounts: TheAccounts, name: str, role: Field, repo: Field = EVERY_REPO) -> Response:
    wanted = people.role_named(role)
    # A role can be taken away in a repo that is no longer listed.
    people.set_role(accounts.store, name, repo if wanted is Role.NONE else _listed(visit, repo), wanted)
    return _person(visit, name, "The role is removed." if wanted is Role.NONE else "The role is set.")


@router.post("/people/{name}/email")
@needs(Need.ADMIN)
def set_email(visit: Visiting, accounts: TheAccounts, name: str, email: Field = "") -> Response:
    people.set_email(accounts.store, name, email)
    return _person(visit, name, "The address is saved.")


@router.post("/people/{name}/admin")
@needs(Need.ADMIN)
def set_admin(visit: Visiting, accounts: TheAccounts, name: str, on: Switch) -> Response:
    people.set_admin(accounts.store, name, on)
    if not on and _is_oneself(visit, name):
        return _leave(visit, "/account")
    return _person(visit, name, f"{name} is {'now' if on else 'no longer'} an admin.")


@router.post("/people/{name}/disabled")
@needs(Need.ADMIN)
def set_disabled(visit: Visiting, accounts: TheAccounts, name: str, on: Switch) -> Response:
    people.set_disabled(accounts.store, name, on)
    if on and _is_oneself(visit, name):
        return _leave(visit, "/login")
    return _person(visit, name, f"{name} is {'disabled' if on else 'enabled'}.")


@router.post("/people/{name}/link")
@needs(Need.ADMIN)
def renew_link(visit: Visiting, accounts: TheAccounts, name: str) -> Response:
    secret = invitations.renew(accounts.store, name, by=visit.principal.name)
    return _person(visit, name, link=invitations.link_to(base_url(visit.request), secret))


@router.post("/people/{name}/link/withdraw")
@needs(Need.ADMIN)
def withdraw_link(visit: Visiting, accounts: TheAccounts, name: str) -> Response:
    invitations.withdraw(accounts.store, name)
    return _person(visit, name, "The link no longer works.")


@router.post("/people/{name}/tokens/{token_id}/revoke")
@needs(Need.ADMIN)
def revoke_token(visit: Visiting, accounts: TheAccounts, name: str, token_id: str) -> Response:
    tokens.revoke(accounts.store, name, token_id)
    return _person(visit, name, "The token is revoked.")


def _listed(visit: Visit, repo: str) -> str:
    return repo if repo == EVERY_REPO else visit.repo(repo).key


def _is_oneself(visit: Visit, name: str) -> bool:
    return name.lower() == visit.principal.name.lower()


def _leave(visit: Visit, address: str) -> Response:
    return Response(headers={"HX-Redirect": address}) if visit.is_fragment else RedirectResponse(address, 303)


def _everyone(visit: Visit, invited: str = "", link: str = "") -> Response:
    everyone = people.everyone(accounts_of(visit.request).store)
    return page(visit, "team/people.html", secret=link, everyone=everyone, invited=invited)


def _person(visit: Visit, name: str, message: str = "", link: str = "") -> Response:
    store = accounts_of(visit.request).store
    person, owned = people.person(store, name), tokens.owned_by(store, name)
    is_last_admin = people.is_last_admin(store, person.name)
    return page(visit, "team/person.html", message, link, person=person, tokens=owned, is_last_admin=is_last_admin)
