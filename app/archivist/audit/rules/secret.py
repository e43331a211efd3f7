"""A credential in a memory file."""

from collections.abc import Iterator

from archivist.audit.file_secrets import secrets_in
from archivist.audit.finding import Finding, Fix, Severity
from archivist.audit.inactive import ARCHIVE, TEMPLATE, inactive_files
from archivist.audit.passages import passages_of
from archivist.audit.subject import Rule, Subject
from archivist.base.encoding import split_lines
from archivist.compare.secret_proof import is_made_up, is_random
from archivist.compare.secrets import Secret, find_secrets, mask
from archivist.memory.discovery import MemoryFile
from archivist.memory.document import Document

_GUESSED = ("a password", "a key or token", "a password in a URL", "a JSON web token")
_NO_PROGRAM = ("", "bash", "sh", "shell", "zsh", "console", "powershell", "cmd", "env", "dotenv", "ini", "text")
_AT_THIS_MACHINE = ("@localhost", "@127.0.0.1")
_STAND_IN = "REDACTED"
_PER_FILE = 50


def check(subject: Subject) -> Iterator[Finding]:
    for file in subject.memory.files:
        text = file.document.text
        secrets = [secret for secret in secrets_in(file.document) if not text.startswith(("...", "…"), secret.end)]
        masked = split_lines(mask(text)) if secrets else []
        if len(secrets) > _PER_FILE:
            subject.could_not_check(f"{file.path} holds {len(secrets):,} secrets, of which {_PER_FILE} are listed.")
        for secret in secrets[:_PER_FILE]:
            line = len(split_lines(text[: secret.start + 1]))
            severity = _severity(subject, file, line, secret)
            yield Finding(
                RULE.id,
                severity,
                file.path,
                line,
                f"This line holds what looks like {secret.kind}, which goes to the model with the file.",
                masked[line - 1].strip()[:300],
                about=secret.kind,
                fixes=tuple(_removal(file.document, line, is_guess=severity is not Severity.ERROR)),
                advice="Revoke it, since it stays in git's history and in past chats. Say where the new one is kept.",
            )


def _severity(subject: Subject, file: MemoryFile, line: int, secret: Secret) -> Severity:
    text, entry = file.document.text, file.document.entry_at(line)
    value = text[secret.start : secret.end]
    if secret.kind not in _GUESSED:
        return Severity.HINT if is_made_up(value) else Severity.ERROR
    # A skill teaches by sample programs. Its commands are run, though.
    in_sample = file.is_on_demand and entry and entry.language.lower().partition(" ")[0] not in _NO_PROGRAM
    if in_sample or file.path in subject.derived(inactive_files) or text.startswith(_AT_THIS_MACHINE, secret.end):
        return Severity.HINT
    return Severity.WARNING if is_random(value) else Severity.HINT


def _removal(document: Document, line: int, is_guess: bool) -> Iterator[Fix]:
    """Taking out a word that only looks like a secret would spoil the entry, so that is never the default."""
    for passage in passages_of(document):
        if passage.entry.line <= line <= passage.entry.end_line:
            text = passage.entry.text
            for secret in reversed(find_secrets(text)):
                text = text[: secret.start] + _STAND_IN + text[secret.end :]
            yield Fix("Take the secret out", (passage.reworded(text).masked(),), is_choice=is_guess)
            return


RULE = Rule(
    "secret",
    "A key, token or password in a memory file",
    """\
A memory file is sent to the model in every chat, and is usually committed too. A key in an issuer's own format is an
error. A random value whose place gives it away, as in `mysql -pX`, `DB_PASS=X` or "the password is X", is a warning.
The rule also reads comments and front matter. The secret itself is never shown in full.

It is a hint where the value is made of words, as a type's or a model's name is, and where a key counts (`1234567`) or
says that it is a sample. In a template, an archive or a skill's sample program, only an issuer's format is more than a
hint. It leaves alone placeholders such as `your-api-key`, keys cut short with `...`, names of variables, and stock
passwords for local services.

The fix takes the secret out of the entry. Revoke it as well, since it stays in git's history.
""",
    check,
    counts_in=(TEMPLATE, ARCHIVE),  # A key leaks wherever it lies, though a fixture's is made for it.
)
