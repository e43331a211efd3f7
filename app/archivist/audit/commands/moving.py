"""Commands that a change moved to another task runner, as from make to just."""

import re
from collections.abc import Iterator

from archivist.audit.commands.builds import BUILDERS
from archivist.audit.commands.calls import Call, calls_in
from archivist.audit.commands.lookup import Removal
from archivist.audit.commands.mending import Remedy, Rewrite
from archivist.audit.commands.shell import commands_in
from archivist.audit.commands.wording import is_disowned
from archivist.audit.manifests import runners
from archivist.audit.manifests.history import ManifestHistory
from archivist.audit.manifests.index import Manifests
from archivist.audit.manifests.targets import Files
from archivist.audit.passages import Passage
from archivist.audit.subject import Subject
from archivist.audit.witness import Witness

_RUNNERS = {"make": runners.MAKE, "just": runners.JUST, "task": runners.TASK}
_MISE = "mise run"


def moved_to_another_runner(subject: Subject, call: Call, removal: Removal) -> Remedy | None:
    """If the change that removed a name gave it to one other runner in the same folder."""
    name, folder = call.name.text, removal.edit.path.rpartition("/")[0]
    manifests, before = subject.derived(Manifests), subject.derived(Witness).just_before(removal.edit.cause)
    files = {program: runner.file_names for program, runner in _RUNNERS.items() if runner is not call.runner}
    heirs = [
        program
        for program, names in (files | {_MISE: ("mise.toml", ".mise.toml")}).items()
        if (path := manifests.first_in(folder, names))
        and _defines(program, path, manifests.text(path) or "", name)
        and not _defines(program, path, subject.derived(ManifestHistory).text_at(before, path), name)
    ]
    if len(heirs) != 1 or not call.program:
        return None
    old, new = f"{call.program} {name}", f"{heirs[0]} {name}"

    def rewrites(passage: Passage) -> Iterator[Rewrite]:
        for command in commands_in(passage) if name in passage.entry.text else ():
            is_call = any((one.program, one.name.text) == (call.program, name) for one in calls_in(command.words))
            if is_call and not is_disowned(passage, *command.span):
                # Each runner takes options and variables in its own way.
                is_bare = " ".join(word.text for word in command.words) == old and new not in passage.entry.text
                yield Rewrite(command.words[0].start, command.words[-1].end, new if is_bare else None)

    return Remedy(f"Use {new}", re.compile(rf"\b{re.escape(old)}(?![\w:-])"), rewrites)


def _defines(program: str, path: str, text: str, name: str) -> bool:
    if program == _MISE:
        return any(target.name == name for target, _ in BUILDERS["mise"].read(path, text))
    return name in _RUNNERS[program].read(Files([path], {path: text}.get), path).bodies
