"""The skills, subagents and commands whose names and descriptions an agent is given at the start of every chat."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from archivist.memory.definitions.faults import faults_of
from archivist.memory.definitions.fields import Fields, fields_of
from archivist.memory.kinds import FileKind, Home, home_of, kind_of
from archivist.memory.loading import load
from archivist.memory.loading.result import AGENT_NAMES, Context, Description
from archivist.memory.loading.site import Site

# Only Claude Code tells the model of commands. Elsewhere a person picks them from a menu.
_FOLDERS = {
    "claude": (".claude/skills", ".claude/agents", ".claude/commands"),
    "codex": (".agents/skills", ".codex/skills", ".codex/agents"),
    "gemini": (".agents/skills", ".gemini/skills", ".gemini/agents"),
    "cursor": (".agents/skills", ".cursor/skills", ".claude/skills", ".codex/skills", ".cursor/agents"),
    "copilot": (".github/skills", ".agents/skills", ".claude/skills", ".github/agents"),
}
_CLAUDE_CHARACTERS = 1536  # Of a skill's description.


def load_with_descriptions(agent: str, site: Site, folder: Path) -> Context:
    context = load(agent, site, folder)
    return replace(context, descriptions=tuple(_descriptions_in(context, site)))


def _descriptions_in(context: Context, site: Site) -> Iterator[Description]:
    """Those of the working folder and the folders above it, each file once."""
    seen = set()
    for name in sorted(site.known):
        home, kind = home_of(name), kind_of(name)
        if not (home and kind and _is_offered(context, home, kind)):
            continue
        source = site.source(site.root / name)
        if source and not source.fault and source.real not in seen:
            seen.add(source.real)
            yield _described(context.agent, name, home, kind, (source.data or b"").decode("utf-8-sig", "replace"))


def _is_offered(context: Context, home: Home, kind: FileKind) -> bool:
    is_too_deep = kind is FileKind.SKILL and len(home.within) != 2 and context.agent in ("claude", "gemini")
    is_its_folder = f"{home.agent}/{home.folder}" in _FOLDERS[context.agent]
    is_above = f"{context.folder}/".startswith(home.above)
    return is_its_folder and is_above and kind is not FileKind.REFERENCE and not is_too_deep


def _described(agent: str, path: str, home: Home, kind: FileKind, content: str) -> Description:
    fields = fields_of(path, content)
    own_name = home.within[-2] if kind is FileKind.SKILL and len(home.within) > 1 else home.within[-1].split(".")[0]
    name, text = fields.text("name") or own_name, fields.text("description")
    if agent == "claude" and kind is not FileKind.SUBAGENT:
        text = text or _first_line(content, fields)
        text = f"{text} {fields.text('when_to_use')}".strip()[:_CLAUDE_CHARACTERS]
    reason = _why_unlisted(agent, path, content, fields) or ("" if text else "It has no description.")
    return Description(path, kind, name, "" if reason else text, reason)


def _first_line(content: str, fields: Fields) -> str:
    body = content if fields.is_absent else content.split("---", 2)[-1]
    return body.strip().partition("\n")[0].strip("# \r")


def _why_unlisted(agent: str, path: str, content: str, fields: Fields) -> str:
    for fault in faults_of(path, content):
        if fault.refused_by.startswith(AGENT_NAMES[agent]):
            return f"It {fault.what}."
    is_manual = fields.text("disable-model-invocation").lower() == "true" and agent not in ("codex", "gemini")
    return "Only a person can call it." if is_manual else ""
