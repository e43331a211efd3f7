"""How large a chat's context has grown. Only Gemini CLI's logs are asked."""

import os
import re

from archivist.base import limits
from archivist.chats.files import open_log

_READ_BYTES = limits.MIB // 4


def context_tokens(path: str) -> int:
    """The size of the latest request, or 0."""
    try:
        with open_log(path) as file:
            file.seek(max(os.path.getsize(path) - _READ_BYTES, 0))
            sizes = re.findall(rb'"tokens":\s*\{\s*"input":\s*(\d{1,9})', file.read(_READ_BYTES))
    except (OSError, ValueError):
        return 0
    return int(sizes[-1]) if sizes else 0
