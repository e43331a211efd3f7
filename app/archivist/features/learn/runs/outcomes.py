"""How each command of a script ended. Agents pipe most into `tail`, so the status alone seldom says.

An output only ever chooses among these outcomes. None of its text is kept.
"""

import re
from collections.abc import Sequence
from enum import StrEnum

from archivist.chats.events import Run
from archivist.features.learn.runs.scripts import Step
from archivist.features.learn.runs.shapes import Shape


class Outcome(StrEnum):
    WORKED = "worked"
    REPORTED = "reported"  # It ran, and found fault with the code.
    NO_PROGRAM = "no program"
    NO_TASK = "no task"
    UNFIT = "unfit"  # It lacked a module, a manifest or the like.
    FAILED = "failed"  # For another reason.
    UNKNOWN = "unknown"  # Another command may be to blame, or the sandbox, or the network.

    @property
    def is_failure(self) -> bool:
        return self in (Outcome.NO_PROGRAM, Outcome.NO_TASK, Outcome.UNFIT, Outcome.FAILED)


# They show or move what is there, so their output may quote any error, and their status is an answer.
EVERYDAY = frozenset(
    {*("git", "gh", "grep", "rg", "find", "ls", "cat", "sed", "awk", "diff", "curl", "wget", "jq", "rm", "mv", "cp")}
    | {*("mkdir", "chmod", "touch", "kill", "pkill", "lsof", "ps", "ssh", "tree", "open", "stat", "file", "xargs")}
)
_NO_PROGRAM = re.compile(
    r"(?:command not found|Failed to spawn|Unknown command): `?([\w./-]+)`?\r?$"
    r"|(?<![\w./-])([\w./-]+)(?:: (?:command )?not found\r?$|[:：] ?未找到命令)"
    r"|'([\w.-]+)' is not recognized as|Command '([\w.-]+)' not found|^env: .?([\w.-]+).?: No such file",
    re.MULTILINE,
)
_NO_TASK = re.compile(
    r"(?:missing script:|no rule to make target|packages has a|script not found|couldn't find a script named"
    r"|does not contain recipe|no task|no such (?:sub)?command:?|unknown command:?|(?:command|task)(?= \S+ "
    r"(?:not found|does not exist))) [\"'`]?([\w:.-]*\w)",
    re.IGNORECASE,
)
_UNFIT = re.compile(
    r"No module named|externally-managed-environment|is configured to use|EUNSUPPORTEDPROTOCOL|only-allow"
    r"|Could not read package\.json|ENOENT.{0,300}package\.json|NO_(?:IMPORTER|PKG)_MANIFEST|no makefile found"
    r"|could not find `Cargo\.toml`|go\.mod file not found|No `pyproject\.toml` found|not the tsc command"
    r"|could not determine executable to run|Could not locate Gemfile|Gem::LoadError|No version is set for"
)
_REFUSED = re.compile(
    r"sandbox|operation not permitted|read-only file system|permission denied|\bE(?:PERM|ACCES|NOTFOUND|AI_AGAIN)\b"
    r"|\bE(?:CONN|TIMEDOUT|ADDRINUSE|NOSPC)|could(?: not|n't) (?:resolve host|connect)|name resolution|dns error"
    r"|network (?:is unreach|error|access)|connection (?:refused|reset)|timed out|rate limit"
    r"|failed to (?:fetch|download)|no such host|cannot connect to",
    re.IGNORECASE,
)
_REPORTED = re.compile(
    r"\b[1-9]\d* (?:failed|failing|failures?|problems?|errors?|issues?)\b|\bFAIL(?:ED)?\b|Assertion|error TS\d|error\[E"
    r"|\.\w{1,4}:\d+:\d+|[Ww]ould reformat"
)
_TROUBLE = re.compile(r"\berr(?:or)?\b|ERR_|Error\b|\bfailed\b|\bfatal\b|not found|no such file|usage:", re.IGNORECASE)
_STOPPED = (124, 130, 137, 143, -1)  # By a time limit or a signal.


def outcomes_of(run: Run, commands: Sequence[tuple[Step, Shape]], last: Step) -> list[Outcome]:
    """`last` is the script's last command, whose status the run has."""
    found = [Outcome.UNKNOWN] * len(commands)
    acting = [index for index, (_, shape) in enumerate(commands) if shape.program not in EVERYDAY]
    is_plain = not run.status and len(commands) == 1 and commands[0][0] is last and last.after != "&"
    if is_plain or not (acting or run.status):
        return [Outcome.WORKED if _surely_ran(step) else Outcome.UNKNOWN for step, _ in commands]
    missing = {name for names in _NO_PROGRAM.findall(run.output) for name in names if name} if _lacks(run) else set()
    tasks = set(_NO_TASK.findall(run.output)) if acting else set()
    for index, (step, shape) in enumerate(commands):
        if _first_program(step) in missing:
            found[index] = Outcome.NO_PROGRAM
        elif shape.head.rpartition(" ")[2] in tasks and " " in shape.head:
            found[index] = Outcome.NO_TASK
    if any(outcome.is_failure for outcome in found):
        return found
    outcome = _by_output(run, has_missing=bool(missing or tasks))
    if outcome is Outcome.WORKED:
        return [outcome if _surely_ran(step) else Outcome.UNKNOWN for step, _ in commands]
    # With two commands that could be at fault, neither is blamed.
    if len(acting) == 1 and (outcome is not Outcome.FAILED or (len(commands) == 1 and commands[0][0] is last)):
        found[acting[0]] = outcome
    return found


def _lacks(run: Run) -> bool:
    """A quick test, since `_NO_PROGRAM` is slow."""
    return any(
        words in run.output for words in ("not found", "not recognized", "未找到", "to spawn", "env: ", "Unknown comm")
    )


def _by_output(run: Run, has_missing: bool) -> Outcome:
    if has_missing or _UNFIT.search(run.output):
        return Outcome.UNKNOWN if _REFUSED.search(run.output) else Outcome.UNFIT
    if _REPORTED.search(run.output):
        return Outcome.REPORTED
    if not run.status:
        return Outcome.UNKNOWN if _TROUBLE.search(run.output.replace(" 0 failed", "")) else Outcome.WORKED
    return Outcome.UNKNOWN if run.status in _STOPPED or _REFUSED.search(run.output) else Outcome.FAILED


def _surely_ran(step: Step) -> bool:
    return "||" not in (step.before, step.after) and step.after != "&"


def _first_program(step: Step) -> str:
    return next((word for word in step.words if "=" not in word), "")
