"""Whether a text gives a name as part of the project's stack."""

import re
from functools import lru_cache

from archivist.audit.passages import Passage

_STACK_HEADING = re.compile(
    r"\b(?:stack|technolog\w+|tech|requirements?|prerequisites?|dependencies|libraries|frameworks?|runtimes?|tooling"
    r"|toolchain|environment|versions?|languages?)\b|技术栈|依赖|环境|技术选型",
    re.I,
)
_DECLARES = re.compile(
    r"\b(?:use[sd]?|using|requires?|required|needs?|built (?:with|on)|written in|powered by|based on"
    r"|run(?:s|ning)? on|targets?|stack|minimum|msrv"
    r"|(?:test(?:s|ed)?|format(?:ted)?|lint(?:ed)?|validated?|bundled?|styled?) (?:\w+ )?(?:with|via))\b"
    r"|^[\w*&/. -]{2,40}[:：|]|使用|基于|采用|需要|要求|技术栈",
    re.I,
)


def is_declared(passage: Passage, before: str) -> bool:
    """For a name that follows `before` in its sentence."""
    statement = passage.statement
    context = (*statement.headings[-2:], statement.lead_in[-80:], *(parent[:80] for parent in statement.parents))
    return bool(_DECLARES.search(before)) or any(map(_introduces_the_stack, context))


@lru_cache(maxsize=64)
def _introduces_the_stack(text: str) -> bool:
    return bool(_STACK_HEADING.search(text))
