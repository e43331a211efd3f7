"""Whether a value in memory and a line of code speak of the same thing. A common word is not enough."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal
from enum import Enum, auto

from archivist.audit.manifests.declared import words_for
from archivist.audit.manifests.formats import is_within
from archivist.audit.names.mentions import is_distinctive
from archivist.audit.values.claims import Claim
from archivist.audit.values.definitions import Definition
from archivist.audit.values.sources import is_manifest, is_settings, is_version_module, may_set_a_port
from archivist.audit.values.versions import is_runtime, tells_of_that_version
from archivist.audit.values.words import plain_name, words_of
from archivist.memory.kinds import folder_of

# A key may have these beyond what the entry says: "line length" spells `max-line-length`.
_OPTIONAL = frozenset({"default", "max", "ms", "sec", "second", "minute", "byte", "char"})
_OWN_VERSION = frozenset({"", "app", "project", "current"})


class Tie(Enum):
    NAME = auto()  # The entry has the very name.
    WORDS = auto()  # It spells the name out.
    PORT = auto()
    DEPENDENCY = auto()  # The number follows the name of something that a manifest gives a version.
    RELEASE = auto()  # It may be the project's own version.

    @property
    def is_version(self) -> bool:
        return self in (Tie.DEPENDENCY, Tie.RELEASE)


class Ties:
    """Definitions, indexed by whatever a claim could call them."""

    def __init__(self, definitions: Iterable[Definition]) -> None:
        self._index: dict[tuple[Tie, str], list[Definition]] = defaultdict(list)
        for definition in definitions:
            for handle in set(_handles(definition)):
                self._index[handle].append(definition)

    def of(self, claim: Claim) -> tuple[Tie, list[Definition]] | None:
        """The strongest tie that the claim has, and all that it is tied to in that way."""
        for tie, handles in (
            (Tie.PORT, [""] if claim.is_port else []),
            (Tie.DEPENDENCY, [name for name in map(plain_name, _versioned(claim)) if name]),
            (Tie.NAME, [name for name in map(plain_name, claim.names) if name]),
            (Tie.WORDS, sorted(claim.words) if claim.value.count(".") < 2 else []),
            (Tie.RELEASE, [""] if claim.value.count(".") == 2 else []),
        ):
            found = (one for handle in dict.fromkeys(handles) for one in self._index.get((tie, handle), ()))
            if tied := [one for one in dict.fromkeys(found) if _fits(tie, claim, one)]:
                return tie, tied
        return None


def _versioned(claim: Claim) -> tuple[str, ...]:
    """What the claim may give the version of. A runtime's is judged by `versions.py`, unless it is an exact one."""
    name, is_exact = claim.neighbour, claim.value.count(".") == 2
    last = name.rpartition(" ")[2]
    if not is_exact and (is_runtime(last) or (not claim.line.is_code and tells_of_that_version(claim.before))):
        return ()
    return name, last, last.rpartition("/")[2]


def _handles(definition: Definition) -> Iterator[tuple[Tie, str]]:
    keys, value = definition.keys, definition.value
    for name in (key.rpartition(".")[2] for key in keys):
        is_marked = name.isupper() or any(f"{name}{quote}," in definition.text for quote in "\"'")  # As a flag is.
        if is_distinctive(name) or is_marked or is_settings(definition.path):
            yield Tie.NAME, plain_name(name)
    if definition.is_word:
        return
    if _is_port(definition) and may_set_a_port(definition.path):
        yield Tie.PORT, ""
    if value.count(".") == 2 and _is_own_version(definition):
        yield Tie.RELEASE, ""
    elif is_dependency(definition):
        yield from ((Tie.DEPENDENCY, plain_name(name)) for key in keys for name in _package_names(key))
    elif is_settings(definition.path):
        yield from [(Tie.WORDS, word) for word in words_of(own_key(definition)) if word not in _OPTIONAL][:1]


def is_dependency(definition: Definition) -> bool:
    """Whether it has the look of a version in a manifest, or is called one in other settings, such as a Makefile."""
    is_version = "." in definition.value or re.search(r"(?i)version|toolchain|^\s*FROM|image:", definition.text)
    is_pinned = is_settings(definition.path) and "." in definition.value and "version" in words_of(own_key(definition))
    return (is_pinned or (is_manifest(definition.path) and bool(is_version))) and not definition.is_word


def _package_names(key: str) -> tuple[str, ...]:
    """`pestphp/pest` is Pest and `laravel/framework` is Laravel, but `@types/react` is not React."""
    owner, _, name = key.rpartition("/")
    return (key,) if owner == "@types" else (*words_for(key), owner if name in ("core", "framework") else name)


def _is_port(definition: Definition) -> bool:
    is_named = any(not {"port", "listen", "addr", "expose"}.isdisjoint(words_of(key)) for key in definition.keys)
    return is_named and definition.value.isdigit() and 1024 <= int(definition.value) < 2**16


def _is_own_version(definition: Definition) -> bool:
    path, key = definition.path, definition.keys[-1]
    is_named = "version" in words_of(key) and plain_name(key) in _OWN_VERSION
    return is_named and (is_version_module(path) or (is_manifest(path) and len(definition.keys) == 1))


def own_key(definition: Definition) -> str:
    """The name that is defined, among keywords, types and calls: the first of those with the most words."""
    return max((key.rpartition(".")[2] for key in definition.keys), key=lambda key: len(words_of(key)))


def key_meant(claim: Claim, definition: Definition) -> str:
    """The name on the defining line that the entry comes closest to."""
    said = set(words_of(claim.before + claim.after))
    return max(definition.keys, key=lambda key: (len(said.intersection(words_of(key))), key == own_key(definition)))


def _fits(tie: Tie, claim: Claim, definition: Definition) -> bool:
    folder, home = folder_of(claim.line.path), posixpath.dirname(definition.path)
    if claim.is_word != definition.is_word or (tie is Tie.WORDS and not _spells(claim, definition)):
        return False
    if tie is Tie.RELEASE and not is_version_module(definition.path):
        return is_within(folder, home)
    # A name means the same all over the repo. Looser ties hold only in the part that the memory file speaks for.
    return tie in (Tie.NAME, Tie.PORT) or is_within(folder, home) or is_within(home, folder)


def _spells(claim: Claim, definition: Definition) -> bool:
    """It takes two words. In a manifest, the tool whose table holds the key may be the second."""
    words = set(words_of(own_key(definition)))
    if not words - claim.words <= _OPTIONAL:
        return False
    if len(words & claim.words - {"default"}) > 1:
        return True
    table = words_of(definition.section) if is_manifest(definition.path) else ()
    return any(part.endswith(word) for word in claim.words - words if len(word) > 3 for part in table if part != "tool")


def agrees(tie: Tie, claim: Claim, value: str) -> bool:
    """ "Vite 5" agrees with 5.4.2, and "30s" with 30000."""
    if claim.is_word or not value[0].isdigit():
        return claim.value.lower() == value.lower()
    if not tie.is_version:
        return claim.scale_to(value) is not None
    return all(said == real for said, real in zip(claim.value.split("."), [*value.split("."), *"000"], strict=False))


def restated(tie: Tie, claim: Claim, old: str, new: str) -> str | None:
    """The new value in the claim's own unit and style. None if it does not come out even."""
    if claim.is_word:  # Whatever explains a switch would be turned on its head.
        return None if new.lower() in ("true", "false") else new
    if tie.is_version:
        return ".".join(new.split(".")[: claim.value.count(".") + 1])
    scale = claim.scale_to(old) or 1
    if scale == 1 and ("." in new or "," not in claim.written):
        return new
    number = Decimal(new) / scale if new.count(".") < 2 else None
    if number is None or number * 10 % 1:
        return None
    return format(number.normalize(), ",f" if "," in claim.written else "f")
