"""The files that a shell command plainly writes. Where that takes running it to know, the answer is none."""

import os
import re

from archivist.features.agents.hooks.places import paths_named

_TOKEN = re.compile(
    r"""(?:[ \t\r]|\\\n)+|\#.*"""
    r"""|(?P<redirect>\d*(?:<<<|<<-?|&>>?|>[>|&]?|<[&>]?))"""
    r"""|(?P<separator>[;&|()\n])"""
    r"""|(?P<word>(?:[^\s;&|()<>'"\\]++|\\[\s\S]|'[^']*+'|"(?:[^"\\]++|\\[\s\S])*+")++)"""
)
_QUOTED = re.compile(r"""'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)""", re.DOTALL)
_PREFIXES = frozenset({"sudo", "env", "command", "time", "nohup", "exec", "if", "then", "else", "do", "{", "!"})
_POWERSHELL = r"(?i)(?:pwsh|powershell)(?:\.exe)?"
_MOST_NESTING = 3
_READING_COMMAND = re.compile(
    r"(?:ls|cat|head|tail|grep|rg|wc|nl|pwd|cd|tree|which|echo|sed -n"
    r"|git (?:status|log|diff|show|blame|grep|ls-files|rev-parse))(?: |$)"
)
_LONGEST_READING = 2000
_PATCHED_FILE = r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): *(.+)"


def patched_files(patch: str) -> list[str]:
    return [path.strip() for path in re.findall(_PATCHED_FILE, patch)]


def only_reads(script: str) -> bool:
    if len(script) > _LONGEST_READING or "`" in script or "$(" in script:
        return False
    commands = [command for command in _commands(script) if command.words or command.outputs]
    return all(_READING_COMMAND.match(" ".join(one.words)) and {*one.outputs} <= {os.devnull} for one in commands)


class _Command:
    def __init__(self) -> None:
        self.words: list[str] = []  # Still quoted, as are the outputs.
        self.outputs: list[str] = []
        self.input = ""  # Its here-document.
        self.ending = ""


def written_files(script: str, folder: str, depth: int = 0) -> list[str]:
    files: list[str] = []
    here: str | None = folder  # None after a `cd` that cannot be followed.
    outer: list[str | None] = []
    for command in _commands(script):
        words = command.words
        while words and (words[0] in _PREFIXES or re.match(r"\w+=", words[0])):
            words = words[1:]
        program = os.path.basename(_unquote(words[0])) if words else ""
        outputs = [] if program == "[[" else command.outputs
        files += [path for word in (*outputs, *_written_by(program, words[1:], here)) for path in _paths(word, here)]
        if program in ("cd", "pushd", "popd"):
            here = next((path for word in _operands(words[1:])[:1] for path in _paths(word, here)), None)
        elif program == "apply_patch" and here is not None:
            patch = "\n".join([command.input, *map(_unquote, words[1:])])
            files += [os.path.join(here, path) for path in patched_files(patch)]
        elif program in ("sh", "bash", "zsh") and len(words) > 2 and words[-2].endswith("c") and depth < _MOST_NESTING:
            files += [] if here is None else written_files(_unquote(words[-1]), here, depth + 1)
        elif re.fullmatch(_POWERSHELL, program) and words[2:] and re.match(r"(?i)-c", _unquote(words[-2])):
            files += [] if here is None else powershell_files(_unquote(words[-1]), here)
        if command.ending == "(":
            outer.append(here)
        elif command.ending == ")" and outer:
            here = outer.pop()
    return files


def powershell_files(script: str, folder: str) -> list[str]:
    from archivist.features.agents.hooks import powershell  # Late, since most people have no use for it.

    return powershell.written_files(script, folder)


def _commands(script: str) -> list[_Command]:
    commands, position, redirect = [_Command()], 0, ""
    documents: list[tuple[_Command, str]] = []
    while token := _TOKEN.match(script, position):
        position, command = token.end(), commands[-1]
        if token.lastgroup == "redirect":
            redirect = token[0].lstrip("0123456789")
        elif token.lastgroup == "word":
            if not redirect:
                command.words.append(token[0])
            elif redirect in ("<<", "<<-"):
                documents.append((command, _unquote(token[0])))
            elif ">" in redirect and not redirect.endswith("&"):
                command.outputs.append(token[0])
            redirect = ""
        elif token.lastgroup == "separator":
            command.ending, redirect = token[0], ""
            commands.append(_Command())
            while documents and token[0] == "\n":
                reader, delimiter = documents.pop(0)
                end = re.compile(rf"(?m)^\t*{re.escape(delimiter)}\r?$|\Z").search(script, position)
                assert end
                reader.input, position = script[position : end.start()], end.end()
    return commands


def _written_by(program: str, words: list[str], here: str | None) -> list[str]:
    operands = _operands(words)
    if program in ("tee", "rm", "unlink", "truncate"):
        return operands
    if program in ("sed", "gsed", "perl"):
        return _edited_in_place(words)
    if program not in ("cp", "mv") or len(operands) < 2 or any(word.startswith(("-t", "--target")) for word in words):
        return []
    *sources, target = operands
    into_folder = any(map(os.path.isdir, _paths(target, here)))
    copies = [f"{target}/{os.path.basename(_unquote(source))}" for source in sources] if into_folder else [target]
    return [*copies, *sources] if program == "mv" else copies


def _edited_in_place(words: list[str]) -> list[str]:
    if not any(re.match(r"-[Ernpsuzlw0-9]*i|--in-place", word) for word in words):
        return []
    files, has_script, is_script = [], False, False
    for word in words:
        if is_script:
            is_script = False
        elif re.fullmatch(r"-[A-Za-z]*[ef]|--(?:expression|file)(?:=.*)?", word, re.DOTALL):
            has_script, is_script = True, "=" not in word
        elif not word.startswith("-") and _unquote(word):  # BSD's sed takes an empty suffix after -i.
            files.append(word)
    return files if has_script else files[1:]


def _operands(words: list[str]) -> list[str]:
    return [word for word in words if not word.startswith("-")]


def _unquote(word: str) -> str:
    return _QUOTED.sub(lambda found: found[1] or found[3] or (found[2] or "").replace('\\"', '"'), word)


def _paths(word: str, here: str | None) -> list[str]:
    path = os.path.expanduser(_unquote(word)) if word.startswith("~") else _unquote(word)
    return paths_named(path, here, is_pattern=any(wildcard in _QUOTED.sub("", word) for wildcard in "*?"))
