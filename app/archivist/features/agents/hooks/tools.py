"""What a tool call does, whichever client named the tool. One that is not listed here writes no known file."""

import os
import re

from archivist.base.json_types import table, text_at
from archivist.features.agents.hooks import shell
from archivist.features.agents.hooks.events import values

_EDITORS = frozenset(
    {
        *("Write", "Edit", "MultiEdit", "NotebookEdit", "apply_patch", "ApplyPatch", "StrReplace", "Delete"),
        *("write_file", "replace"),
        # Copilot runs Claude Code's hooks, with its own names for the tools.
        *("create_file", "replace_string_in_file", "multi_replace_string_in_file", "insert_edit_into_file"),
        *("editFiles", "createFile", "edit", "create"),
    }
)
_POWERSHELLS = frozenset({"PowerShell", "powershell"})
_SHELLS = _POWERSHELLS | frozenset(
    {"Bash", "bash", "Shell", "shell", "shell_command", "exec_command", "run_shell_command", "run_in_terminal"}
)
_CMDLET = r"(?i)-(?:content|item|file|object)\b|io\.file\]"
_READERS = frozenset(
    {
        *("Read", "Grep", "Glob", "LS", "WebFetch", "WebSearch", "TodoWrite", "Skill", "update_plan", "view_image"),
        *("read_file", "read_many_files", "list_directory", "glob", "grep_search", "web_fetch", "google_web_search"),
    }
)
_PATH_FIELDS = ("file_path", "filePath", "path", "notebook_path", "target_file")
_PROPOSING_TOOLS = ("propose", "judge_pairs")
_PROPOSING_COMMAND = r"""archivist(?:\.exe)?["']?\s+(?:--repo[= ].{1,300}?\s)?(?:propose|judge|audit\b.*--propose)\b"""


def edited_files(tool: str, arguments: object) -> list[str]:
    """The files that an editing tool changes, as the agent spelled them."""
    fields = table(arguments)
    if tool not in _EDITORS or fields.get("command") == "view":  # One of Copilot's editors also shows files.
        return []
    # Any editor may bring a patch, since Copilot CLI reports its `apply_patch` as `Edit`.
    patch = arguments if isinstance(arguments, str) else text_at(fields, "command", "input", "patch")
    if patched := shell.patched_files(patch or "\n".join(map(str, values(fields.get("command"))))):
        return patched
    edits = [fields, *values(fields.get("replacements")), *values(fields.get("files"))]
    paths = (edit if isinstance(edit, str) else text_at(table(edit), *_PATH_FIELDS) for edit in edits)
    return [path for path in paths if path]


def shell_command(tool: str, arguments: object) -> str:
    if tool not in _SHELLS:
        return ""
    fields = table(arguments)
    quoted = ("'" + str(word).replace("'", "'\\''") + "'" for word in values(fields.get("command")))
    return text_at(fields, "command", "cmd") or " ".join(quoted)


def written_files(tool: str, arguments: object, folder: str) -> list[str]:
    """The files that a call made in `folder` plainly writes."""
    paths = [os.path.join(folder, os.path.expanduser(path)) for path in edited_files(tool, arguments)]
    if not (script := shell_command(tool, arguments)):
        return paths
    folder = os.path.join(folder, text_at(table(arguments), "workdir", "working_directory", "dir_path", "directory"))
    if tool in _POWERSHELLS:
        return shell.powershell_files(script, folder)
    # The other clients have one name for either shell. PowerShell has no here-documents.
    may_be_powershell = "<<" not in script and (os.name == "nt" or re.search(_CMDLET, script))
    return shell.written_files(script, folder) + (shell.powershell_files(script, folder) if may_be_powershell else [])


def only_reads(tool: str, arguments: object) -> bool:
    """False where in doubt, which costs only a question to git."""
    script = shell_command(tool, arguments)
    return shell.only_reads(script) if script else tool in _READERS


def proposes(tool: str, arguments: object) -> bool:
    # Cursor and Gemini can leave the server's name out of an MCP tool's.
    name = tool.lower()
    if name.endswith(_PROPOSING_TOOLS) and ("archivist" in name or name.removeprefix("mcp:") in _PROPOSING_TOOLS):
        return True
    command = shell_command(tool, arguments)
    if "archivist" in command and re.search(_PROPOSING_COMMAND, command):
        return True
    if command and "proposed.patch.md" not in command:
        return False
    return any(path.endswith("proposed.patch.md") for path in written_files(tool, arguments, ""))
