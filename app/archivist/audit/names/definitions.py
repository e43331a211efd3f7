"""Whether a line of code makes a name the repo's own. A library's name lives on after the repo's last use of it."""

import re
from collections.abc import Sequence
from itertools import takewhile

from archivist.audit.names.code import is_about_tests

_WIDEST = 400
_BODY_LINES = 40
_KEYWORDS = (
    r"class|def|defp|defn|defmodule|fn|fun|func|function|sub|proc|macro|macro_rules!|interface|protocol|trait|struct|enum"
    r"|record|object|actor|type|typealias|module|mod|namespace|const|let|var|val|static|define"
)
_STATEMENTS = "return|await|new|else|throw|if|match|switch|while|for|go|defer|try|guard"
_IMPORT = re.compile(r"\s*(?:import|from|use|using|require|#include)\b|.*\b(?:require|import)\(")
_VARIABLE = re.compile(r"\s*(?:const|let|var|val) ")
_INNER = re.compile(r"\s+(?:const|let|var|val|(?:async )?(?:function|def)) +(?:mut )?[a-z_]")
_HOLDS_MEMBERS = re.compile(
    r"[^\"'(]*\b(?:class|struct|enum|impl|trait|interface|protocol|extension|object|actor|mod|\w*module|namespace)\b"
)
_TYPE = r"(?:[A-Z][a-z]\w*|str|string|int\d*|float\d*|bool|boolean|number|list|dict|[uif]\d+)\b"
# In each form, NAME stands for the name.
_DECLARATIONS = (
    rf"^[^\"'`]*\b(?:{_KEYWORDS})\*? +(?:\([^()]*\) *|<[^<>]*> *|\w+[.:]|mut )?NAME(?![\w.-])",
    r"^\s*(?:public|private|protected|internal|export|pub|async|readonly)\b[^=(\"':]*\bNAME\s*[(<{=;:]",
    rf"^\s*(?!(?:{_STATEMENTS})\b)(?:[\w:<>*&\[\]]+ +)*[*&]?NAME\([^()]*\)(?::[^=;]*| const)? *\{{$",
    r"(?i:^\s*create (?:table|view) (?:if not exists )?)(?:\w+\.)?[\"`]?NAME\b",
    r"^NAME\s*(?:(?::[^=]*)?=[^=]|:: |<- )",
    r"^(?:\w+[ *]+)+NAME\([^()]*\);?$",  # As in C.
    rf"^\s+NAME\??: {_TYPE}(?! \w)[^(=]*(?:;|(?<!,)$|=)",  # A field with its type.
)
_VARIABLES = (r"(?i:env)\w*!?\W{1,3}(?:\w+\W{1,3})?NAME\b(?![\"'\]]* *=[^=])", r"\$\{NAME:?-")
_FLAGS = (
    r"(?i:flag|option|argument|\barg\b|long).*[\"' ](?:--)?NAME[\"' ,=]",
    r"^\s*(?:-\w *\| *)?(?:--)?NAME(?:=\*)?\)",
)
_OPTION = re.compile(r"#\[(?:arg|clap|structopt)\(.*\blong *[,)]|\btyper\.Option\((?!.*--)|@(?:Option|Flag)\b(?!.*--)")
_ROUTES = (r"(?i:get|post|put|patch|delete|route|path|mapping|handle\w*)\( *[\"'](?:[A-Z]+ )?NAME",)
# A tool, command or package under its name, a key in a field's tag, and a key that is looked up.
_KEYS = (
    r"\b(?i:name|use)[\"']? *[:=] *[\"']NAME[\"'/]",
    r"\b(?:json|ya?ml|toml|mapstructure):\"NAME[\",]",
    r"(?i:command|add_parser|tool|(?:config|settings?|viper)\W{1,2}get\w*|config|settings?)[(\[] *[\"']NAME[\"']",
)


def is_import(line: str) -> bool:
    return bool(_IMPORT.match(line))


def declares(name: str, path: str, line: str) -> bool:
    """As a class, function, type, constant or field, in the common forms of most languages."""
    is_stand_in = is_about_tests(path) and _VARIABLE.match(line)
    return not is_stand_in and "override" not in line and _has_form(_DECLARATIONS, name, line)


def is_local(lines: Sequence[str], index: int) -> bool:
    """Whether a line declares a variable or function inside a block that is no type or module."""
    if not _INNER.match(lines[index]):
        return False
    depth = _depth(lines[index])
    outer = (line for line in reversed(lines[:index]) if _depth(line) < depth and line.lstrip()[:1].strip(")]{"))
    return not _HOLDS_MEMBERS.match(next(outer, "class")[:_WIDEST])


def body_words(lines: Sequence[str], index: int) -> set[str]:
    """Those of the block that a line opens, less its own."""
    below = (line for line in lines[index + 1 : index + _BODY_LINES] if line.lstrip()[:1].strip(")]{"))
    body = takewhile(lambda line: _depth(line) > _depth(lines[index]), below)
    return set(re.findall(r"\w+", "\n".join(body))) - set(re.findall(r"\w+", lines[index]))


def _depth(line: str) -> int:
    return len(line) - len(line.lstrip())


def reads(name: str, line: str) -> bool:
    """As an environment variable, flag, route or key, which a program takes from outside."""
    if name.startswith("--"):
        return _has_form(_FLAGS, name[2:], line)
    return _has_form(_ROUTES if name.startswith("/") else _VARIABLES if name.isupper() else _KEYS, name, line)


def is_made_an_option(lines: Sequence[str], index: int) -> bool:
    """Whether a library makes a flag of the field or parameter on a line, as clap and Typer do."""
    above = takewhile(lambda line: line.lstrip()[:2] in ("", "#["), reversed(lines[max(index - 3, 0) : index]))
    return any(_OPTION.search(line[:_WIDEST]) for line in (lines[index], *above))


def sets(name: str, line: str) -> bool:
    """As a key in a file of settings, which may as well be another program's."""
    return _has_form((r"^\s*(?:export |- )?[\"']?NAME[\"']? *[:=]",), name, line)


def spells_out(name: str, line: str) -> bool:
    """As a whole string, such as the name of an event or a job. One in a list may be another program's option."""
    return _has_form((r"(?:\w[(\[]|=|\bcase) *([\"'])NAME\1", r"([\"'])NAME\1 *(?::|=>)"), name, line)


def _has_form(forms: tuple[str, ...], name: str, line: str) -> bool:
    line = line[:_WIDEST]
    return not is_import(line) and any(re.search(form.replace("NAME", re.escape(name)), line) for form in forms)
