"""Details that identify a person. Only forms that can hardly be anything else count."""

import re
from collections.abc import Callable
from dataclasses import dataclass

_ROLES = re.compile(
    r"git|no-?reply|support|security|info|admin|root|help|hello|contact|team|dev|devs|ops|oncall|ci|bot|sales|billing"
    r"|abuse|privacy|legal|alerts?|users?|name|you|your|me|email|test\d*|demo|foo|someone|ubuntu|deploy|john|jane"
)
_NOT_MAIL = re.compile(
    r"(?:^|\.)(?:example|acme|test|domain|company|noreply|gserviceaccount)\."
    r"|\.(?:example|test|invalid|local|localhost|internal|service|png|jpe?g|svg|webp|gif|js|ts|json|md|patch)$"
)
_HOME = re.compile(
    r"(?<![A-Za-z0-9_.~/-])(?:file://)?"
    r"(?:(?:(?:/mnt)?/[a-z])?/Users/|/home/|[A-Za-z]:[\\/]{1,2}Users[\\/]{1,2})(\w[\w.-]{1,63})"
)
_ACCOUNTS = re.compile(r"runner|node|vscode|app|linuxbrew|shared|public|user_?name|yourname|x+|alice|bob|agent|claude")
_SAMPLE_NAMES = frozenset({"alice", "bob", "john", "jane"})
_TEST_CARDS = re.compile(r"4(?:242|111|000|012)|5(?:555|105|200)|378282|371449|601111")


@dataclass(frozen=True)
class Detail:
    kind: str
    start: int
    end: int
    is_sensitive: bool  # Harmful in any file, where an address or a phone number may be there on purpose.


def _is_personal_address(text: str) -> bool:
    name, _, domain = text.lower().partition("@")
    return not (any(map(_ROLES.fullmatch, re.split(r"[.+_]|-(?!reply)", name))) or _NOT_MAIL.search(domain))


def _is_real_phone(text: str) -> bool:
    digits = re.sub(r"\D", "", text)
    return 10 <= len(digits) <= 15 and digits[-7:-4] != "555" and "555" not in digits[:4] and "234567" not in digits


def _is_real_card(text: str) -> bool:
    digits = re.sub(r"\D", "", text)
    luhn = sum(sum(divmod(int(digit) * (1 + at % 2), 10)) for at, digit in enumerate(reversed(digits)))
    return luhn % 10 == 0 and not _TEST_CARDS.match(digits)


_FORMS: tuple[tuple[str, str, Callable[[str], bool], bool], ...] = (
    (
        "a person's email address",
        r"(?<![\w.+/:-])(?<!ssh )[\w.+-]{1,64}@(?:[A-Za-z][\w-]{0,62}\.){1,5}[A-Za-z]{2,12}(?![\w/-]|\.\w|:\S)",
        _is_personal_address,
        False,
    ),
    (
        "a phone number",
        r"(?<![\w+.])(?:\+[1-9]\d{0,2}(?:[ -]\(?\d{1,5}\)?){2,5}|\(\d{3}\) \d{3}-\d{4})(?!\w)",
        _is_real_phone,
        False,
    ),
    (
        "a payment card number",
        r"(?<![\w-])(?<!\d )(?:[45]\d{3}(?:[ -]\d{4}){3}|3[47]\d\d[ -]\d{6}[ -]\d{5})(?![\w-]| \d)",
        _is_real_card,
        True,
    ),
    (
        "a social security number",
        r"(?i:\b(?:ssn|social security)\b)[^\d\n]{0,30}(?P<value>(?!000|666|9)\d{3}-\d\d-\d{4})\b",
        lambda text: text != "123-45-6789",
        True,
    ),
)


def find_personal_data(text: str) -> list[Detail]:
    details: list[Detail] = []
    for kind, pattern, is_real, is_sensitive in _FORMS:
        for found in re.finditer(pattern, text):
            start, end = found.span(found.lastgroup or 0)
            if is_real(text[start:end]) and not any(start < other.end and other.start < end for other in details):
                details.append(Detail(kind, start, end, is_sensitive))
    return sorted(details, key=lambda detail: detail.start)


def find_home_folders(text: str, *, with_sample_names: bool = False) -> list[Detail]:
    """The start of each path in a person's home folder. A placeholder's or a service's account is nobody's."""

    def is_person(name: str) -> bool:
        if with_sample_names and name in _SAMPLE_NAMES:
            return True
        return not (name.isdigit() or _ACCOUNTS.fullmatch(name) or any(map(_ROLES.fullmatch, re.split(r"[._-]", name))))

    homes = (found for found in _HOME.finditer(text) if is_person(found[1].lower()))
    return [Detail("a person's home folder", *found.span(), False) for found in homes]


def without_personal_data(text: str) -> str:
    for detail in reversed(find_personal_data(text)):
        text = f"{text[: detail.start]}REDACTED{text[detail.end :]}"
    return text
