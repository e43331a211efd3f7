"""A rule file that is scoped with another agent's keys."""

import re
from collections import defaultdict
from collections.abc import Iterator

from archivist.audit.agent_loading import RULE_READERS, folded
from archivist.audit.finding import Finding, Fix, Severity
from archivist.audit.subject import Rule, Subject
from archivist.memory.discovery import MemoryFile
from archivist.memory.globs import is_universal
from archivist.memory.scopes import GLOB_KEYS, Field, Trigger, front_matter, rule_home, scope_of
from archivist.review.front_matter import with_scope

# What else an agent needs before it heeds its key for globs.
_SWITCHES = {"windsurf": "`trigger: glob` and ", "kiro": "`inclusion: fileMatch` and "}
_ALWAYS = {"alwaysApply": "true", "trigger": "always_on", "inclusion": "always"}
_OWN_ALWAYS = {"cursor": "alwaysApply: true", "copilot": 'applyTo: "**"', "windsurf": "trigger: always_on"}


def check(subject: Subject) -> Iterator[Finding]:
    found: dict[tuple[str, Severity], list[Finding]] = defaultdict(list)
    for file in subject.memory.files:
        for agent in sorted({_reader(name) for name in (file.path, *file.aliases)} & RULE_READERS.keys()):
            if finding := _finding(file, agent):
                found[agent, finding.severity].append(finding)
    for findings in found.values():
        yield from folded(findings, "{} more rules have the same fault.")


def _reader(name: str) -> str:
    agent = (rule_home(name) or ("",))[0]
    return "" if agent == "cursor" and not name.endswith(".mdc") else agent


def _stem(key: str) -> str:
    """So that `path` and `apply_to` count as attempts at `paths` and `applyTo`."""
    return re.sub(r"[_-]", "", key.lower()).removesuffix("s")


def _finding(file: MemoryFile, agent: str) -> Finding | None:
    fields, own = front_matter(file.document), GLOB_KEYS.get(agent, "globs")
    trigger = scope_of(file.document, agent).trigger
    stems = set(map(_stem, ("globs", *GLOB_KEYS.values())))
    scope = next((key for key, field in fields.items() if key != own and field.values and _stem(key) in stems), None)
    always = next((key for key, value in _ALWAYS.items() if key in fields and fields[key].values == (value,)), None)
    key = always or scope
    if key is None or trigger is Trigger.GLOBS:
        return None
    is_for_all = bool(always) or any(map(is_universal, fields[key].values))
    if trigger is Trigger.ALWAYS and is_for_all:
        return None
    effect = "loads this rule in every chat" if trigger is Trigger.ALWAYS else "never attaches this rule by itself"
    wanted = f"`{_OWN_ALWAYS[agent]}`" if is_for_all and agent in _OWN_ALWAYS else _scope_for(agent, fields[key])
    # A file that several agents share through links loses nothing by loading too often.
    is_harmless = trigger is Trigger.ALWAYS and bool(file.aliases) and _reader(file.path) != agent
    # Globs would narrow a rule that loads in every chat, or by its description. That is left to a person.
    globs = () if is_for_all else fields[key].values
    is_certain = (is_for_all or trigger is Trigger.MANUAL) and not any(glob.startswith("!") for glob in globs)
    draft = with_scope(file.document, agent, globs) if is_certain else None
    return Finding(
        RULE.id,
        Severity.HINT if is_harmless else Severity.WARNING,
        file.path,
        fields[key].line,
        f"{RULE_READERS[agent]} does not read `{key}`, so it {effect}.",
        f"It takes a rule's scope from `{own}`, which this file does not set.",
        about=agent,
        fixes=(Fix(f"Add {wanted} to the front matter", (draft,)),) if draft else (),
        advice="" if draft else f"Add {wanted} to the front matter.",
    )


def _scope_for(agent: str, field: Field) -> str:
    globs = ",".join(field.values)
    listed = "[" + ", ".join(f'"{glob}"' for glob in field.values) + "]"
    value = {"cursor": globs, "windsurf": globs, "copilot": f'"{globs}"'}.get(agent, listed)
    return f"{_SWITCHES.get(agent, '')}`{GLOB_KEYS.get(agent, 'globs')}: {value}`"


RULE = Rule(
    "foreign-scope",
    "A rule file that is scoped with another agent's keys",
    """\
Each agent reads its own key: `paths` for Claude Code and Cline, `globs` for Cursor and Windsurf, `applyTo` for Copilot
and `fileMatchPattern` for Kiro. It passes over the others in silence. So a Cursor rule that is copied to
`.claude/rules/` loads in every chat, and a Claude Code rule that is copied to `.cursor/rules/` is never attached.

It leaves alone a file that has the agent's own key too, and one that is meant for every chat and gets there. A linked
file that only loads too often is a hint.

The fix adds the agent's own key. Where that would narrow a rule that the agent loads now, the finding only
gives the line to add, since no fix takes a rule from an agent.
""",
    check,
)
