"""The shape of a command: how it is started and what for, without its arguments, which may be private."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from archivist.audit.manifests.formats import known
from archivist.chats.records import digest
from archivist.compare.secrets import MASK, mask
from archivist.features.learn.runs.scripts import Step

HIDDEN = "…"
NODE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
PYTHON_MANAGERS = ("pip", "uv", "poetry", "pdm", "pipenv")
RUNNERS = (*NODE_MANAGERS, "make", "just", "task", "mise", "turbo", "nx", "rake", "poe")

# Each starts the program that follows it.
_LAUNCHER = re.compile(
    r"(?:uv|poetry|pdm|pipenv|rye|hatch|pixi|conda|pipx) run|(?:bundle|npm|pnpm|yarn|mise|asdf) (?:exec|dlx|x)"
    r"|bun x|go tool|(?:\S*/)?(?:python[\d.]*|py)(?:\.exe)? -m"
)
_WRAPPER = re.compile("uvx|npx|bunx|sudo|xvfb-run|g?timeout")
_WITH_VERBS = frozenset(
    {*RUNNERS, *PYTHON_MANAGERS, "git", "gh", "go", "cargo", "docker", "podman", "dotnet", "gradle", "mvn", "deno"}
    | {"kubectl", "terraform", "composer", "mix", "swift", "flutter", "dart", "bundle", "brew", "ruff"}
)
_SAME_PROGRAM = {"py": "python", "gradlew": "gradle", "mvnw": "mvn", "gmake": "make", "nodejs": "node"}
_INSTALLING = ("install", "i", "ci", "add", "sync")
_NAME = re.compile(r"(?:\.{0,2}/|@|\.)?[A-Za-z_][\w:./@+-]{0,50}|\.", re.ASCII)
_OPTION = re.compile(r"--[a-z][A-Za-z-]{0,40}(?==|$)|-[A-Za-z]{1,3}$")
_HARMLESS_VARIABLE = re.compile(
    r"(?:\w*PATH|\w+_ENV|CI|TZ|CGO_ENABLED|GO(?:OS|ARCH|FLAGS|WORK)|NODE_OPTIONS|\w+_SETTINGS_MODULE)"
    r"=[\w.-][\w./=-]{0,40}",
    re.ASCII,
)
_MOST_NAMES = 3


class Shape(NamedTuple):
    head: str  # Up to its program, or that program's verb: "uv run pytest", "pnpm --filter web test".
    program: str  # Less its folder and version.
    job: str  # Equal for two ways to do one thing: "pytest", "test".
    names: str  # The first few plain words that follow.
    options: str  # Without their values.
    rest: str  # A digest of all that follows the head.
    is_whole: bool  # Whether the names and options are all of that.


def shape_of(step: Step) -> Shape | None:
    short = " ".join(word if len(word) < 200 and " " not in word else HIDDEN for word in step.words)
    words = mask(short).replace(MASK, HIDDEN).split()
    head = [step.setting, "&&"] if step.setting else []
    start = _take_launchers(words, head)
    typed = _portable(words[start]) if words[start:] else ""
    name = re.sub(r"(?:(?<=python)|(?<=pip))[\d.]+|\.(?:exe|cmd|bat)$|@.*", "", typed.rpartition("/")[2])
    program, _, verb = _SAME_PROGRAM.get(name, name).replace("docker-compose", "docker compose").partition(" ")
    if HIDDEN in program or not program:
        return None
    head.append(typed)
    end = start + 1
    if program in _WITH_VERBS and not verb:
        end = _take_options(words, end, head, program)
        if program in RUNNERS and words[end : end + 1] in (["run"], ["run-script"]):
            head.append("run")
            end = _take_options(words, end + 1, head, program)
        if end < len(words) and _NAME.fullmatch(words[end]):
            head.append(verb := words[end])
            end += 1
    rest = words[end:]
    options = [found[0] for word in rest if (found := _OPTION.match(word))]
    names = _names(rest)
    # A quoted argument was hidden above, but still tells two commands apart.
    mark = digest(*step.words[len(step.words) - len(rest) :])[:6] if rest else ""
    is_whole = len(names) + len(options) == len(rest) and not any("=" in word for word in rest)
    return Shape(" ".join(head), program, _job(program, verb), " ".join(names), " ".join(options), mark, is_whole)


def _take_launchers(words: Sequence[str], head: list[str]) -> int:
    """Adds variables and launchers to `head`, and returns where the program stands."""
    start = 0
    while start < len(words):
        if variable := re.match(r"[A-Za-z_]\w{0,40}=", words[start], re.ASCII):
            head.append(words[start] if _HARMLESS_VARIABLE.fullmatch(words[start]) else variable[0] + HIDDEN)
            start += 1
            continue
        first, taken = words[start], [_portable(words[start])]
        # As in `pnpm --filter web exec tsc`.
        end = _take_options(words, start + 1, taken, first) if first in _WITH_VERBS else start + 1
        if _LAUNCHER.fullmatch(" ".join([first, *words[end : end + 1]])) and words[end + 1 :]:
            taken.append(words[end])
            end += 1
        elif not (words[end:] and (_WRAPPER.fullmatch(first) or (first, words[end]) == ("uv", "pip"))):
            break
        start = _take_options(words, end, taken, first) + first.endswith("timeout")  # Past its duration.
        head += taken
    return start


def _take_options(words: Sequence[str], start: int, head: list[str], program: str) -> int:
    while start < len(words) and words[start].startswith("-") and program != "git":
        option, equals, value = words[start].partition("=")
        start += 1
        is_known = option in known("takes-value", program)
        if is_known and not equals and start < len(words):
            value, start = words[start], start + 1
        head.append(option if option == "--" or _OPTION.match(option) else HIDDEN)
        head += [value if is_known and _NAME.fullmatch(value) and value[0] != "/" else HIDDEN] if value else []
    return start


def _portable(path: str) -> str:
    """A program's path, less what holds only on one machine."""
    path = path.strip("\"'").replace("\\", "/")
    if inside := re.search(r"(?:^|/)((?:\.?venv|node_modules)/[\w./-]{1,40})$", path, re.ASCII):
        return inside[1]
    name = path.rpartition("/")[2]
    if re.match(r"[/~$]|\w:|\.\./", path) or not _NAME.fullmatch(path):
        return f"{HIDDEN}/{name if _NAME.fullmatch(name) else ''}"
    return path


def _names(rest: Sequence[str]) -> list[str]:
    names: list[str] = []
    for index, word in enumerate(rest):
        may_be_value = index > 0 and rest[index - 1].startswith("-")
        if not word.startswith("-"):
            if may_be_value or not _NAME.fullmatch(word) or word[0] == "/" or len(names) == _MOST_NAMES:
                break
            names.append(word)
    return names


def _job(program: str, verb: str) -> str:
    if verb in _INSTALLING and program in (*NODE_MANAGERS, *PYTHON_MANAGERS):
        return "node install" if program in NODE_MANAGERS else "python install"
    return verb if verb and program in RUNNERS else f"{program} {verb}".strip()
