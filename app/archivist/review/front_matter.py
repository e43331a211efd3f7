"""The fields that give a rule file its scope, without which most agents would never load it."""

import json
from collections.abc import Sequence

from archivist.base.encoding import strip_ending
from archivist.memory.document import Document
from archivist.memory.globs import expand_braces
from archivist.memory.kinds import FileKind, kind_of
from archivist.memory.loading.run import folder_served
from archivist.memory.scopes import Trigger, applies_everywhere, front_matter, rule_home, scope_of
from archivist.review.draft import Draft
from archivist.review.field_edits import front_matter_draft
from archivist.review.splice import Splice


def front_matter_for(path: str, sources: Sequence[Document | None]) -> list[Splice]:
    """Its entries keep the scope of the files that they come from. A new entry, with None, applies always."""
    agent, folder = rule_home(path) or ("", "")
    scopes = [_globs_within(folder, source) if source else [] for source in sources]
    globs = list(dict.fromkeys(glob for scope in scopes for glob in scope)) if all(scopes) else []
    fields = scope_fields(agent, globs)
    return [Splice(0, 0, ("---", *fields, "---"), blank_below=True)] if fields else []


def with_scope(document: Document, agent: str, globs: Sequence[str]) -> Draft | None:
    """The front matter with the agent's own fields for these globs, or for always. None if it says otherwise."""
    fields = front_matter(document)
    *lines, fence = map(strip_ending, document.lines[: document.front_matter_lines])
    for line in scope_fields(agent, [glob for each in globs for glob in expand_braces(each)]):
        key, _, value = line.partition(": ")
        if key not in fields:
            lines.append(line)
        elif not fields[key].values:
            lines[fields[key].line - 1] = line
        elif fields[key].values != (value,):
            return None
    return front_matter_draft(document, "\n".join((*lines, fence)))


def _globs_within(folder: str, source: Document) -> list[str]:
    """What `source` applies to, as seen from `folder`. Nothing if that is not just a part of the folder."""
    served = f"{folder_served(source.path)}/".lstrip("/")
    home = rule_home(source.path)
    scope = scope_of(source, home[0]) if home else None
    if scope and scope.trigger is Trigger.GLOBS and not applies_everywhere(scope):
        written = (glob.removeprefix("./") for each in scope.globs for glob in expand_braces(each))
        globs = [served + (glob if "/" in glob else f"**/{glob}") for glob in written]
    else:
        globs = [f"{served}**"] if kind_of(source.path) in (FileKind.INSTRUCTIONS, FileKind.RULES) else []
    is_part = all(glob.startswith(folder) and glob != f"{folder}**" for glob in globs)
    return [glob.removeprefix(folder) for glob in globs] if is_part else []


def scope_fields(agent: str, globs: list[str]) -> list[str]:
    joined = ",".join(globs)
    match agent:
        case "cursor":  # It reads the line itself, and would take quotes for part of a glob.
            return [f"globs: {joined}", "alwaysApply: false"] if globs else ["alwaysApply: true"]
        case "copilot":
            return [f"applyTo: {_quoted(joined or '**')}"]
        case "claude" | "cline" if globs:
            return ["paths:", *(f"  - {_quoted(glob)}" for glob in globs)]
        case "windsurf" | "antigravity":
            return ["trigger: glob", f"globs: {joined}"] if globs else ["trigger: always_on"]
        case "kiro" if globs:
            return ["inclusion: fileMatch", f"fileMatchPattern: {_quoted(globs)}"]
    return []


def _quoted(value: str | list[str]) -> str:
    return json.dumps(value, ensure_ascii=False)
