"""Tasks, projects and profiles that a change took from a build tool's files."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property, partial

from archivist.audit.commands.builds import BUILDERS, Builder
from archivist.audit.commands.calls import is_placeholder, split_arguments
from archivist.audit.commands.doubts import Doubt, Proof
from archivist.audit.commands.launchers import launched
from archivist.audit.commands.lookup import Removal, place_of
from archivist.audit.commands.mending import Remedy, Rewrite
from archivist.audit.commands.shell import CODE_SPAN, Command, Word, commands_in
from archivist.audit.commands.successors import Successor, listed, successor_of
from archivist.audit.commands.wording import is_disowned, is_order
from archivist.audit.manifests.formats import folders_up
from archivist.audit.manifests.history import ManifestHistory
from archivist.audit.manifests.index import Manifests, is_sample
from archivist.audit.manifests.losses import Losses, matching, words_in
from archivist.audit.manifests.packages import canonical
from archivist.audit.manifests.readers.builds import ANY, Target
from archivist.audit.manifests.targets import Targets
from archivist.audit.manifests.usage import Usage
from archivist.audit.passages import Passage
from archivist.audit.subject import Subject


class _Build:
    """All of a repo's files for one tool. A name counts whichever of them defines it."""

    def __init__(self, subject: Subject, builder: Builder) -> None:
        self._subject, self._builder = subject, builder
        self._removals: dict[Target, Removal | None] = {}
        manifests, self.defined = subject.derived(Manifests), dict[Target, str]()
        for path in filter(matching(builder.globs).search, sorted(subject.tree.files)):
            found = self._read(path, manifests.text(path) or "")
            self.defined |= found
            if any(target.name == ANY for target in found):
                subject.could_not_check(f"Some commands were not checked against {path}: not all of it could be read.")

    def names(self, noun: str) -> dict[str, str]:
        return {target.name: body for target, body in self.defined.items() if target.noun == noun}

    def removal(self, target: Target) -> Removal | None:
        if target in self.defined or Target(target.noun, ANY) in self.defined:
            return None
        if target not in self._removals:
            removal = next(self._search(target), None)
            trace = canonical(self._builder.trace.format(target.name))
            is_about = removal and trace and self._subject.derived(Usage).is_used(trace)
            self._removals[target] = None if is_about else removal
        return self._removals[target]

    def _search(self, target: Target) -> Iterator[Removal]:
        parts = "|".join(map(re.escape, canonical(target.name).split(":")))
        words = filter(re.compile(rf"(?:^|\.)(?:{parts})(?:$|\.|-maven)").search, self._losses.words)
        for edit in self._losses.edits(words, _is_own):
            before, after = self._read(edit.path, edit.before), self._read(edit.path, edit.after)
            if target in before and target not in after:
                added = {new.name: body for new, body in after.items() if new.noun == target.noun and new not in before}
                yield Removal(edit, before[target], added)

    @cached_property
    def _losses(self) -> Losses:
        return Losses(self._subject, self._builder.name, matching(self._builder.globs).search, words_in)

    def _read(self, path: str, text: str) -> dict[Target, str]:
        return dict(self._builder.read(path, text.replace("\r\n", "\n"))) if text else {}


def _is_own(path: str) -> bool:
    """The folders below one of tasks are parts of their names."""
    return not is_sample(path.partition("tasks/")[0])


_BUILDS = {builder: partial(_Build, builder=builder) for builder in BUILDERS.values()}


def _asked(command: Command) -> Iterator[tuple[Builder, Target, Word]]:
    program, *rest = launched(command.words)[0]
    if builder := BUILDERS.get(program.text.rpartition("/")[2]):
        for noun, word in builder.asked(split_arguments(builder.name, rest)):
            if re.fullmatch(r"[\w@][\w:./-]*", word.text) and not is_placeholder(word.text):
                yield builder, Target(noun, word.text), word


def _abandoned(subject: Subject, passage: Passage, command: Command) -> Doubt | None:
    """A build tool whose own files a change deleted."""
    program, *rest = launched(command.words)[0]
    builder = BUILDERS.get(program.text.rpartition("/")[2])
    if not (rest and builder and builder.needs) or subject.derived(Manifests).named(*builder.needs):
        return None
    place = place_of(subject, passage, command)
    folders = folders_up(place.folders[0]) if place else ()
    paths = [posixpath.join(folder, name) for folder in folders for name in builder.needs]
    if not (paths and (cause := subject.derived(ManifestHistory).deletion(paths))):
        return None
    return Doubt(
        command.span,
        (command.words[0].start, rest[0].end),
        builder.name,
        f"This runs {builder.name}, but the repo no longer builds with it.",
        f"It has no {builder.needs[0]}. The last such file was deleted {cause.when}.",
        is_order(passage, *command.span),
        cause,
        Proof.STANDING,
        advice="Correct the command, or delete it.",
    )


def missing_tasks(subject: Subject, passage: Passage, command: Command) -> Iterator[Doubt]:
    if doubt := _abandoned(subject, passage, command):
        yield doubt
        return
    for builder, target, word in _asked(command):
        build = subject.derived(_BUILDS[builder])
        if (removal := build.removal(target)) and place_of(subject, passage, command):
            (noun, name), edit, names = target, removal.edit, build.names(target.noun)
            successor = successor_of(name, [Targets(edit.path, names)], removal)
            others = f" There {'are' if len(names) > 1 else 'is'} {listed(name, list(names))}." if names else ""
            yield Doubt(
                command.span,
                (command.words[0].start, word.end),
                f"{builder.name} {name}",
                f"The {noun} `{name}` is no longer defined for {builder.name}.",
                f"It was removed from {edit.path} {edit.cause.when}.{others}",
                is_order(passage, *command.span),
                edit.cause,
                Proof.STANDING,
                _renaming(builder, target, successor) if successor else None,
                "Correct the command, or delete it.",
                proof=subject.derived(ManifestHistory).proof(
                    edit, name.rpartition(":")[2], successor.name.rpartition(":")[2] if successor else ""
                ),
            )


def _renaming(builder: Builder, old: Target, successor: Successor) -> Remedy:
    is_distinctive = not (old.name.isalpha() and old.name.islower())
    program = "" if is_distinctive else rf"{builder.name}\w? (?:\S+ )?"
    mention = re.compile(rf"(?<![\w./@-]){program}{re.escape(old.name)}(?![\w/-])")

    def rewrites(passage: Passage) -> Iterator[Rewrite]:
        for command in commands_in(passage) if old.name in passage.entry.text else ():
            for other, target, word in _asked(command):
                if (other, target) == (builder, old) and not is_disowned(passage, *command.span):
                    yield Rewrite(word.start, word.end, successor.name)
        for span in CODE_SPAN.finditer(passage.entry.text) if is_distinctive else ():
            if span[2] == old.name and not is_disowned(passage, *span.span(2)):
                yield Rewrite(*span.span(2), successor.name)

    return Remedy(f"Use {successor.name}", mention, rewrites, successor.is_certain)
