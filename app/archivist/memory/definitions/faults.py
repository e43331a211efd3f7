"""What each vendor asks of a definition. Clients forgive more than the Agent Skills specification does.

The sources are the docs of Claude Code (`skills`, `sub-agents`) and Copilot (`custom-agents-configuration`), Codex's
`skills/src/parser.rs` and `agent_roles.rs`, and Gemini CLI's `skillLoader.ts`, `agentLoader.ts` and
`FileCommandLoader.ts`.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from archivist.base.encoding import decode
from archivist.base.errors import RefusedError
from archivist.memory.definitions.fields import Fields, fields_of, line_of
from archivist.memory.kinds import ON_DEMAND_KINDS, SKILL_FILE, FileKind, Home, home_of, kind_of

_NAME_CHARACTERS, _DESCRIPTION_CHARACTERS = 64, 1024
_SKILL_NAME = re.compile(r"[^\W_A-Z]++(?:-[^\W_A-Z]++)*+")
_CODEX_FOLDERS = (".agents", ".codex")
_GEMINI_AGENT_KEYS = frozenset(
    {"kind", "name", "description", "display_name", "tools", "mcp_servers", "model", "temperature"}
    | {"max_turns", "timeout_mins"}
)


@dataclass(frozen=True)
class Fault:
    what: str  # The rest of a sentence about the file.
    remedy: str
    refused_by: str = ""  # The agent whose folder it is in, if that is sure to pass the file over.
    key: str = ""  # The field at fault.
    line: int = 1


def faults_of(name: str, text: str) -> list[Fault]:
    """Those of a file that agents find under `name`, which may be a link to it."""
    home = home_of(name)
    check = home and _check_for(home, kind_of(name))
    if not (home and check):
        return []
    return [replace(one, line=line_of(text, one.key)) if one.key else one for one in check(home, fields_of(name, text))]


def check_stays_valid(path: str, before: bytes | None, after: bytes | None) -> None:
    """Refuse to make a definition that lacks its fields, or to give one a fault that it did not have."""
    # A skill's real folder can be anywhere, with a link to it from the agent's.
    is_linked = not home_of(path) and f"/{path}".endswith(f"/{SKILL_FILE}")
    name = f".agents/skills/{posixpath.basename(posixpath.dirname(path)) or 'any'}/{SKILL_FILE}" if is_linked else path
    if after is None or kind_of(name) not in ON_DEMAND_KINDS:
        return
    text = decode(after, path)[0]
    known = set() if before is None else {fault.what for fault in faults_of(name, decode(before, path)[0])}
    faults = [fault for fault in faults_of(name, text) if fault.what not in known]
    if before is None and kind_of(name) in (FileKind.SKILL, FileKind.SUBAGENT):
        faults += _missing(fields_of(name, text), "", "description")
    if faults:
        remedy = "Start the file in an editor, with its fields." if before is None else faults[0].remedy
        raise RefusedError(f"That would leave {path} as a file that {faults[0].what}.", remedy)


def _check_for(home: Home, kind: FileKind | None) -> Callable[[Home, Fields], Iterator[Fault]] | None:
    if kind is FileKind.SKILL:
        return _skill if len(home.within) == 2 else None  # A deeper one is often a chapter of another skill.
    if kind is FileKind.REFERENCE:
        return _loose_skill if len(home.within) == 1 else None
    return _CHECKS.get((home.agent, kind))


def _unreadable(fields: Fields, refused_by: str) -> Fault:
    if fields.is_absent:
        remedy = "Start it with a `name` and a `description` between two `---` lines."
    elif fields.is_mended:
        remedy = "Put the value in quotes."
    else:
        remedy = "Mend it at that line. Text of several lines needs quotes, or in YAML a `|` and an indent."
    return Fault(fields.error, remedy, refused_by, line=fields.line)


def _missing(fields: Fields, refused_by: str, *keys: str) -> Iterator[Fault]:
    for key in keys:
        if not fields.text(key):
            yield Fault(f"has no `{key}`", f"Give it a `{key}`, as text.", refused_by, key)


def _skill(home: Home, fields: Fields) -> Iterator[Fault]:
    """Claude Code loads any skill, at worst without its fields."""
    codex = "Codex" if home.agent in _CODEX_FOLDERS else ""
    gemini = "Gemini CLI" if home.agent == ".gemini" else ""
    if home.within[-1] != SKILL_FILE:
        yield Fault(f"is not named `{SKILL_FILE}`", "Rename it with `git mv`.", "an agent on Linux")
    if fields.error and not fields.is_mended:
        yield _unreadable(fields, codex or (gemini if fields.is_absent else ""))
        return
    # The other agents can do without a name, but Gemini CLI reads the shared folder too.
    needed = ("description", "name") if home.agent in (".agents", ".gemini") else ("description",)
    for key in needed:
        yield from _missing(fields, gemini or (codex if key == "description" else ""), key)
    if len(fields.text("name")) > _NAME_CHARACTERS:
        yield Fault(f"has a `name` of over {_NAME_CHARACTERS} characters", "Shorten it.", codex, "name")
    if len(fields.text("description")) > _DESCRIPTION_CHARACTERS:
        what = f"has a `description` of over {_DESCRIPTION_CHARACTERS:,} characters"
        copilot = "Copilot CLI" if home.agent == ".github" else ""
        yield Fault(what, "Shorten it, and move the details into the text below.", copilot, "description")
    if (name := fields.text("name")) and name != home.within[0]:
        remedy = f"The Agent Skills specification asks for `name: {home.within[0]}`, or a folder of the skill's name."
        yield Fault("has a `name` that differs from its folder's", remedy, key="name")
    elif name and not _SKILL_NAME.fullmatch(name):
        remedy = "Rename the skill and its folder, with small letters, digits and single hyphens between them."
        yield Fault("has a `name` that the Agent Skills specification forbids", remedy, key="name")


def _loose_skill(home: Home, fields: Fields) -> Iterator[Fault]:
    if fields.text("description") and home.within[0].lower() != "readme.md":
        place = f"{home.within[0].rpartition('.')[0]}/{SKILL_FILE}"
        refused_by = {".claude": "Claude Code", ".gemini": "Gemini CLI", ".agents": "Codex", ".codex": "Codex"}
        yield Fault("has no folder of its own", f"Move it to `{place}`.", refused_by.get(home.agent, ""))


def _claude_subagent(home: Home, fields: Fields) -> Iterator[Fault]:
    if fields.is_absent or not (fields.error or fields.values.keys() & {"name", "description"}):
        # Claude Code takes it for notes that are kept beside the subagents, as it may well be.
        if len(home.within) == 1:
            yield Fault("has no `name` and `description`", "If it is meant as a subagent, add them as front matter.")
    elif fields.error and not fields.is_mended:
        yield _unreadable(fields, "Claude Code")
    else:
        yield from _missing(fields, "Claude Code", "name", "description")
        if fields.text("name").startswith("-") or ":" in fields.text("name"):
            yield Fault("has a `name` with a colon or a leading hyphen", "Rename it.", "Claude Code", "name")


def _gemini_subagent(home: Home, fields: Fields) -> Iterator[Fault]:
    gemini = "Gemini CLI"
    if len(home.within) > 1 or home.within[0].startswith("_"):
        return  # It does not try these.
    if fields.error:
        yield _unreadable(fields, gemini)
    elif fields.values and not any(key.startswith("agent_card") for key in fields.values):  # As a remote one has.
        yield from _missing(fields, gemini, "name", "description")
        if not re.fullmatch(r"[a-z0-9_-]*", fields.text("name")):
            remedy = "Use only small letters, digits, hyphens and underscores."
            yield Fault("has a `name` that is not a slug", remedy, gemini, "name")
        if not isinstance(fields.values.get("tools", []), list):
            yield Fault("has `tools` that are not a list", "Write them as `[one, other]`.", gemini, "tools")
        for key in sorted(fields.values.keys() - _GEMINI_AGENT_KEYS)[:1]:
            yield Fault(f"has the unknown field `{key[:40]}`", "Remove it.", gemini, key)


def _copilot_subagent(home: Home, fields: Fields) -> Iterator[Fault]:
    """GitHub requires a description, and VS Code does without."""
    if home.within[-1].endswith(".agent.md") or not fields.is_absent:
        is_broken = fields.error and not fields.is_mended
        yield from [_unreadable(fields, "")] if is_broken else _missing(fields, "", "description")


def _codex_subagent(_: Home, fields: Fields) -> Iterator[Fault]:
    if fields.error:
        yield _unreadable(fields, "Codex")
    else:
        yield from _missing(fields, "Codex", "name", "description", "developer_instructions")


def _gemini_command(_: Home, fields: Fields) -> Iterator[Fault]:
    yield from [_unreadable(fields, "Gemini CLI")] if fields.error else _missing(fields, "Gemini CLI", "prompt")


def _claude_command(_: Home, fields: Fields) -> Iterator[Fault]:
    """It needs no front matter, and runs without what cannot be read."""
    if fields.error and not (fields.is_absent or fields.is_mended):
        yield _unreadable(fields, "")


_CHECKS: dict[tuple[str, FileKind | None], Callable[[Home, Fields], Iterator[Fault]]] = {
    (".claude", FileKind.SUBAGENT): _claude_subagent,
    (".claude", FileKind.COMMAND): _claude_command,
    (".codex", FileKind.SUBAGENT): _codex_subagent,
    (".gemini", FileKind.SUBAGENT): _gemini_subagent,
    (".gemini", FileKind.COMMAND): _gemini_command,
    (".github", FileKind.SUBAGENT): _copilot_subagent,
}
