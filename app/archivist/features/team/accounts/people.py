"""Accounts and their roles."""

import json
import re
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass

from archivist.base.errors import BadInputError, NotFoundError, RefusedError
from archivist.features.team.accounts.database import Database, now
from archivist.ui.web.roles import Role

LONGEST_NAME = 40
GRANTS = "(SELECT json_group_object(repo, role) FROM grants WHERE grants.person = people.name) AS grants"

# Names and addresses go into commits and logs, and two names must never look alike.
_NAME = re.compile(rf"[A-Za-z0-9][A-Za-z0-9._-]{{0,{LONGEST_NAME - 1}}}")
_EMAIL = re.compile(r"[\w.+'=-]{1,64}@[\w.-]{1,189}")
_PEOPLE = f"""
SELECT *, {GRANTS},
    (SELECT issuer FROM identities WHERE person = name) AS issuer,
    (SELECT subject FROM identities WHERE person = name) AS subject,
    (SELECT max(expires_at) FROM invitations WHERE person = name AND expires_at > :now) AS invited_until,
    (SELECT made_by FROM invitations WHERE person = name AND expires_at > :now) AS invited_by
FROM people WHERE :name IS NULL OR name = :name ORDER BY name
"""


@dataclass(frozen=True)
class Person:
    name: str
    email: str
    is_admin: bool
    is_disabled: bool
    has_password: bool
    grants: Mapping[str, Role]
    issuer: str | None  # With `subject`, for someone who signs in through a provider.
    subject: str | None
    invited_until: int | None
    invited_by: str | None  # Who made that link, if it is known.

    @property
    def can_sign_in(self) -> bool:
        return not self.is_disabled and (self.has_password or self.issuer is not None)

    @property
    def has_access(self) -> bool:
        return self.is_admin or bool(self.grants)


def everyone(store: Database) -> list[Person]:
    with store.reading() as db:
        return _people(db)


def person(store: Database, name: str) -> Person:
    with store.reading() as db:
        return existing(db, name)


def is_last_admin(store: Database, name: str) -> bool:
    with store.reading() as db:
        return admins(db) == [name]


def set_role(store: Database, name: str, repo: str, role: Role) -> None:
    with store.writing() as db:
        grant(db, existing(db, name).name, repo, role)


def set_email(store: Database, name: str, email: str) -> None:
    with store.writing() as db:
        db.execute("UPDATE people SET email = ? WHERE name = ?", (checked_email(email), existing(db, name).name))


def set_admin(store: Database, name: str, is_admin: bool) -> None:
    with store.writing() as db:
        if not is_admin:
            _keep_an_admin(db, name)
            _end_links_made_by(db, name)
        db.execute("UPDATE people SET is_admin = ? WHERE name = ?", (is_admin, existing(db, name).name))


def set_disabled(store: Database, name: str, is_disabled: bool) -> None:
    """Disabling ends every way in for good, so that enabling again revives nothing that may have leaked."""
    with store.writing() as db:
        if is_disabled:
            _keep_an_admin(db, name)
            _end_links_made_by(db, name)
            for table in ("sessions", "tokens", "invitations"):
                db.execute(f"DELETE FROM {table} WHERE person = ?", (name,))
        db.execute("UPDATE people SET is_disabled = ? WHERE name = ?", (is_disabled, existing(db, name).name))


def find(db: sqlite3.Connection, name: str) -> Person | None:
    return next(iter(_people(db, name)), None)


def existing(db: sqlite3.Connection, name: str) -> Person:
    if found := find(db, name):
        return found
    raise NotFoundError("There is no account of that name.")


def add(db: sqlite3.Connection, name: str, email: str = "", is_admin: bool = False) -> None:
    if not _NAME.fullmatch(name):
        raise BadInputError(
            f"A name has up to {LONGEST_NAME} of the characters A-Z, a-z, 0-9, dot, dash and underscore, "
            "and starts with a letter or digit."
        )
    if find(db, name):
        raise BadInputError(f"There is already an account named {name}.", "Choose another name.")
    db.execute(
        "INSERT INTO people (name, email, is_admin, created_at) VALUES (?, ?, ?, ?)",
        (name, checked_email(email), is_admin, now()),
    )


def grant(db: sqlite3.Connection, name: str, repo: str, role: Role) -> None:
    if role is Role.ADMIN:
        raise BadInputError("Admin is not a role in a repo.", "Make the account an admin instead.")
    db.execute("DELETE FROM grants WHERE person = ? AND repo = ?", (name, repo))
    if role is not Role.NONE:
        db.execute("INSERT INTO grants VALUES (?, ?, ?)", (name, repo, int(role)))


def admins(db: sqlite3.Connection) -> list[str]:
    """Those who can act as one. An admin who has only been invited may never arrive."""
    return [each.name for each in _people(db) if each.is_admin and each.can_sign_in]


def grants_from(text: str) -> dict[str, Role]:
    return {repo: Role(role) for repo, role in json.loads(text).items()}


def role_named(label: str) -> Role:
    if label.upper() not in Role.__members__:
        raise BadInputError("That is not a role.", f"Choose one of {', '.join(role.label for role in Role)}.")
    return Role[label.upper()]


def is_email(text: str) -> bool:
    return _EMAIL.fullmatch(text) is not None


def checked_email(email: str) -> str:
    if (email := email.strip()) and not is_email(email):
        raise BadInputError("That is not an e-mail address.", "Give one such as name@example.com, or none.")
    return email


def _keep_an_admin(db: sqlite3.Connection, name: str) -> None:
    if admins(db) == [own := existing(db, name).name]:
        raise RefusedError(f"{own} is the last admin who can sign in.", "Make someone else an admin first.")


def _end_links_made_by(db: sqlite3.Connection, name: str) -> None:
    """Whoever made a link may have kept it. One whose maker is not known may be any admin's."""
    if existing(db, name).is_admin:
        db.execute("DELETE FROM invitations WHERE made_by = ? OR (made_by IS NULL AND person IS NOT NULL)", (name,))


def _people(db: sqlite3.Connection, name: str | None = None) -> list[Person]:
    return [
        Person(
            row["name"],
            row["email"],
            bool(row["is_admin"]),
            bool(row["is_disabled"]),
            row["password"] is not None,
            grants_from(row["grants"]),
            row["issuer"],
            row["subject"],
            row["invited_until"],
            row["invited_by"],
        )
        for row in db.execute(_PEOPLE, {"name": name, "now": now()})
    ]
