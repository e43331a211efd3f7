"""One-time links at which someone chooses a password: to join, to reset theirs, or to become the first admin."""

import secrets
import sqlite3
from dataclasses import dataclass

from archivist.base.errors import NotAllowedError, NotFoundError, RefusedError
from archivist.features.team.accounts import passwords, people, sessions
from archivist.features.team.accounts.database import DAY, Database, digest, now
from archivist.ui.web.roles import EVERY_REPO, Role

INVITATION_LIFETIME = 7 * DAY
RESET_LIFETIME = DAY


@dataclass(frozen=True)
class Invitation:
    person: people.Person | None  # None for a link that makes an admin, whose name is yet to be chosen.
    recovery: str | None


def link_to(base_url: str, secret: str) -> str:
    return f"{base_url.rstrip('/')}/invitations/{secret}"


def invite(
    store: Database,
    name: str,
    email: str = "",
    role: Role = Role.NONE,
    repo: str = EVERY_REPO,
    *,
    by: str | None = None,
) -> str:
    """Makes the account at once, so that roles can be set before its owner arrives."""
    with store.writing() as db:
        people.add(db, name, email, is_admin=role is Role.ADMIN)
        if role is not Role.ADMIN:
            people.grant(db, name, repo, role)
        return _issue(db, name, INVITATION_LIFETIME, by)


def renew(store: Database, name: str, *, by: str | None = None) -> str:
    """Replaces any earlier link. The present password holds until this one is used."""
    with store.writing() as db:
        person = people.existing(db, name)
        if person.is_disabled:
            raise RefusedError(f"{person.name} is disabled.", "Enable the account first.")
        if person.issuer:
            raise RefusedError(f"{person.name} signs in through a provider, and has no password here.")
        return _issue(db, person.name, RESET_LIFETIME if person.has_password else INVITATION_LIFETIME, by)


def withdraw(store: Database, name: str) -> None:
    with store.writing() as db:
        db.execute("DELETE FROM invitations WHERE person = ?", (people.existing(db, name).name,))


def for_an_admin(store: Database, request: str = "") -> str | None:
    """A secret while there is no admin, or for an operator's `request` that has not been used yet."""
    recovery = digest(request) if request else None
    with store.writing() as db:
        db.execute("DELETE FROM invitations WHERE person IS NULL")
        is_spent = db.execute("SELECT 1 FROM recoveries WHERE digest = ?", (recovery,)).fetchone()
        if people.admins(db) and (recovery is None or is_spent):
            return None
        return _issue(db, None, RESET_LIFETIME, recovery=recovery)


def look_up(store: Database, secret: str) -> Invitation:
    with store.reading() as db:
        return _valid(db, secret)


def accept(store: Database, secret: str, password: str, name: str = "", email: str = "") -> str:
    """The secret of a new session. `name` and `email` count only on a link that makes an admin."""
    invited = look_up(store, secret).person
    name = invited.name if invited else name.strip()
    passwords.check_password(password, name)
    hashed = passwords.hash_password(password)
    with store.writing() as db:
        invitation = _valid(db, secret)  # Again, since someone else may have been quicker.
        if invitation.person is None:
            _make_admin(db, name, email)
        if invitation.recovery:
            db.execute("INSERT OR IGNORE INTO recoveries VALUES (?)", (invitation.recovery,))
        db.execute("DELETE FROM invitations WHERE digest = ?", (digest(secret),))
        sessions.replace_password(db, name, hashed)
        return sessions.start(db, name)


def _make_admin(db: sqlite3.Connection, name: str, email: str) -> None:
    if (person := people.find(db, name)) is None:
        people.add(db, name)
    elif person.issuer:
        # Whoever took this name through the provider would become an admin too.
        raise RefusedError(f"{person.name} belongs to someone who signs in through a provider.", "Choose another name.")
    db.execute(
        "UPDATE people SET is_admin = 1, is_disabled = 0, email = coalesce(nullif(?, ''), email) WHERE name = ?",
        (people.checked_email(email), name),
    )


def _issue(
    db: sqlite3.Connection, name: str | None, lifetime: int, by: str | None = None, recovery: str | None = None
) -> str:
    if by is not None and by not in people.admins(db):  # They were disabled while their request was under way.
        raise NotAllowedError("Only an admin may do this.")
    secret = secrets.token_urlsafe(32)
    db.execute("DELETE FROM invitations WHERE person = ? OR expires_at <= ?", (name, now()))
    row = (digest(secret), name, recovery, now() + lifetime, by)
    db.execute("INSERT INTO invitations (digest, person, recovery, expires_at, made_by) VALUES (?, ?, ?, ?, ?)", row)
    return secret


def _valid(db: sqlite3.Connection, secret: str) -> Invitation:
    query = "SELECT person, recovery FROM invitations WHERE digest = ? AND expires_at > ?"
    row = db.execute(query, (digest(secret), now())).fetchone()
    if row is None or (row["person"] is None and row["recovery"] is None and people.admins(db)):
        raise NotFoundError(
            "This link has been used, has expired, or was replaced or withdrawn.",
            "Ask an admin for a new one. If there is no admin yet, restart the server and look in its log.",
        )
    return Invitation(row["person"] and people.existing(db, row["person"]), row["recovery"])
