"""What a file is, judged by its path alone."""

import os
import posixpath
import re
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from typing import NamedTuple


class FileKind(StrEnum):
    INSTRUCTIONS = "instructions"
    RULES = "rules"
    IMPORTED = "imported"
    MEMORY = "memory"
    HANDOFF = "handoff"
    THOUGHTS = "thoughts"
    LAYER = "layer"
    EXTRA = "extra"
    DOCUMENT = "document"  # For agents, which read it when a pointer sends them there. See `agent_docs`.
    SKILL = "skill"
    REFERENCE = "reference"  # Other Markdown in a skill's folder, which the skill can point to.
    SUBAGENT = "subagent"
    COMMAND = "command"
    SOURCE = "source"  # From which a generator writes agents' instructions.
    ON_DEMAND_SOURCE = "on-demand source"  # The same, for skills, subagents and commands.


class Home(NamedTuple):
    """The parts of `web/.claude/skills/ship/SKILL.md`."""

    above: str  # `web/`
    agent: str  # `.claude`
    folder: str  # `skills`
    within: tuple[str, ...]  # `ship` and `SKILL.md`

    @property
    def path(self) -> str:
        return f"{self.above}{self.agent}/{self.folder}"


INSTRUCTION_KINDS = (FileKind.INSTRUCTIONS, FileKind.RULES, FileKind.SOURCE)
WORKING_NOTES = (FileKind.HANDOFF, FileKind.THOUGHTS, FileKind.LAYER)
# For a file that was found, ask `MemoryFile.is_on_demand`, which also knows what links to it and imports it.
ON_DEMAND_KINDS = (FileKind.SKILL, FileKind.REFERENCE, FileKind.SUBAGENT, FileKind.COMMAND, FileKind.ON_DEMAND_SOURCE)
SOURCE_FOLDERS = (".ruler", ".rulesync", ".ai-rulez")
SKILL_FILE = "SKILL.md"
MARKDOWN_SUFFIXES = (".md", ".mdc", ".markdown")
AGENT_FOLDERS = frozenset(
    {
        *(".agent", ".agents", ".claude", ".cline", ".clinerules", ".codex", ".cursor", ".devin", ".gemini"),
        *(".github", ".junie", ".kiro", ".opencode", ".windsurf"),
    }
)
FOREIGN_MARKS = frozenset({".git", "pyvenv.cfg", "CACHEDIR.TAG"})  # Another checkout, an environment or a cache.
SKIPPED_FOLDERS = frozenset(
    {
        *(".git", ".hg", ".svn", ".archivist"),
        *("node_modules", "bower_components", "jspm_packages", ".yarn", ".pnpm-store", ".next", ".nuxt"),
        *(".venv", "site-packages", ".tox", ".nox", "__pycache__", "__pypackages__"),
        *("vendor", "third_party", "Pods", ".gradle", ".terraform"),
    }
)

_INSTRUCTION_NAMES = frozenset(
    f"{agent}{form}.md" for agent in ("agents", "claude", "gemini") for form in ("", ".override", ".local")
)
_RULE_FILES = frozenset({".cursorrules", ".windsurfrules", ".clinerules", ".rules"})
_RULE_FOLDERS = {
    "/.claude/rules/": (".md",),
    "/.cursor/rules/": (".mdc", ".md"),
    "/.github/instructions/": (".instructions.md",),
    "/.windsurf/rules/": (".md",),
    "/.devin/rules/": (".md",),
    "/.agents/rules/": (".md",),
    "/.kiro/steering/": (".md",),
    "/.clinerules/": (".md", ".txt"),
}
# By the agent's folder, where `*` is any, and the folder within it. The suffixes are those that the agent reads.
_DEFINITIONS: dict[str, tuple[FileKind, tuple[str, ...]]] = {
    "*/skills": (FileKind.SKILL, (".md",)),
    "*/agents": (FileKind.SUBAGENT, (".md",)),
    "*/commands": (FileKind.COMMAND, (".md",)),
    "*/workflows": (FileKind.COMMAND, (".md",)),
    ".codex/agents": (FileKind.SUBAGENT, (".toml",)),
    ".gemini/commands": (FileKind.COMMAND, (".toml",)),
    ".github/prompts": (FileKind.COMMAND, (".prompt.md",)),
    ".github/commands": (FileKind.COMMAND, ()),
    ".github/workflows": (FileKind.COMMAND, ()),
    ".claude/workflows": (FileKind.COMMAND, ()),
    ".opencode/agent": (FileKind.SUBAGENT, (".md",)),
    ".opencode/command": (FileKind.COMMAND, (".md",)),
}
# By generator, the folders of sources that it reads, and what it makes of each. All else of Ruler's is rules.
_SOURCE_PARTS = {
    ".ruler": {"skills": "skills", "agents": "subagents"},
    ".rulesync": {"rules": "rules", "skills": "skills", "subagents": "subagents", "commands": "commands"},
    ".ai-rulez": {
        "rules": "rules",
        "context": "rules",
        "skills": "skills",
        "agents": "subagents",
        "commands": "commands",
    },
}
_NOTE_NAMES = {"MEMORY.md": FileKind.MEMORY, "HANDOFF.md": FileKind.HANDOFF, "THOUGHTS.md": FileKind.THOUGHTS}
_NOTE_NAMES_AT_ROOT = {name.lower(): kind for name, kind in _NOTE_NAMES.items()}
_SITE_FOLDERS = frozenset({"docs", "doc", "documentation", "content", "website", "site", "guides", "pages", "wiki"})
_DEFINITION_FOLDERS = frozenset({"agents", "commands", "skills", "prompts", "workflows"})
_DOCUMENT = re.compile(
    r"(?:^|/)(?:docs?/(?:agents?|claude|ai)|\.?(?:agents?|claude|ai|llm)[-_]docs?|\.(?:agents|claude|ai)/docs?)/"
)
_PERSONAL_NAME = re.compile(r"(?i)\.(?:local|override)\.(?:(?:instructions\.)?md|mdc|markdown|txt|json)$")
# Any variable counts, since `$CODEX_HOME` and `%APPDATA%` lie there too. A route's folder, such as `$id`, is none.
_HOME = re.compile(r"(?:~[^/]*|\$(?:[A-Z_]+|home|\{[^/]+\}|\(\w+\)|(?i:env):\w+)|%[\w%]+%)/|~$")
_WINDOWS_HOME = re.compile(r"(?i)[a-z]:/users/")


@dataclass(frozen=True, slots=True)
class Source:
    """What its path says of a file that a generator reads."""

    home: str  # The folder that it is written for: empty, or ending in a slash.
    folder: str  # One of `SOURCE_FOLDERS`.
    domain: str  # ai-rulez gives each domain to some teams only.
    part: str  # rules, skills, subagents or commands.
    name: str  # Its outputs have the same: a skill's path below `skills/`, or else the file's stem.


def source_at(path: str) -> Source | None:
    for folder in SOURCE_FOLDERS if path.endswith(".md") else ():
        home, found, rest = f"/{path}".partition(f"/{folder}/")
        if not found:
            continue
        steps, domain = rest.split("/"), ""
        if folder == ".ai-rulez" and steps[0] == "domains" and steps[2:]:
            _, domain, *steps = steps
        part = _SOURCE_PARTS[folder].get(steps[0], "rules" if folder == ".ruler" else "")
        if part and ".curated" not in steps:  # rulesync installs those from elsewhere.
            name = "/".join(steps[1:]) if part == "skills" else steps[-1].partition(".")[0]
            return Source(f"{home}/"[1:], folder, domain, part, name)
    return None


def kind_of(path: str) -> FileKind | None:
    """The kind of memory at this repo-relative path, or None for an ordinary file."""
    if "/." not in f"/{path}" and not path.lower().endswith(".md"):
        return None  # As most of a repo's files are.
    *folders, name = path.split("/")
    lower, lower_path = name.lower(), f"/{path.lower()}"
    if source := source_at(path):
        return FileKind.SOURCE if source.part == "rules" else FileKind.ON_DEMAND_SOURCE
    if lower_path.endswith("/.cursor/rules/readme.md"):
        return None  # It explains the folder to people. Cursor does not load it.
    if "/." in lower_path and (home := home_of(path)) and (kind := _on_demand_kind(home)):
        return kind
    if "/." in lower_path and (
        lower in _RULE_FILES
        or any(folder in lower_path and lower.endswith(suffixes) for folder, suffixes in _RULE_FOLDERS.items())
    ):
        return FileKind.RULES
    if lower_path.endswith(("/.github/copilot-instructions.md", "/.junie/guidelines.md")) or path == "AGENT.md":
        return FileKind.INSTRUCTIONS
    if lower in _INSTRUCTION_NAMES and not _is_page_about_agents(folders, name):
        return FileKind.INSTRUCTIONS
    if ".agent" in folders and lower.endswith(".md"):
        return FileKind.RULES if "/.agent/rules/" in lower_path else FileKind.LAYER
    return _NOTE_NAMES.get(name) if folders else _NOTE_NAMES_AT_ROOT.get(lower)


def may_be_document(path: str) -> bool:
    """Whether it lies where documents for agents are kept. It is memory only if memory points to it."""
    return path.endswith(".md") and bool(_DOCUMENT.search(path)) and kind_of(path) is None


def folder_of(path: str) -> str:
    """The folder that a memory file speaks for: `web` for `web/.cursor/rules/a.mdc` and `web/docs/agents/a.md`."""
    if may_be_document(path):
        path = f"{_DOCUMENT.split(path)[0]}/".lstrip("/")
    parts = path.split("/")[:-1]
    return "/".join(parts[: next((at for at, part in enumerate(parts) if part in AGENT_FOLDERS), len(parts))])


def home_of(path: str) -> Home | None:
    """Where it lies among an agent's skills, subagents or commands, if it does."""
    parts = path.split("/")
    for index, (agent, folder) in enumerate(pairwise(parts[:-1])):
        if agent in AGENT_FOLDERS and (f"{agent}/{folder}" in _DEFINITIONS or f"*/{folder}" in _DEFINITIONS):
            return Home("".join(f"{part}/" for part in parts[:index]), agent, folder, tuple(parts[index + 2 :]))
    return None


def _on_demand_kind(home: Home) -> FileKind | None:
    name, lower = home.within[-1], home.within[-1].lower()
    kind, suffixes = _DEFINITIONS.get(f"{home.agent}/{home.folder}") or _DEFINITIONS[f"*/{home.folder}"]
    if not lower.endswith(suffixes):
        return None
    if kind is FileKind.SKILL:
        return kind if lower == SKILL_FILE.lower() else FileKind.REFERENCE
    is_about_folder = lower == "readme.md" or (lower in _INSTRUCTION_NAMES and name.partition(".")[0].isupper())
    return None if is_about_folder else kind


def _is_page_about_agents(folders: list[str], name: str) -> bool:
    """Tell `docs/agents.md`, a page, from `Claude.md`, an instruction file in the wrong case."""
    if not folders or name.partition(".")[0].isupper():
        return False
    return name.islower() or bool({folder.lower() for folder in folders} & (_SITE_FOLDERS | _DEFINITION_FOLDERS))


def is_personal(path: str) -> bool:
    """Whether the name marks one person's file, which the team does not share."""
    return bool(_PERSONAL_NAME.search(path.rstrip("/"))) or names_home(path)


def names_home(path: str) -> bool:
    """Whether it starts as only a shell, or another system, would spell a place in someone's home folder."""
    named = path.strip().replace("\\", "/")
    is_foreign = os.name != "nt" and _WINDOWS_HOME.match(named)
    return bool(is_foreign or _HOME.match(named) or _HOME.match(posixpath.normpath(named)))


def is_writable_kind(path: str) -> bool:
    """Whether the engine may ever write a file of this name."""
    return path.lower().endswith(MARKDOWN_SUFFIXES) or kind_of(path) is not None
