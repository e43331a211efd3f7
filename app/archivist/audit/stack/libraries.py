"""Tools and libraries that memory relies on but the repo has dropped, and ones that it bans but the repo depends on."""

import posixpath
import re
from collections.abc import Iterator

from archivist.audit.commands.doubts import Doubt, Proof
from archivist.audit.commands.launchers import is_fetched
from archivist.audit.commands.wording import is_order, is_plain, sentence_around
from archivist.audit.manifests.declared import declared_in, words_for
from archivist.audit.manifests.formats import is_within
from archivist.audit.manifests.history import ManifestHistory
from archivist.audit.manifests.index import Manifests
from archivist.audit.manifests.packages import canonical
from archivist.audit.manifests.tools import dependency_called, library_names, rivals_of
from archivist.audit.manifests.usage import Usage
from archivist.audit.passages import Passage
from archivist.audit.stack.dropped import Drop, Drops
from archivist.audit.stack.mentions import Mention, mentions_of, relies_on_any
from archivist.audit.stack.replacing import replacement
from archivist.audit.stack.wording import is_declared
from archivist.audit.subject import Subject
from archivist.memory.kinds import folder_of

_BAN = re.compile(
    r"(?:\b(?:never|do not|don['’]t|must not) (?:use|add|install|import)|不要使用|禁止使用)[* ]{0,3}(?:the )?`?"
    r"(?P<name>@?[a-z][\w./-]{0,60}?)`?(?: (?:library|package|crate|gem))?\*{0,2}"
    r"(?=[.!]?$|[.!;] |[。；！]|(?:[,，]| [-–—]) ?(?:use|prefer|we|使用)| \(use)",
    re.I,
)
_EXCEPTION = re.compile(r"\b(?:except|unless|only|legacy|existing|new|in|for|when|inside|outside|migrat\w+)\b", re.I)


def dropped_tools(subject: Subject, passage: Passage) -> Iterator[Doubt]:
    drops, usage = subject.derived(Drops), subject.derived(Usage)
    for mention in mentions_of(passage, drops.candidates):
        if mention.command and is_fetched(mention.command.words):
            continue
        drop = drops.of(mention.word, folder_of(passage.path))
        if drop and (mention.needs_install or not usage.is_used(mention.word, drop.scope)):
            heir = drops.heir(drop)
            if _is_meant(passage, mention, drop, heir):
                yield _doubt(subject, passage, mention, drop, heir)


def _is_meant(passage: Passage, mention: Mention, drop: Drop, heir: str | None) -> bool:
    """Whether the entry relies on the tool here and now. A command does, and prose may only compare or recall it."""
    if mention.command:
        return True
    companions = {word for name in declared_in(drop.edit.path, drop.edit.before) or () for word in words_for(name)}
    others = {*rivals_of(mention.word), *(words_for(heir) if heir else ())} - companions
    return is_plain(passage, *mention.span) and not relies_on_any(passage, frozenset(others))


def _doubt(subject: Subject, passage: Passage, mention: Mention, drop: Drop, heir: str | None) -> Doubt:
    typed, edit, command = passage.entry.text[slice(*mention.span)], drop.edit, mention.command
    before, _ = sentence_around(passage, *mention.span)
    is_asserted = is_order(passage, *command.span) if command else is_declared(passage, before)
    # Skills name tools that any project may have. So may memory, if only a package that is now gone had this one.
    is_remote = not edit.after and not is_within(folder_of(passage.path), posixpath.dirname(edit.path))
    is_general = subject.memory.is_on_demand(passage.path) or (is_remote and not (is_asserted or mention.is_code))
    return Doubt(
        command.span if command else mention.span,
        (command.words[0].start if command else mention.span[0], mention.span[1]),
        mention.word,
        f"This {'runs' if command else 'names'} {typed}, which is no longer a dependency.",
        f"It was removed from {edit.path} {edit.cause.when}." + (f" That change added {heir}." if heir else ""),
        is_asserted,
        edit.cause,
        Proof.TOO_SLIGHT if is_general and not command else Proof.STANDING,
        replacement(drop, heir) if heir else None,
        "Name what replaced it, or delete the mention.",
        proof=subject.derived(ManifestHistory).proof(edit, drop.name, heir or ""),
    )


def unlisted_libraries(subject: Subject, passage: Passage) -> Iterator[Doubt]:
    """A well-known library that the repo never had, beside one that does the same job."""
    folder, usage = folder_of(passage.path), subject.derived(Usage)
    for mention in () if subject.memory.is_on_demand(passage.path) else mentions_of(passage, library_names()):
        word, rivals = mention.word, rivals_of(mention.word)
        before, _ = sentence_around(passage, *mention.span)
        if not rivals or not is_declared(passage, before):
            continue
        if (
            usage.is_installed(word)
            or relies_on_any(passage, frozenset(rivals))
            or subject.derived(Drops).of(word, folder)
        ):
            continue
        packages = subject.derived(Manifests).packages_around(folder)
        in_use = ((package, dependency_called(package, rival)) for package in packages for rival in rivals)
        evidence = next((f"{package.path} depends on {name}." for package, name in in_use if name), "")
        if evidence and not usage.is_used(word):
            message = f"This names {passage.entry.text[slice(*mention.span)]}, which no manifest lists."
            yield Doubt(mention.span, mention.span, word, message, evidence, is_asserted=True)


def broken_bans(subject: Subject, passage: Passage) -> Iterator[Doubt]:
    """Only an outright ban counts: "Never use axios in components" leaves room for the dependency."""
    folder = folder_of(passage.path)
    for ban in _BAN.finditer(passage.entry.text):
        name, (before, after) = canonical(ban["name"]), sentence_around(passage, *ban.span())
        if _EXCEPTION.search(f"{before} {after}") or not (name in library_names() or "`" in ban[0]):
            continue
        above = [each for each in subject.derived(Manifests).packages_around(folder) if is_within(folder, each.folder)]
        for package in (each for each in above if each.folder == above[0].folder):
            if dependency := dependency_called(package, name):
                yield Doubt(
                    ban.span(),
                    ban.span(),
                    f"ban on {name}",
                    f"This bans {ban['name']}, which is a dependency.",
                    f"{package.path} depends on {dependency}.",
                    is_asserted=True,
                    advice="Remove the dependency, say where it is still allowed, or delete the ban.",
                )
                break
