"""A rule file that never loads: its globs match nothing, or no agent reads a file of that name."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, takewhile

from archivist.audit.agent_loading import RULE_READERS, folded, is_pointed_at, reaches
from archivist.audit.finding import Finding, Severity
from archivist.audit.passages import Passage
from archivist.audit.paths.history import Step, story
from archivist.audit.paths.repo_paths import Ground
from archivist.audit.subject import Rule, Subject
from archivist.audit.witness import Witness
from archivist.base import git
from archivist.memory.discovery import MemoryFile
from archivist.memory.globs import expand_braces, matches_any
from archivist.memory.kinds import SKIPPED_FOLDERS
from archivist.memory.scopes import GLOB_KEYS, Scope, Trigger, applies_everywhere, front_matter, rule_home, scope_of

_UNMODELLED = re.compile(r"^!|^~|\.\./|[\\|]|[?*+@!]\(|\[\^")  # Negation, other repos, escapes, extended globs.
_APPLY_TO = re.compile(r"---\s.{0,1000}?^applyTo:", re.MULTILINE | re.DOTALL)
_WILDCARD = re.compile(r"[*?\[{]")
_PATTERNS_TRIED = 200


def check(subject: Subject) -> Iterator[Finding]:
    misnamed, manual, unmatched = list(_wrong_suffixes(subject)), [], []
    for file in subject.memory.files:
        for name in (file.path, *file.aliases):
            agent, above = rule_home(name) or ("", "")
            if agent not in RULE_READERS:
                continue
            scope = scope_of(file.document, agent)
            if agent == "cursor" and name.endswith(".md"):
                if _is_orphan(subject, file) and not name.endswith("/RULE.md"):  # Some versions read that name.
                    misnamed.append(_misnamed(name, agent, ".mdc"))
            elif scope.trigger is Trigger.GLOBS and _matches_nothing(subject, scope, above):
                unmatched.append(_unmatched(subject, file, agent, scope, above))
                break
            elif scope.trigger is Trigger.GLOBS and (lost := list(_lost_globs(subject, file, agent, scope, above))):
                unmatched += lost
                break
            elif not file.document.front_matter_lines and scope.trigger is Trigger.MANUAL:
                manual += [] if is_pointed_at(subject, file.path) or file.aliases else [_manual(file, agent)]
    yield from unmatched
    yield from folded(misnamed, "{} more files are passed over for their names.")
    yield from folded(manual, "{} more rules have none either.")


def vet(subject: Subject, passage: Passage) -> Iterator[Finding]:
    """An entry that is put in such a file is never seen either."""
    file = subject.memory.file(passage.path)
    agent, above = rule_home(passage.path) or ("", "")
    if file and agent in RULE_READERS:
        scope = scope_of(file.document, agent)
        if scope.trigger is Trigger.GLOBS and _matches_nothing(subject, scope, above):
            yield _unmatched(subject, file, agent, scope, above)


def _is_orphan(subject: Subject, file: MemoryFile) -> bool:
    return not (subject.derived(reaches).agents(file.path) or is_pointed_at(subject, file.path))


def _wrong_suffixes(subject: Subject) -> Iterator[Finding]:
    """Files in a rules folder that discovery passes over, as the agent does."""
    for path in sorted(path for path in subject.tree.files if "/rules/" in path or "/instructions/" in path):
        agent = (rule_home(path) or ("",))[0]
        if subject.memory.file(path) or SKIPPED_FOLDERS.intersection(path.split("/")) or is_pointed_at(subject, path):
            continue
        if agent == "claude" and path.endswith(".mdc"):
            yield _misnamed(path, agent, ".md")
        is_plain = agent == "copilot" and path.endswith(".md") and not path.endswith(".instructions.md")
        if is_plain and _APPLY_TO.match(subject.tree.read_text(path) or ""):
            yield _misnamed(path, agent, ".instructions.md")


def _misnamed(path: str, agent: str, suffix: str) -> Finding:
    return Finding(
        RULE.id,
        Severity.WARNING,
        path,
        1,
        f"{RULE_READERS[agent]} never loads this rule, because its name does not end in `{suffix}`.",
        "No other memory file imports it or points to it.",
        about="name",
        advice=f"Rename it to `{posixpath.splitext(posixpath.basename(path))[0]}{suffix}`.",
    )


def _manual(file: MemoryFile, agent: str) -> Finding:
    return Finding(
        RULE.id,
        Severity.HINT,
        file.path,
        1,
        f"{RULE_READERS[agent]} loads this rule only when a person names it in the chat.",
        "It has no front matter to say when it applies.",
        about="front matter",
        advice=f"Add front matter with `{GLOB_KEYS.get(agent, 'globs')}` or a `description`.",
    )


def _matches_nothing(subject: Subject, scope: Scope, above: str) -> bool:
    if applies_everywhere(scope) or any(map(_UNMODELLED.search, scope.globs)):
        return False
    if any(count > _PATTERNS_TRIED for count in accumulate(len(expand_braces(glob)) for glob in scope.globs)):
        subject.could_not_check(f"A rule's scope of over {_PATTERNS_TRIED} patterns was not matched against the repo.")
        return False
    # Vendors differ on whether a nested rule's globs start from its own folder, so either counts.
    paths = [*(path.removeprefix(above) for path in subject.tree.files if above and path.startswith(above))]
    globs = [part for glob in scope.globs for part in dict.fromkeys((glob, *glob.split()))]
    if any(matches_any(glob, paths) or matches_any(glob, subject.tree.files) for glob in globs):
        return False
    if subject.derived(Ground).is_ignored(filter(None, (_fixed_part(glob.removeprefix("**/")) for glob in globs))):
        return False  # Output that is not built yet.
    unlisted = subject.derived(_ignored)
    return not any(matches_any(glob, unlisted) or _leads_out_of_sight(subject, glob, unlisted) for glob in globs)


def _ignored(subject: Subject) -> list[str]:
    return [path.rstrip("/") for path in git.ignored_paths(subject.tree.root)] if subject.tree.has_git else []


def _leads_out_of_sight(subject: Subject, glob: str, ignored: list[str]) -> bool:
    """Into an ignored folder, a submodule or a linked folder, whose files are not listed."""
    for pattern in expand_braces(glob):
        folder = pattern.removeprefix("./")
        while folder := posixpath.dirname(folder).strip("/"):
            if folder in ignored or folder in subject.tree.files:
                return True
    return False


def _fixed_part(glob: str) -> str:
    parts = glob.removeprefix("./").split("/")
    return "/".join(takewhile(lambda part: not _WILDCARD.search(part), parts)).strip("/")


def _fate(subject: Subject, glob: str, above: str) -> tuple[Step, ...]:
    """What became of the folder or file that a glob starts with, if that is gone."""
    ground, fixed = subject.derived(Ground), _fixed_part(glob)
    places = (above + fixed, fixed) if fixed else ()
    if any(map(ground.has, places)):
        return ()
    return next((ground.history.fate(place) for place in places if place in ground.had(place)), ())


def _lost_globs(subject: Subject, file: MemoryFile, agent: str, scope: Scope, above: str) -> Iterator[Finding]:
    """Among globs that match, one that does not may be waiting for its day, unless a change took its files away."""
    for glob in scope.globs[:_PATTERNS_TRIED]:
        steps = _fate(subject, glob, above)
        if not steps or not _matches_nothing(subject, replace(scope, globs=(glob,)), above):
            continue
        cause, new = steps[0].cause, steps[-1].new
        if not subject.derived(Witness).stood_before(cause, file.path, glob):
            continue
        lines = enumerate(file.document.lines[scope.line - 1 : file.document.front_matter_lines], scope.line)
        change = f"change `{_fixed_part(glob)}` to `{new}`" if new else "take the glob out"
        yield Finding(
            RULE.id,
            Severity.WARNING,
            file.path,
            next((number for number, line in lines if glob in line), scope.line),
            f"`{glob}` in this rule's scope no longer matches any file.",
            f"`{steps[0].old}` was {story(steps)}.",
            about=glob,
            advice=f"In `{GLOB_KEYS.get(agent, 'globs')}`, {change}.",
            cause=cause,
        )


def _unmatched(subject: Subject, file: MemoryFile, agent: str, scope: Scope, above: str) -> Finding:
    steps = next(filter(None, (_fate(subject, glob, above) for glob in scope.globs)), ())
    history = f" `{steps[0].old}` was {story(steps)}." if steps else ""
    described = front_matter(file.document).get("description")
    can_be_chosen = agent != "claude" and bool(described and described.values)
    # A rule for a kind of file that the repo lacks, unlike one for a folder that is gone, may be waiting for its day.
    is_spare = can_be_chosen and not any("/" in glob.removeprefix("**/") for glob in scope.globs)
    # Vendors do not say whether case counts.
    files = [path.lower() for path in subject.tree.files]
    is_spare |= any(matches_any(glob.lower(), files) for glob in scope.globs)
    named = " or ".join(f"`{glob}`" for glob in scope.globs[:5])
    effect = "is never attached by itself" if can_be_chosen else "never loads"
    return Finding(
        RULE.id,
        Severity.HINT if is_spare else Severity.WARNING,
        file.path,
        scope.line,
        f"This rule's scope matches no file, so it {effect}.",
        f"Nothing in the repo matches {named}.{history}",
        about=",".join(scope.globs),
        advice=f"Correct `{GLOB_KEYS.get(agent, 'globs')}`, or delete the rule if its files are gone.",
        cause=steps[0].cause if steps else None,
    )


RULE = Rule(
    "dead-scope",
    "A rule file whose scope matches nothing, or that can never load",
    """\
A scoped rule loads only when the agent works on a matching file: `paths` for Claude Code, `globs` for Cursor, `applyTo`
for Copilot. After `src/api/` is renamed, a rule for `src/api/**` is never seen again.

The rule also finds files that an agent passes over for their names, such as a `.md` file in `.cursor/rules/`, unless
another memory file points to them. A Cursor or Copilot rule with no front matter is a hint, and so is a scope that
would match in another case of letters.

While another of the rule's globs matches, it reports only one whose folder was renamed or deleted since the glob was
written. It leaves alone a glob for git-ignored files, and one that leads into a submodule or out of the repo.

Correct the glob with Edit in the dashboard, or rename the file.
""",
    check,
    vet,
)
