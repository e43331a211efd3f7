"""A message as Markdown, or as a payload for Slack and Mattermost. Repo text can neither mention nor link in either."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from archivist.base.json_types import Json
from archivist.compare.display import shown
from archivist.compare.secrets import mask

# Both chats read `<!channel>` and `<address|words>` even in code, so these give way to their look-alikes.
_IN_CODE = str.maketrans("`<>", "'\u2039\u203a")
_IN_CHAT = str.maketrans("@&", "\uff20\uff06")
_LINK_START = re.compile(r":(?=//)|(?<=www)\.", re.IGNORECASE)
_LINK_BREAKS = {":": "\u2236", ".": "\u2024"}
_BLOCK_CHARACTERS = 2900  # Slack takes 3,000.


@dataclass(frozen=True)
class Section:
    title: str
    items: Sequence[str]


@dataclass(frozen=True)
class Message:
    """Whatever came from a repo has been through `code`."""

    title: str
    lead: str
    sections: Sequence[Section] = ()


def code(text: str, width: int = 60) -> str:
    """On one line, with secrets masked, in a code span that it cannot close."""
    flat = shown(" ".join(mask(text).split())).translate(_IN_CODE) or "?"
    return f"`{flat}`" if len(flat) <= width else f"`{flat[: width - 1].rstrip()}…`"


def as_markdown(message: Message, level: str = "#") -> str:
    parts = [message.title and f"{level} {message.title}", message.lead]
    for section in message.sections:
        parts += [f"{level}# {section.title}", "\n".join(f"- {item}" for item in section.items)]
    return "\n\n".join(filter(None, parts)) + "\n"


def as_payload(message: Message, link: str = "") -> Json:
    """Mattermost shows `text`. Slack shows `blocks`, in which `verbatim` stops it from finding links and names."""
    ending = f"<{link}>" if link else ""
    parts = [f"*{message.title}*\n{message.lead}" if message.title else message.lead]
    parts += [part for section in message.sections for part in _slack_parts(section)]
    texts = filter(None, [*map(_inert, parts), ending])
    return {
        "text": f"{_inert(as_markdown(message, '###'))}\n{ending}".strip(),
        "blocks": [{"type": "section", "text": {"type": "mrkdwn", "text": text, "verbatim": True}} for text in texts],
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _slack_parts(section: Section) -> Iterator[str]:
    part = f"*{section.title}*"
    for item in section.items:
        if len(part) + len(item) > _BLOCK_CHARACTERS:
            yield part
            part = ""
        part += f"\n• {item}"
    yield part


def _inert(text: str) -> str:
    """For a chat that pays no heed to code spans."""
    return _LINK_START.sub(lambda found: _LINK_BREAKS[found[0]], text.translate(_IN_CHAT))
