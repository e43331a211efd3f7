"""Recognising credentials, so that they are never written to memory or shown in full."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from archivist.compare.secret_places import has_cue, placed_secrets, secrets_below
from archivist.compare.secret_values import is_password, is_stand_in

MASK = "[masked secret]"

_TOKENS = {
    "an AWS access key": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "a GitHub token": r"gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{40,}",
    "a GitLab token": r"glpat-[\w-]{20,}",
    "a Slack token": r"xox[abprs]-[\w-]{16,}|hooks\.slack\.com/services/T\w+/B\w+/\w{20,}",
    "a chat bot's token": r"discord(?:app)?\.com/api/webhooks/\d+/[\w-]{40,}|\d{8,10}:AA[\w-]{33}",
    "a Stripe key": r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}|whsec_[A-Za-z0-9]{24,}",
    "a Google key": r"AIza[\w-]{35}|GOCSPX-[\w-]{24,}|ya29\.[\w-]{30,}",
    "an API key": r"sk-(?=[\w-]{0,200}\d)(?=[\w-]{0,200}[A-Za-z0-9]{12})[\w-]{24,}"
    r"|(?:gsk|xai|pplx|hf|r8)[_-][A-Za-z0-9]{32,}|SG\.[\w-]{20,24}\.[\w-]{40,}",
    "a package registry token": r"npm_[A-Za-z0-9]{36}|pypi-[\w-]{50,}|dckr_pat_[\w-]{24,}",
    "an Archivist token": r"arcv_[0-9a-f]{48}",
    "a JSON web token": r"eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{16,}",
}
# A token starts a word, or follows the underscore of Markdown emphasis.
_WORD_START = r"(?:(?<![\w-])|(?<=(?<![\w-])_))"
_TOKEN = re.compile(_WORD_START + "(?:" + "|".join(f"({pattern})" for pattern in _TOKENS.values()) + ")", re.ASCII)
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
    r"(?:[\s>]{0,40}+(?:Proc-Type|DEK-Info|Version|Comment):[^\r\n]{0,200}+){0,3}"
    r"(?:[\s>]|\\[rn]){0,40}+([A-Za-z0-9+/=]{20}[A-Za-z0-9+/=\s>\\]*)"
)
_URL_PASSWORD = re.compile(r"://[^\s/:@]{0,100}:([^\s/@]{1,200})@([\w.-]+)")
_LOCAL_HOST = re.compile(r"localhost|127\.0\.0\.1|[^.]+|(?:.*\.)?example\.\w+")
# What every token holds. Looking for it first spares most prose the slow pattern.
_LONG_WORD = re.compile(r"[\w-]{16}", re.ASCII)
_TOKEN_BYTES = re.sub(rb"[\w.+/=:-]", b"x", bytes(range(256)))  # A table that turns each byte of a token to x.


@dataclass(frozen=True)
class Secret:
    kind: str  # With its article, to fit into a sentence.
    start: int
    end: int


def may_hold_secret(text: str) -> bool:
    """A far quicker test than `find_secrets`, which misses nothing that it would find."""
    data = text.encode("ascii", "replace")
    return "://" in text or b"x" * 20 in data.translate(_TOKEN_BYTES) or has_cue(text)


def find_secrets(text: str) -> list[Secret]:
    secrets: list[Secret] = []
    for secret in sorted(
        _candidates(text) if may_hold_secret(text) else (), key=lambda found: (found.start, -found.end)
    ):
        if not secrets or secret.start >= secrets[-1].end:
            secrets.append(secret)
        elif secret.end > secrets[-1].end:
            secrets[-1] = replace(secrets[-1], end=secret.end)
    return secrets


def mask(text: str) -> str:
    """`text` with each secret hidden. Line breaks survive, so line numbers still hold."""
    parts, position = [], 0
    for secret in find_secrets(text):
        hidden = text[secret.start : secret.end]
        hint = hidden[:4] if _TOKEN.match(hidden) else ""
        parts += [text[position : secret.start], hint, re.sub(r"[^\r\n]+", MASK, hidden)]
        position = secret.end
    return "".join(parts) + text[position:]


def _candidates(text: str) -> Iterator[Secret]:
    for start, line in _likely_lines(text, _LONG_WORD.search):
        for found in _TOKEN.finditer(text, start, start + len(line)):
            if not re.search(r"your[_-]|x{8}|placeholder", found[0], re.IGNORECASE):
                yield Secret(list(_TOKENS)[(found.lastindex or 1) - 1], *found.span())
    for found in _PRIVATE_KEY.finditer(text):
        yield Secret("a private key", found.start(1), found.start(1) + len(found[1].rstrip("> \t\r\n")))
    for found in _URL_PASSWORD.finditer(text):
        is_stock = is_stand_in(found[1]) or found[1].isupper()
        if not is_stock and (is_password(found[1]) or not _LOCAL_HOST.fullmatch(found[2])):
            yield Secret("a password in a URL", *found.span(1))
    yield from (Secret(*found) for found in secrets_below(text))
    commands = text.replace("\\\r\n", "   ").replace("\\\n", "  ")  # A continued line is one, at the same offsets.
    for start, line in _likely_lines(commands, has_cue):
        yield from (Secret(kind, start + first, start + last) for kind, first, last in placed_secrets(line))


def _likely_lines(text: str, is_likely: Callable[[str], object]) -> Iterator[tuple[int, str]]:
    """Each with its offset, for slow patterns that never span lines."""
    start = 0
    for line in text.split("\n") if is_likely(text) else ():
        if is_likely(line):
            yield start, line
        start += len(line) + 1
