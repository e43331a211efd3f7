import os
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import pytest

from archivist.base.errors import (
    ArchivistError,
    BadInputError,
    NotAllowedError,
    NotFoundError,
    RefusedError,
    WriteError,
)
from archivist.compare.secrets import find_secrets, mask
from archivist.features.team.accounts import invitations, oidc, open_accounts, passwords, people, sessions, tokens
from archivist.features.team.accounts.database import ACCOUNTS_FILE, DAY, MIGRATIONS, digest, now
from archivist.features.team.accounts.throttle import PER_ADDRESS, PER_NAME, WINDOW, Throttle, ThrottledError
from archivist.store.schema import migrate
from archivist.ui.web.roles import Role
from tests.team_support import PASSWORD, add_person


def succeeding(work, arguments):
    """How many of these calls, all made at once, succeed."""

    def attempt(argument):
        with suppress(ArchivistError):
            work(argument)
            return True
        return False

    with ThreadPoolExecutor(len(arguments)) as pool:
        return sum(pool.map(attempt, arguments))


def test_the_file_is_private_and_holds_no_secret(store):
    link = invitations.invite(store, "reviewer")
    secrets = [link, PASSWORD, invitations.accept(store, link, PASSWORD), tokens.create(store, "reviewer", "agent")]
    secrets.append(invitations.renew(store, "reviewer"))
    data = store.path.read_bytes()
    assert b"$argon2id$" in data
    assert [secret for secret in secrets if secret.encode() in data] == []
    with store.reading() as db:
        assert db.execute("PRAGMA journal_mode").fetchone()[0] == "delete"
    if os.name == "posix":
        assert store.path.stat().st_mode & 0o777 == 0o600
        store.path.chmod(0o644)
        assert open_accounts(store.path.parent).store.path.stat().st_mode & 0o777 == 0o600


def test_a_newer_or_damaged_file_is_refused_untouched(store):
    with closing(sqlite3.connect(store.path)) as db:
        db.execute("PRAGMA user_version = 99")
    for data, error in ((store.path.read_bytes(), RefusedError), (b"not a database" * 99, WriteError)):
        store.path.write_bytes(data)
        with pytest.raises(error, match=r"accounts\.sqlite3"):
            open_accounts(store.path.parent)
        assert store.path.read_bytes() == data


def test_a_link_of_the_first_format_outlives_the_upgrade(home):
    (home / "archivist").mkdir()
    with closing(sqlite3.connect(home / "archivist" / ACCOUNTS_FILE, isolation_level=None)) as db:
        migrate(db, "", MIGRATIONS[:1])
        db.execute("INSERT INTO people (name, email, created_at) VALUES ('late', '', 0)")
        db.execute("INSERT INTO invitations VALUES (?, 'late', NULL, ?)", (digest("link"), now() + DAY))
    store = open_accounts(home / "archivist").store
    assert invitations.look_up(store, "link").person.name == "late"
    with store.reading() as db:
        assert [row["made_by"] for row in db.execute("SELECT made_by FROM invitations")] == [None]
    for name in ("stays", "leaves"):
        add_person(store.path.parent, name, admin=True)
    people.set_disabled(store, "leaves", True)
    with pytest.raises(NotFoundError):
        invitations.look_up(store, "link")
    with pytest.raises(NotAllowedError):
        invitations.renew(store, "late", by="leaves")


def test_password_rules():
    weak = ("", "short one", "x" * 300, "a" * 12, "123456789012", "Password1234!", "reviewer2024!", "tulip-tulip-")
    for password in weak:
        with pytest.raises(BadInputError):
            passwords.check_password(password, "reviewer")
    for password in (PASSWORD, "the reviewer likes plums", "秋の果樹園で李がゆっくり熟す", "830194726153"):
        passwords.check_password(password, "reviewer")
    assert passwords.matches(passwords.hash_password("caf\u00e9"), "cafe\u0301")


def test_names_and_addresses_are_plain_and_names_unique(store):
    invitations.invite(store, "reviewer")
    for name in ("", "REVIEWER", "two words", "-dash", "a/b", "r\u0435viewer", "line\n", "x" * 41):
        with pytest.raises(BadInputError):
            invitations.invite(store, name)
    with pytest.raises(BadInputError, match="e-mail"):
        invitations.invite(store, "viewer", "a@example.com>\nSigned-off-by: b")
    assert [person.name for person in people.everyone(store)] == ["reviewer"]
    assert open_accounts(store.path.parent).email_of("reviewer") == "reviewer@archivist.invalid"


def test_a_link_used_by_many_at_once_makes_one_admin(store):
    secret = invitations.for_an_admin(store)
    assert succeeding(lambda name: invitations.accept(store, secret, PASSWORD, name), list("abcdef")) == 1
    assert len(people.everyone(store)) == 1


def test_two_admins_cannot_remove_each_other(store):
    for name in ("first", "second"):
        add_person(store.path.parent, name, admin=True)
    invitations.invite(store, "absent", role=Role.ADMIN)
    assert succeeding(lambda name: people.set_disabled(store, name, True), ["first", "second"]) == 1


def test_links_sessions_and_tokens_expire(store, advance):
    session = invitations.accept(store, invitations.invite(store, "viewer"), PASSWORD)
    reset, invitation = invitations.renew(store, "viewer"), invitations.invite(store, "late")
    brief, lasting = tokens.create(store, "viewer", "brief", days=7), tokens.create(store, "viewer", "lasting")
    advance(DAY)
    with pytest.raises(NotFoundError):
        invitations.look_up(store, reset)
    assert invitations.look_up(store, invitation).person.name == "late"
    assert sessions.holder(store, session).name == tokens.holder(store, brief).name == "viewer"
    advance(13 * DAY)
    with pytest.raises(NotFoundError):
        invitations.look_up(store, invitation)
    assert (sessions.holder(store, session), tokens.holder(store, brief)) == (None, None)
    assert tokens.holder(store, lasting).name == "viewer"


def test_a_token_is_recognised_as_a_secret(store):
    invitations.invite(store, "proposer")
    token = tokens.create(store, "proposer", "agent")
    assert [secret.kind for secret in find_secrets(f"- Use `{token}` here.")] == ["an Archivist token"]
    assert token[5:] not in mask(token)
    assert find_secrets("Tokens start with arcv_, as in arcv_0123.") == []


def test_the_admin_link_does_not_promote_whoever_took_the_name_through_a_provider(store):
    secret = invitations.for_an_admin(store)
    session = oidc.sign_in(store, oidc.Identity("https://id.example.com", "1", "admin"))
    with pytest.raises(RefusedError, match="provider"):
        invitations.accept(store, secret, PASSWORD, "admin")
    assert not sessions.holder(store, session).is_admin


def test_one_subject_at_two_issuers_is_two_people(store):
    issuers = ("https://a.example.com", "https://b.example.com", "https://a.example.com")
    started = [oidc.sign_in(store, oidc.Identity(issuer, "1", "<名前>")) for issuer in issuers]
    assert [sessions.holder(store, secret).name for secret in started] == ["user", "user-2", "user"]


def guess(throttle, name, address):
    with suppress(BadInputError), throttle.attempt(name, address):
        raise BadInputError("Wrong.")


@pytest.mark.parametrize(
    ("guesses", "stopped", "free"),
    [
        ([("Admin", "here")] * 5, ("admin", "here"), ("admin", "there")),
        ([("admin", str(number)) for number in range(PER_NAME)], ("admin", "new"), ("viewer", "0")),
        ([(str(n), f"2001:db8::{n}") for n in range(PER_ADDRESS)], ("new", "2001:db8::ffff"), ("0", "2001:db8:1::")),
    ],
)
def test_guessing_is_stopped_for_a_while(guesses, stopped, free):
    clock = [0]
    throttle = Throttle(lambda: clock[0])
    for each in guesses:
        guess(throttle, *each)
    with throttle.attempt(*free):
        pass
    with pytest.raises(ThrottledError, match="15 minutes"):
        guess(throttle, *stopped)
    clock[0] += WINDOW
    guess(throttle, *stopped)


def test_signing_in_neither_counts_against_an_address_nor_clears_it():
    throttle = Throttle(lambda: 0)
    for number in range(PER_ADDRESS):
        with throttle.attempt("viewer", "office"):
            pass
        guess(throttle, str(number), "office")
    with pytest.raises(ThrottledError):
        guess(throttle, "admin", "office")
