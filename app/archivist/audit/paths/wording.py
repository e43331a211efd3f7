"""What the words around a path say. They only ever lower a finding: raising one takes a witness."""

import re

from archivist.audit.paths.reference import Reference, word_list
from archivist.compare.statement import Statement

_OPTIONAL = r"\b(?:if|when|unless)\b.{0,80}\b(?:exists?|present|any|available|missing)\b|\boptional\b|存在|可选"
_BAN = r"\b(?:no|not|none|nothing|never|avoid|instead of|rather than)\b|n['’]t\b|不要|禁止|不得|而不是|而非|❌"
_LOG = r"\b(?:change ?log|recent changes|(?:version|change|revision) history)\b|变更记录|更新日志"
_GONE = r"\b(?:removed|deleted|gone|no longer|(?:not|\w+n.t) exist)\b|已(?:被|经)?(?:删除|移除)"
_PAST = (
    rf"{_GONE}|\b(?:was|were|old|legacy|former\w*|previous\w*|used to|moved|dropped|retired|renamed|replace[ds]"
    r"|migrated|merged|extracted|ported|superseded|deprecated|archived)\b|删除|移除|废弃|弃用|迁移|不再|原|旧"
)
_MAKING = (
    r"\b(?:creat(?:e[ds]?|ing)|generate[ds]?|outputs?|writes?|written|save[ds]?|store[ds]?|produces?|emits?)\b"
    r"|创建|新建|生成|输出|写入|保存"
)
_EXAMPLE = r"\b(?:e\.g|examples?|for instance|such as|like|naming)\b|例如|比如|示例|命名"
_ELSEWHERE = r"~/|\$HOME|%[A-Z]+%|https?://"
_CLOSE_WORDS = 4


def _says(pattern: str, *texts: str) -> bool:
    """Code is left out, since there `old` or `save` is just a name."""
    return any(re.search(pattern, re.sub(r"`[^`]*`", "", text[-600:]), re.IGNORECASE) for text in texts)


def _introduction(statement: Statement) -> tuple[str, ...]:
    return (statement.lead_in, *statement.parents[-1:], *statement.headings[-1:])


def _just_before(reference: Reference) -> str:
    clause = re.split("[,;:)，；）]", reference.before)[-1]
    return " ".join(clause.split()[-_CLOSE_WORDS:])


def holds_without_it(reference: Reference, statement: Statement) -> bool:
    """Whether the entry stays true once the path is gone: it is optional, called gone or in a log."""
    return _says(_OPTIONAL, f"{reference.before} {reference.after}") or is_called_gone(reference, statement)


def is_called_gone(reference: Reference, statement: Statement) -> bool:
    just_after = " ".join(reference.after.split()[:_CLOSE_WORDS])
    return _says(_GONE, _just_before(reference), just_after) or _says(_LOG, *statement.headings)


def may_be_forbidden(reference: Reference, statement: Statement) -> bool:
    lead_in = statement.lead_in if statement.lead_in.rstrip("* ").endswith((":", "：")) else ""
    return _says(_BAN, reference.before, lead_in, *statement.parents[-1:], *statement.headings[-1:])


def is_forbidden(reference: Reference) -> bool:
    return _says(_BAN, _just_before(reference))


def is_negative(reference: Reference, statement: Statement) -> bool:
    return _says(_BAN, reference.before, reference.after, statement.lead_in)


def may_tell_of_removal(reference: Reference, statement: Statement) -> bool:
    return _says(_PAST, reference.before, reference.after, *_introduction(statement))


def may_be_made(reference: Reference) -> bool:
    """Whether the reader, or a program, is to make it."""
    return _says(_MAKING, reference.before)


def may_be_example(reference: Reference, statement: Statement) -> bool:
    return _says(_EXAMPLE, reference.before, *_introduction(statement))


def may_be_elsewhere(reference: Reference, statement: Statement) -> bool:
    """Whether the text is about a home folder or another project."""
    return any(re.search(_ELSEWHERE, text) for text in (reference.before, reference.after, *_introduction(statement)))


def is_plain_use(reference: Reference, statement: Statement) -> bool:
    """Whether nothing suggests that the entry does anything but send the reader there."""
    return not (
        may_tell_of_removal(reference, statement)
        or is_negative(reference, statement)
        or _says(_MAKING, reference.before, reference.after, *_introduction(statement))
        or may_be_example(reference, statement)
        or may_be_elsewhere(reference, statement)
        or is_made_up(reference.path)
    )


def is_made_up(path: str) -> bool:
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+", path)
    return "[" in path or not word_list("placeholders").isdisjoint(word.lower() for word in words)
