"""Commands and statements that name another package manager than the repo's."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from archivist.audit.commands.calls import calls_in
from archivist.audit.commands.doubts import Doubt, Proof
from archivist.audit.commands.launchers import launched
from archivist.audit.commands.lines import line_at
from archivist.audit.commands.lookup import home_folders, place_of
from archivist.audit.commands.mending import Remedy, Rewrite
from archivist.audit.commands.shell import Command, commands_in
from archivist.audit.commands.wording import is_disowned, is_order, is_plain
from archivist.audit.finding import Cause, Excerpt
from archivist.audit.manifests.formats import folders_up, is_within, table_at, texts_at, tool_table
from archivist.audit.manifests.history import ManifestHistory
from archivist.audit.manifests.index import Manifests, is_sample
from archivist.audit.manifests.runners import NODE
from archivist.audit.manifests.tools import dependency_called, family_of, managers_for, managers_in
from archivist.audit.passages import Passage
from archivist.audit.stack.translating import EXECUTORS, INSTALLS, translated_install, translated_run
from archivist.audit.subject import Subject
from archivist.audit.witness import Witness
from archivist.memory.document import EntryKind

_ANY_MANAGER = re.compile("npm|pnpm|yarn|bun|uv|poetry|pdm|pipenv")
_MANAGER = rf"[*`]{{0,3}}({_ANY_MANAGER.pattern})\b[*`]{{0,3}}"
_STATEMENT = re.compile(
    rf"(?:package manager|包管理器?)\W{{0,8}}(?:is )?{_MANAGER}"
    rf"|\b(?:uses?|using|install(?: dependencies| packages)? with) {_MANAGER}"
    r"(?=[.!]?$|[.;] |,? \(?(?:not|never|instead of|rather than)\b| (?:only|exclusively|workspaces)"
    r"| (?:as|for|to) (?:\w+ ){0,2}(?:package|dependenc))",
    re.I,
)
_DOES = {"run": "runs scripts with", "exec": "runs programs with", "name": "names"}
_FETCHERS = {"npx": "npm", "bunx": "bun"}
_ONLY_MANAGERS = ("pnpm", "yarn", "poetry", "pdm", "pipenv")  # The others are also runtimes, registries or installers.
_NAMED = re.compile(rf"(?<![\w./@-])(?:{_ANY_MANAGER.pattern})(?![\w/-]|\.\w)", re.I)


@dataclass(frozen=True)
class _Mismatch:
    said: str
    right: str
    folder: str  # Where the sign of the right one is.
    evidence: str


@dataclass(frozen=True)
class _Use:
    """A mention of the wrong manager."""

    mismatch: _Mismatch
    span: tuple[int, int]
    words: tuple[int, int]  # The manager's name, and a command's next word.
    rewrite: Rewrite
    verb: str = ""  # Empty for a statement, and "name" for any other mention in prose.
    packages: tuple[str, ...] = ()  # Those that it installs.


def wrong_managers(subject: Subject, passage: Passage) -> Iterator[Doubt]:
    for use in _uses(subject, passage):
        said, right = use.mismatch.said, use.mismatch.right
        if not use.verb:
            about, does = said, "says to use"
        elif use.verb in INSTALLS:
            about, does = f"{said} {use.verb}", "installs with"
        else:
            about, does = f"{said} {use.verb}", _DOES[use.verb]
        cause, proof = _cause(subject, use.mismatch)
        if use.verb in ("exec", "name") and not cause:
            continue
        is_sure = cause and not _is_harmless(subject, passage, use) and _was_right(subject, passage, use, cause)
        yield Doubt(
            use.span,
            use.words,
            about,
            f"This {does} {said}, but the repo uses {right}.",
            use.mismatch.evidence + (f" The repo left {said} {cause.when}." if cause else ""),
            not use.verb or is_order(passage, *use.span),
            cause,
            Proof.STANDING if is_sure else Proof.TOO_SLIGHT,
            _switch(subject, use.mismatch),
            f"Use {right} instead.",
            proof=proof,
        )


def _is_harmless(subject: Subject, passage: Passage, use: _Use) -> bool:
    """What is installed, or named in a skill, may be for another project. npx runs what any manager installed."""
    if use.verb == "name":
        return subject.memory.is_on_demand(passage.path)
    return bool(use.packages) or (use.mismatch.said, use.verb) == ("npm", "exec")


def _switch(subject: Subject, mismatch: _Mismatch) -> Remedy:
    def rewrites(passage: Passage) -> Iterator[Rewrite]:
        uses = (use for use in _uses(subject, passage) if use.mismatch == mismatch)
        return (use.rewrite for use in uses if not is_disowned(passage, *use.span))

    mention = re.compile(rf"\b{mismatch.said} (?:run|{'|'.join(INSTALLS)})\b")
    return Remedy(f"Use {mismatch.right}", mention, rewrites)


def _uses(subject: Subject, passage: Passage) -> Iterator[_Use]:
    text = passage.entry.text
    if not _ANY_MANAGER.search(text.lower()) and "npx" not in text:
        return
    yield from filter(None, (_command_use(subject, passage, command) for command in commands_in(passage)))
    stated = {found.span(found.lastindex or 0): found.span() for found in _STATEMENT.finditer(text)}
    for start, end in dict.fromkeys([*stated, *_bare_names(passage)]):
        if mismatch := _mismatch(subject, text[start:end].lower(), home_folders(subject, passage), is_stated=False):
            # "Use npm, not pnpm" and "npm 10" need more than one word changed.
            is_simple = not re.search(rf"(?i)\b{mismatch.right}\b|{mismatch.said}\W{{1,4}}\d", text)
            if span := stated.get((start, end)):
                yield _Use(mismatch, span, (start, end), Rewrite(start, end, mismatch.right if is_simple else None))
            else:  # It may tell of something that only that manager has.
                yield _Use(mismatch, (start, end), (start, end), Rewrite(start, end, None), "name")


def _bare_names(passage: Passage) -> list[tuple[int, int]]:
    """Where prose names one manager, and no other."""
    found = [] if passage.entry.kind is EntryKind.CODE else list(_NAMED.finditer(passage.entry.text))
    if len({name[0].lower() for name in found}) != 1 or found[0][0].lower() not in _ONLY_MANAGERS:
        return []
    in_commands = {word.start for command in commands_in(passage) if command.words[1:] for word in command.words}
    return [name.span() for name in found if name.start() not in in_commands and is_plain(passage, *name.span())]


def _command_use(subject: Subject, passage: Passage, command: Command) -> _Use | None:
    program, *rest = (word.text for word in command.words)
    said = _FETCHERS.get(program, program)
    if not (rest and family_of(said)) or {"-g", "--global", "--prefix", "-C", "--cwd", "--directory"} & {*rest}:
        return None
    verb = _verb(subject, command)
    packages = tuple(word for word in rest[1:] if not word.startswith("-")) if verb in INSTALLS else ()
    # People outside the repo install a published package as they please.
    if not verb or any(package.name in packages for package in subject.derived(Manifests).packages):
        return None
    place = place_of(subject, passage, command)
    mismatch = place and _mismatch(subject, said, place.folders, place.is_stated)
    if not mismatch or _knows_of(passage, mismatch.right, rest):
        return None
    if verb == "exec":
        rewrite = _translated_exec(subject, command, mismatch)
    else:
        rewrite = (translated_install if verb in INSTALLS else translated_run)(command.words, mismatch.right)
    words = command.words[0].start, command.words[1].end
    return _Use(mismatch, command.span, words, rewrite, verb, packages) if rewrite else None


def _verb(subject: Subject, command: Command) -> str:
    """One of `INSTALLS`, "run" for a script or "exec" for a dependency's program. Else it needs no lock file."""
    program, verb = (word.text for word in command.words[:2])
    if program in _FETCHERS or (verb == "exec" and family_of(program) == "node"):
        return "exec"
    if verb in INSTALLS or (family_of(program) == "python" and verb == "run"):
        return verb
    names = [call.name.text for call in calls_in(command.words) if call.runner is NODE]
    if not subject.derived(_script_names).isdisjoint(names):
        return "run"
    return "exec" if program in _ONLY_MANAGERS and names == [verb] else ""


def _translated_exec(subject: Subject, command: Command, mismatch: _Mismatch) -> Rewrite | None:
    """None unless it runs one of the project's own dependencies."""
    manifests, program = subject.derived(Manifests), launched(command.words)[0][0]
    package = manifests.package(path) if (path := manifests.first_in(mismatch.folder, ["package.json"])) else None
    if not (package and dependency_called(package, "typescript" if program.text == "tsc" else program.text)):
        return None
    has_options = any(word.text.startswith("-") for word in command.words if word.start < program.start)
    return Rewrite(command.words[0].start, program.start, None if has_options else f"{EXECUTORS[mismatch.right]} ")


def _knows_of(passage: Passage, manager: str, words: Sequence[str]) -> bool:
    """Whether the entry names the right manager too. A code block must give the same command with it."""
    name = next((word for word in words if word != "run"), "")
    job = "|".join(INSTALLS) if words[0] in INSTALLS else re.escape(name)
    same = rf" (?:run )?(?:{job})" if passage.entry.kind is EntryKind.CODE else ""
    return bool(re.search(rf"\b{manager}{same}\b", passage.entry.text))


def _script_names(subject: Subject) -> set[str]:
    return {name for package in subject.derived(Manifests).packages for name in package.scripts}


def _signs(manager: str) -> list[str]:
    return texts_at(table_at(tool_table(), "managers", family_of(manager) or ""), manager)


def _mismatch(subject: Subject, said: str, folders: Sequence[str], is_stated: bool) -> _Mismatch | None:
    """None if `said` is used anywhere that could be meant, or if no one manager is in use there."""
    manifests, family = subject.derived(Manifests), family_of(said) or ""
    others = [posixpath.dirname(path) for path in manifests.named(*_signs(said)) if not is_sample(path)]
    if not is_stated and any(is_within(other, folder) for other in others for folder in folders):
        return None
    found = [managers_for(manifests, folder, family) for folder in folders]
    if any(said in managers for managers in found) or len(found[0]) != 1:
        return None
    home = next(folder for folder in folders_up(folders[0]) if managers_in(manifests, folder, family))
    # An example with no lock file of its own may be installed with anything.
    if is_stated and home != folders[0] and is_sample(f"{folders[0]}/"):
        return None
    [(right, sign)] = found[0].items()
    return _Mismatch(said, right, home, f"{sign}, and there is no {_signs(said)[0]}.")


def _cause(subject: Subject, mismatch: _Mismatch) -> tuple[Cause | None, Excerpt | None]:
    """The change that deleted the manager's lock file, or took it out of package.json."""
    history = subject.derived(ManifestHistory)
    deleted = history.deletion(posixpath.join(mismatch.folder, name) for name in _signs(mismatch.said))
    declared = re.compile(rf'"packageManager"\s*:\s*"{mismatch.said}@')
    edit = history.ending(posixpath.join(mismatch.folder, "package.json"), declared.search)
    if edit and deleted in (None, edit.cause):
        return edit.cause, history.proof(edit, "packageManager")
    return deleted, None


def _was_right(subject: Subject, passage: Passage, use: _Use, cause: Cause) -> bool:
    """Whether the repo had yet to take up its present manager. A stray lock file never made a command right."""
    witness, history = subject.derived(Witness), subject.derived(ManifestHistory)
    written = witness.since(passage.path, line_at(passage, use.rewrite.start)[0])
    lock_files = [posixpath.join(use.mismatch.folder, name) for name in _signs(use.mismatch.right)]
    commits = (witness.just_before(cause), *([written.commit] if written else []))
    return not all(history.had_any(commit, lock_files) for commit in commits)
