"""A skill, subagent or command that its agent cannot read."""

import posixpath
from collections.abc import Iterator

from archivist.audit.finding import Crowd, Finding, Severity
from archivist.audit.subject import Rule, Subject
from archivist.memory.definitions.faults import Fault, faults_of
from archivist.memory.discovery import MemoryFile
from archivist.memory.kinds import home_of

ID = "front-matter"
_LISTED = 10


def check(subject: Subject) -> Iterator[Finding]:
    crowds: dict[Severity, Crowd] = {}
    for file in subject.memory.files:
        faults = [fault for name in (file.path, *file.aliases) for fault in _faults(subject, file, name)]
        if not faults:
            continue
        fault = min(faults, key=lambda fault: not fault.refused_by)
        severity = Severity.WARNING if fault.refused_by else Severity.HINT
        summary = Finding(ID, severity, file.path, 1, "{count} more files have faults in their fields.", about="more")
        outcome = f"so {fault.refused_by} passes it over" if fault.refused_by else "so an agent may not offer it"
        yield Finding(
            ID,
            severity,
            file.path,
            fault.line,
            f"This file {fault.what}, {outcome}.",
            about=fault.what,
            advice=fault.remedy,
            crowd=crowds.setdefault(severity, Crowd(summary, 2 * _LISTED, _LISTED)),
        )


def _faults(subject: Subject, file: MemoryFile, name: str) -> list[Fault]:
    faults = faults_of(name, file.document.text) if file.is_on_demand else []
    home = home_of(name)
    is_role = faults and home and home.path.endswith(".codex/agents")
    # A role that Codex's settings declare has its fields there.
    settings = subject.tree.read_text(f"{home.above}.codex/config.toml") if home and is_role else ""
    return [fault for fault in faults if not (fault.key and posixpath.basename(name) in (settings or ""))]


RULE = Rule(
    ID,
    "A skill, subagent or command whose fields its agent cannot read",
    """\
An agent chooses a skill or subagent by the `name` and `description` in its front matter, and often says nothing when
it cannot read them. It is a warning where the agent whose folder holds the file passes it over:

- Codex: a skill with no description, unreadable YAML or a name of over 64 characters, and a subagent that is not valid
  TOML or lacks `name`, `description` or `developer_instructions`.
- Claude Code: a subagent with unreadable YAML, no name, no description, or a colon in its name.
- Gemini CLI: a skill or subagent with no name or description, a subagent with invalid YAML or an unknown field, and a
  command that is not valid TOML or has no `prompt`.
- Copilot CLI: a skill with a description of over 1,024 characters.
- Each of them: a skill that is not a `SKILL.md` in a folder of its own.

It is a hint where that agent makes do, as Claude Code does with any skill. So is a skill's name that differs from its
folder's, or is not in small letters, digits and hyphens. It leaves alone a colon in an unquoted description.

Mend the fields with Edit in the dashboard, or in an editor.
""",
    check,
)
