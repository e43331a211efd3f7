"""Scripts, targets and entry points that a command names and its manifest lacks."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

from archivist.audit.commands.calls import Call, calls_in, is_placeholder
from archivist.audit.commands.doubts import Doubt, Proof
from archivist.audit.commands.lookup import Lookup, Place, Removal, place_of
from archivist.audit.commands.mending import Remedy, Rewrite
from archivist.audit.commands.moving import moved_to_another_runner
from archivist.audit.commands.shell import CODE_SPAN, Command, Word, commands_in
from archivist.audit.commands.successors import Successor, listed, successor_of
from archivist.audit.commands.wording import is_disowned, is_order
from archivist.audit.manifests import runners
from archivist.audit.manifests.formats import folders_up, known
from archivist.audit.manifests.history import ManifestHistory
from archivist.audit.manifests.index import Manifests, is_sample
from archivist.audit.manifests.packages import canonical
from archivist.audit.manifests.runners import Runner
from archivist.audit.manifests.targets import Targets
from archivist.audit.passages import Passage
from archivist.audit.subject import Subject
from archivist.audit.witness import Witness
from archivist.memory.kinds import folder_of

_NOUNS = {"script": runners.NODE, "target": runners.MAKE, "recipe": runners.JUST}
_IN_FOLDER = re.compile(r"\b(?:[Ii]n|[Ff]rom) (?:the )?`([\w.~/-]{1,200})`")


@dataclass(frozen=True)
class _Gap:
    """A name that no manifest within the command's reach defines."""

    name: str
    applicable: list[Targets]  # The likeliest first.
    searched: list[Targets]  # The same, or all of the repo's if none is within reach.
    elsewhere: list[Targets]  # Those out of reach that do define it.
    is_aimed: bool  # The command itself says where it runs.


def mentions_in(passage: Passage) -> Iterator[tuple[Command, list[Call]]]:
    for command in commands_in(passage):
        calls = [call for call in calls_in(command.words) if _is_literal(call.name.text)]
        if command.in_prose:
            calls = [replace(call, needs_history=call.name.text.isalpha()) for call in calls]
        yield command, calls
    text = passage.entry.text
    for span in CODE_SPAN.finditer(text):  # Such as "the `lint` script".
        noun = re.match(r" (?:npm |make )?(script|target|recipe)\b", text[span.end() : span.end() + 14])
        if noun and _is_literal(span[2]):
            name = Word(span[2], span.start(2))
            yield Command((name,), span.span(2)), [Call(_NOUNS[noun[1]], "", name, needs_history=True)]


def _is_literal(name: str) -> bool:
    return bool(re.fullmatch(r"[a-z_][\w:-]*(?<![:-])", name, re.ASCII)) and not is_placeholder(name)


def missing_script(subject: Subject, passage: Passage, command: Command, call: Call, place: Place) -> Doubt | None:
    gap = _gap(subject, call, place)
    if gap is None or (call.needs_history and not gap.searched):
        return None
    if unsure := next((targets for targets in gap.searched if targets.unknown), None):
        if not call.needs_history and not gap.elsewhere:
            subject.could_not_check(f"Some commands were not checked against {unsure.path}: {unsure.unknown}.")
        return None
    removal = _removal(subject, passage, call, gap)
    if not (removal or _is_worth_a_hint(subject, call, place, gap)):
        return None
    if removal and not gap.is_aimed and _knows_of_move(subject, passage, gap, removal):
        needs = Proof.TOO_SLIGHT
    elif call.needs_history or (gap.elsewhere and not gap.is_aimed):
        needs = Proof.STANDING  # The word may mean something else, or be meant for that other package.
    else:
        needs = Proof.NOTHING if _lists_all(call) and _is_meant(subject, passage, call, gap) else Proof.CAUSE
    successor = successor_of(gap.name, gap.searched, removal) if gap.name == call.name.text else None
    moved = moved_to_another_runner(subject, call, removal) if removal and not gap.elsewhere else None
    message, evidence = _described(call, gap, removal, successor)
    history, new_name = subject.derived(ManifestHistory), successor.name if successor else ""
    return Doubt(
        command.span,
        (command.words[0].start, call.name.end),
        f"{call.program} {gap.name}".strip(),
        message,
        evidence,
        is_order(passage, *command.span) and (gap.is_aimed or not gap.elsewhere),
        removal.edit.cause if removal else None,
        needs,
        _renaming(subject, call, gap, successor) if successor else moved,
        "Say where to run it." if gap.elsewhere else "Correct the command, or delete it.",
        topic=evidence,
        proof=history.proof(removal.edit, gap.name.rpartition("::")[2], new_name) if removal else None,
    )


def _gap(subject: Subject, call: Call, place: Place) -> _Gap | None:
    lookup, name = subject.derived(Lookup), call.name.text
    if call.may_be_program and lookup.is_program(name):
        return None
    applicable = lookup.applicable(call, place)
    if call.runner is runners.JUST and call.rest and any(_is_module(name, targets) for targets in applicable):
        inner = call.rest[0]
        name = f"{name}::{inner.text}" if _is_literal(inner.text) else name
    if any(targets.defines(name) or (call.is_further and targets.takes_arguments) for targets in applicable):
        return None
    # Yarn finds a script with a colon in any workspace, and Python's workspaces share one environment.
    is_shared = call.runner is runners.PYTHON or (call.program.startswith("yarn") and ":" in name and not call.filters)
    is_aimed = bool(place.is_stated or call.filters or call.file or call.is_recursive)
    everywhere = lookup.everywhere(call.runner)
    elsewhere = [targets for targets in everywhere if targets.defines(name)]
    if (is_aimed and not applicable) or (is_shared and elsewhere) or lookup.is_implicit(call, place):
        return None
    searched = applicable or [targets for targets in everywhere if not is_sample(targets.path)]
    return _Gap(name, applicable, searched, elsewhere, is_aimed)


def _is_module(name: str, targets: Targets) -> bool:
    return any(other.startswith(f"{name}::") for other in targets.bodies)


def _removal(subject: Subject, passage: Passage, call: Call, gap: _Gap) -> Removal | None:
    former = (posixpath.join(folder, call.runner.file_names[0]) for folder in folders_up(folder_of(passage.path)))
    sources = [source for targets in gap.applicable for source in targets.sources]
    sources = sources or [*former, *(targets.path for targets in gap.searched)]
    is_ambiguous = gap.elsewhere and not gap.is_aimed
    return subject.derived(Lookup).removal(call.runner, gap.name, sources[:1] if is_ambiguous else sources)


def _knows_of_move(subject: Subject, passage: Passage, gap: _Gap, removal: Removal) -> bool:
    """Whether the file has since come to name a folder that does define the name, perhaps as the place to work."""
    text, witness = "\n".join(passage.document.lines) if gap.elsewhere else "", subject.derived(Witness)
    folders = filter(None, (posixpath.dirname(targets.path) for targets in gap.elsewhere))
    return any(each in text and not witness.stood_before(removal.edit.cause, passage.path, each) for each in folders)


def _is_worth_a_hint(subject: Subject, call: Call, place: Place, gap: _Gap) -> bool:
    """For a name that history does not know."""
    name = call.name.text
    if call.needs_history or (call.is_further and name.isalpha() and name not in known("script-words")):
        return False
    if gap.elsewhere and not gap.is_aimed:
        folder = place.folders[0]
        return bool(folder and gap.applicable) and posixpath.dirname(gap.applicable[0].path) == folder
    if call.runner in (runners.PYTHON, runners.HATCH):
        packages = (package for package in subject.derived(Manifests).packages if package.ecosystem == "python")
        is_own = any(each.name and f"{canonical(name)}-".startswith(f"{canonical(each.name)}-") for each in packages)
        has_scripts = call.program in ("pdm run", "hatch run", "rye run", "pipenv run")
        return bool(gap.searched) and (is_own or (has_scripts and _is_script_name(name)))
    return bool(gap.searched) or _is_script_name(name)


def _is_script_name(name: str) -> bool:
    return ":" in name or re.split(r"[-_]", name)[0] in known("script-words")


def _lists_all(call: Call) -> bool:
    """Whether the runner takes only names from its manifest, or this one cannot be an installed program's."""
    return not call.may_be_program or (call.runner is not runners.PYTHON and _is_script_name(call.name.text))


def _is_meant(subject: Subject, passage: Passage, call: Call, gap: _Gap) -> bool:
    """Whether a manifest is certainly the one. A section whose commands mostly fail is about some other project."""
    places = (found[1].strip("/") for found in _IN_FOLDER.finditer(passage.entry.text))
    if not gap.applicable or not all(map(subject.tree.exists, places)):
        return False
    known_names, unknown_names = subject.derived(_Sections).names(passage, call.runner)
    return gap.is_aimed or len(unknown_names) <= len(known_names) + 1


class _Sections:
    """The names that each section of a file asks of a runner."""

    def __init__(self, subject: Subject) -> None:
        self._lookup = subject.derived(Lookup)
        self._passages = defaultdict(list)
        for passage in subject.passages:
            self._passages[passage.path, passage.statement.headings].append(passage)
        self._names: dict[tuple[str, tuple[str, ...], Runner], tuple[set[str], set[str]]] = {}

    def names(self, passage: Passage, runner: Runner) -> tuple[set[str], set[str]]:
        """Those that some manifest of the repo defines, and the rest."""
        section = (passage.path, passage.statement.headings)
        if (*section, runner) not in self._names:
            calls = (call for other in self._passages[section] for _, calls in mentions_in(other) for call in calls)
            names = {
                call.name.text
                for call in calls
                if call.runner is runner and not call.needs_history and _lists_all(call)
            }
            manifests = self._lookup.everywhere(runner)
            defined = {name for name in names if any(targets.defines(name) for targets in manifests)}
            self._names[*section, runner] = defined, names - defined
        return self._names[*section, runner]


def _described(call: Call, gap: _Gap, removal: Removal | None, successor: Successor | None) -> tuple[str, str]:
    """The message and the evidence."""
    name, noun = gap.name, call.runner.noun
    at_fault = (targets for targets in gap.searched if removal and removal.edit.path in targets.sources)
    main = next(at_fault, next(iter(gap.searched), None))
    facts = []
    if removal and successor and successor.is_certain:
        facts.append(f"`{name}` was renamed to `{successor.name}` {removal.edit.cause.when}.")
    elif removal:
        facts.append(f"`{name}` was removed from {removal.edit.path} {removal.edit.cause.when}.")
    if main is None:
        facts.append(f"The repo has no {call.runner.file_names[0]}.")
    else:
        facts.append(f"{main.path} defines {listed(name, list(main.bodies)) or f'no {noun}s'}.")
    if gap.elsewhere:
        facts.append(f"{gap.elsewhere[0].path} does define `{name}`.")
    typed, lacks = f"{call.program} {name}".strip(), f"{main.path} does not define" if main else "nothing defines"
    return f"`{typed}` names {'an' if noun[0] == 'e' else 'a'} {noun} that {lacks}.", " ".join(facts)


def _renaming(subject: Subject, call: Call, gap: _Gap, successor: Successor) -> Remedy:
    old, new = gap.name, successor.name
    # A name such as `test:unit` means the script wherever it stands. One such as `test` does so only in a command.
    is_distinctive = not old.isalpha() and not gap.elsewhere
    program = "" if is_distinctive else re.escape(f"{call.program} ".lstrip() or "`")
    mention = re.compile(rf"(?<![\w:./@-]){program}{re.escape(old)}(?![\w/-]|[:.]\w)")

    def rewrites(passage: Passage) -> Iterator[Rewrite]:
        if old not in passage.entry.text:
            return
        judged = set()
        for command, calls in mentions_in(passage):
            for other in (other for other in calls if other.name.text == old):
                judged.add(other.name.start)
                place = other.runner is call.runner and place_of(subject, passage, command, other.folder)
                there = place and _gap(subject, other, place)
                if (
                    there
                    and any(each.defines(new) for each in there.searched)
                    and not is_disowned(passage, *command.span)
                ):
                    # `pnpm audit` would start pnpm's own command, and not a script of that name.
                    needs_run = new in known("built-in", other.program) or other.program == "npm"
                    yield Rewrite(other.name.start, other.name.end, f"run {new}" if needs_run else new)
        for span in CODE_SPAN.finditer(passage.entry.text) if is_distinctive else ():
            if span[2] == old and span.start(2) not in judged and not is_disowned(passage, *span.span(2)):
                yield Rewrite(*span.span(2), new)

    return Remedy(f"Use {call.program} {new}".replace("  ", " "), mention, rewrites, successor.is_certain)
