"""Scripts, targets and entry points that no manifest defines."""

from collections.abc import Iterator
from functools import partial

from archivist.audit.commands.doubts import Doubt, check_entry, check_files
from archivist.audit.commands.lookup import place_of
from archivist.audit.commands.members import missing_crates, missing_members, turbo_filters
from archivist.audit.commands.programs import may_run_own_code, missing_modules
from archivist.audit.commands.scripts import mentions_in, missing_script
from archivist.audit.commands.tasks import missing_tasks
from archivist.audit.passages import Passage
from archivist.audit.subject import Rule, Subject

_ID = "stale-command"
_EXPLANATION = """\
Finds a script, target or entry point that memory says to run, but that no manifest defines. An agent that tries it
fails, and then guesses at another command or skips the step.

For example, memory says `npm run test:unit`, and package.json has since renamed that script to `test`.

It is a warning in three cases:

- A commit, or a change in the work tree, removed the name while the entry stood.
- The name once existed, and the entry says to run it.
- The entry says to run it, and the manifest that it must mean lists all of its names, without this one.

Anything else is a hint. Skills, subagents and commands are often written for any project, so only the first case counts
in them.

It reads package.json (with npm, pnpm, Yarn and Bun workspaces), Makefiles, justfiles, Taskfiles, deno.json,
composer.json, Cargo.toml, noxfile.py, and the entry points and tasks in pyproject.toml. Nothing is run. It follows
`cd`, `-C`, `--filter` and `-w`, the memory file's folder, and any folder that a heading names.

For mise, tox, turbo, nx, Gradle, Maven, Rake and Cargo's aliases, it reports only a task, project, profile or plugin
that a change removed, since plugins and a person's own settings can add more. It also reports Gradle, Maven, nx or
turbo itself, once a change has deleted the last of its files.

It leaves alone built-in subcommands, programs that a dependency supplies, placeholders, bans, change logs, and a name
that another package defines when nothing says that it is meant to run here. A Makefile that computes its rules or
forwards its goals is reported as not checked.

The fix puts in the new name throughout the file, when git shows a rename or one name differs only in spelling or by a
typo. It also follows a name that the same change moved to make, just, Task or mise. Otherwise, correct the command
or delete the entry.
"""


def _doubts(subject: Subject, passage: Passage) -> Iterator[Doubt]:
    for command, calls in mentions_in(passage):
        if may_run_own_code(command) and place_of(subject, passage, command):
            yield from missing_modules(subject, passage, command)
            yield from missing_crates(subject, passage, command)
        yield from missing_tasks(subject, passage, command)
        yield from missing_members(subject, passage, command, turbo_filters(command))
        for call in calls:
            yield from missing_members(subject, passage, command, call.filters, call.folder)
            place = place_of(subject, passage, command, call.folder)
            if place and (doubt := missing_script(subject, passage, command, call, place)):
                yield doubt


RULE = Rule(
    _ID,
    "A script, target or entry point that no manifest defines",
    _EXPLANATION,
    partial(check_files, _ID, _doubts),
    partial(check_entry, _ID, _doubts),
)
