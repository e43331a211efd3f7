"""Which mentions say that a name exists."""

import re
from dataclasses import replace
from enum import IntEnum, auto

from archivist.audit.names.definitions import is_import
from archivist.audit.names.mentions import Mention, is_distinctive, may_be_brand
from archivist.audit.passages import Passage
from archivist.audit.paths import wording
from archivist.audit.paths.extract import PLAIN_TEXT, is_sample
from archivist.audit.paths.reference import Form, Reference, is_file_name
from archivist.compare.statement import Statement
from archivist.memory.document import EntryKind

_SHORTEST_COINED = 5
_SENTENCE_END = re.compile(r"(?<!e\.g)[.!?;](?:\s|$)|[。！？；—]")
_HYPHENATED = re.compile(r"[A-Za-z0-9]+(?:-[A-Za-z0-9]+)+")
_COMMAND_SO_FAR = re.compile(r"\s*(?:\$ )?(?:[\w./-]+ +){1,4}")
_OPEN_CALL = re.compile(r"\w\((?:[^()`\n]*, ?)?[&$]?$")
_ACCOUNT = re.compile(r"\b(?:was|were|formerly|previously|renamed|deprecated|no longer)\b|\b20[12]\d\b|#\d{2,}\b")
_STYLE = re.compile(r"(?i:\b(?:pascal|camel|snake|kebab)[ _-]?case|\b(?:upper|screaming)_snake)")
_USING = re.compile(r"(?i:\b(?:us(?:e|ing)|call|import|add|bring|(?:re)?introduce|rely|depend)\b)")
_LISTED = re.compile(r"`[^`]*`(?:,? (?:or|and) |, | ?/ ?)")
_DRAWING = re.compile("[←-↓─-╬]")
_REST_OF_WORD = re.compile(r"[\w./-]*", re.ASCII)


class Claim(IntEnum):
    """The strongest first."""

    PLAIN = auto()
    DOUBTFUL = auto()  # It may be an example, or a ban.
    PAST = auto()  # It may be an account, which a new name would falsify.
    SAMPLE = auto()  # It follows a rename, but proves nothing.
    NONE = auto()  # It holds without the name, as a ban does.


def is_checkable(passage: Passage, mention: Mention) -> bool:
    """A plain word counts only in backticks. A pattern's fixed part never does."""
    name, before, after = mention.name, mention.before, mention.after
    if name[0] != "@" and (name.endswith("_") or re.match(r"-?[<{*][\w*]|-?\*(?!\*)|-[<{]", after[:3])):
        return False
    if passage.entry.kind is EntryKind.CODE and _HYPHENATED.fullmatch(name):
        # In a block it is mostly English, unless it stands where a subcommand does.
        is_script = passage.entry.language.lower() not in ("", *PLAIN_TEXT) and not is_sample(passage)
        return is_script and bool(_COMMAND_SO_FAR.fullmatch(before.rpartition("\n")[2])) and not after[:1].strip()
    if is_distinctive(name):
        return True
    return passage.entry.kind is not EntryKind.CODE and (is_alone(mention) or _may_be_coined(mention))


def is_alone(mention: Mention) -> bool:
    return mention.before.endswith("`") and mention.after.startswith("`" if mention.name.istitle() else "(")


def _may_be_coined(mention: Mention) -> bool:
    """As the name of a program or a project is. Only its renaming can show that."""
    return mention.is_quoted and len(mention.name) >= _SHORTEST_COINED and mention.name.islower()


def is_in_path(mention: Mention) -> bool:
    rest = _rest_of_word(mention)
    is_word = mention.name[0] not in "/@#"
    return is_word and (mention.before.endswith("/") or "/" in rest or is_file_name(mention.name + rest))


def _rest_of_word(mention: Mention) -> str:
    return (_REST_OF_WORD.match(mention.after) or [""])[0].rstrip(".")


def claim_of(passage: Passage, mention: Mention, is_renamed: bool, is_own: bool = False) -> Claim:
    """What is said of a thing that lives on under a new name, even a ban, still needs that name.

    `is_own` says that the repo defined the name.
    """
    if is_in_path(mention) and _rest_of_word(mention)[:1] not in ("", "/"):
        return Claim.SAMPLE  # `stale-path` judges a file's name. A folder or a program may be one that the code makes.
    if (is_sample(passage) and not _is_imported(mention)) or _is_placeholder(mention):
        return Claim.SAMPLE
    if may_be_brand(mention.name) and not (is_renamed or is_own or mention.is_quoted):
        return Claim.SAMPLE
    sentence, statement = _in_sentence(passage, mention), passage.statement
    reference = replace(sentence, before="", after="") if is_renamed else sentence
    if wording.is_called_gone(reference, statement) or wording.is_forbidden(reference):
        return Claim.NONE
    if _ACCOUNT.search(f"{sentence.before} {sentence.after}") or wording.may_tell_of_removal(reference, statement):
        return Claim.PAST
    is_example = wording.may_be_example(sentence, statement) or _STYLE.search(sentence.before + mention.name)
    is_banned = _is_shunned(sentence, statement) if is_renamed else wording.may_be_forbidden(sentence, statement)
    return Claim.DOUBTFUL if is_example or is_banned else Claim.PLAIN


def _is_shunned(sentence: Reference, statement: Statement) -> bool:
    """As in "never use", but not in "never bypass"."""
    clause = _LISTED.sub("", sentence.before).rpartition(",")[2]
    words = clause.split()
    nearest = words[-2:] if words[-1:] in (["of"], ["than"], ["the"]) else words[-1:]
    return wording.may_be_forbidden(
        replace(sentence, before=clause if _USING.search(clause) else " ".join(nearest)), statement
    )


def is_in_sketch(passage: Passage, mention: Mention) -> bool:
    """A block in no language may be a diagram, sample code or output. Only a command's flags and variables count."""
    entry, name = passage.entry, mention.name
    is_plain_block = entry.kind is EntryKind.CODE and entry.language.lower() in ("", *PLAIN_TEXT)
    return is_plain_block and name.isidentifier() and not name.isupper()


def is_drawn(mention: Mention) -> bool:
    """Whether its line is part of a drawing, with boxes, branches or arrows."""
    return bool(_DRAWING.search(mention.before.rpartition("\n")[2] + mention.after.partition("\n")[0]))


def _is_placeholder(mention: Mention) -> bool:
    """As in `load(cart_id)`, where it stands for whatever the caller has. Or a variable that a script gives itself."""
    is_argument = _OPEN_CALL.search(mention.before) and mention.after.startswith((",", ")"))
    is_own = f"{mention.name}=" in mention.text and f"${mention.name}" in mention.text.replace("${", "$")
    return bool(is_argument and mention.name[0].islower()) or is_own or mention.after.startswith("=$(")


def _is_imported(mention: Mention) -> bool:
    """From a package. A relative import is of the sample's own files, which may be in the reader's project."""
    line = mention.before.rpartition("\n")[2] + mention.name + mention.after.partition("\n")[0]
    return is_import(line) and not re.search(r"[\"' ]\.", line)


def _in_sentence(passage: Passage, mention: Mention) -> Reference:
    """The words around a name mean what they would around a path."""
    before, after = mention.before, mention.after
    if passage.entry.kind is EntryKind.CODE:
        before, after = before.rpartition("\n")[2], after.partition("\n")[0]
    elif mention.is_quoted:
        before, after = before.rpartition("`")[0], after.partition("`")[2]
    before, after = _SENTENCE_END.split(before)[-1], _SENTENCE_END.split(after)[0]
    return Reference(mention.name, mention.name, mention.line, Form.SPAN, before, after)
