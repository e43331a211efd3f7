"""Putting a tool's heir in its place, where that takes no knowledge of either."""

import re
from collections.abc import Iterator

from archivist.audit.commands.mending import Remedy, Rewrite
from archivist.audit.commands.shell import CODE_SPAN
from archivist.audit.commands.wording import is_disowned, sentence_around
from archivist.audit.manifests.declared import words_for
from archivist.audit.manifests.formats import known, texts_at, tool_table
from archivist.audit.manifests.tools import rivals_of
from archivist.audit.passages import Passage
from archivist.audit.stack.dropped import Drop
from archivist.audit.stack.mentions import Mention, mentions_of
from archivist.audit.stack.wording import is_declared


def replacement(drop: Drop, heir: str) -> Remedy:
    words = words_for(drop.name)
    anywhere = re.compile(rf"(?<![\w./-])(?:{'|'.join(map(re.escape, words))})(?![\w-])", re.I)
    is_ordinary = not known("libraries", "ordinary").isdisjoint(words)
    peers = frozenset(peer for word in words_for(heir) for peer in (word, *rivals_of(word))) - {*words}

    def rewrites(passage: Passage) -> Iterator[Rewrite]:
        mentions = list(mentions_of(passage, frozenset(words)))
        own = {mention.command.span if mention.command else mention.span for mention in mentions}
        has_other_code = any(span.span(2) not in own for span in CODE_SPAN.finditer(passage.entry.text))
        # One heir may succeed several tools, and would then be listed once for each.
        has_peer = any(mentions_of(passage, peers))
        for mention in (mention for mention in mentions if not is_disowned(passage, *mention.span)):
            if mention.command:
                yield Rewrite(*mention.span, _command(mention, heir))
            else:
                is_alone = not (has_other_code or has_peer)
                yield Rewrite(*mention.span, _name(passage, mention, drop, heir) if is_alone else None)
        starts = {mention.span[0] for mention in mentions}
        for found in () if is_ordinary else anywhere.finditer(passage.entry.text):  # Such as `jest.fn()`.
            if found.start() not in starts and not is_disowned(passage, *found.span()):
                yield Rewrite(*found.span(), None)

    return Remedy(f"Use {words_for(heir)[-1]}", anywhere, rewrites)


def _command(mention: Mention, heir: str) -> str | None:
    """Only paths carry over, unless the heir was made to take the same words."""
    new, arguments = words_for(heir)[-1], mention.arguments
    if f"{mention.word} {new}" in texts_at(tool_table(), "libraries", "drop-ins"):
        return new
    options = any(word.startswith("-") for word in arguments)
    if options or any(word.isalpha() and word not in known("source-folders") for word in arguments[:1]):
        return None
    groups = (group.split(", ") for group in texts_at(tool_table(), "libraries", "counterparts"))
    commands = (command for group in groups if mention.word in group for command in group)
    return next((command for command in commands if command.split()[0] == new), None)


def _name(passage: Passage, mention: Mention, drop: Drop, heir: str) -> str | None:
    """Only where the entry gives it as part of the stack. Any other may tell of the old one's ways."""
    text, (before, after) = passage.entry.text, sentence_around(passage, *mention.span)
    typed, old_words, new_words = text[slice(*mention.span)], words_for(drop.name), words_for(heir)
    is_listed = not before.strip("*_| ") and re.match(r"\**(?: ?[-–—:|(]|$)", after)
    if re.match(r"\W{1,4}v?\d|['’]s", after) or not (is_listed or is_declared(passage, before)):
        return None
    if typed[0].isupper():
        return new_words[-1].capitalize() if len(new_words[-1]) > 2 else new_words[-1]
    return new_words[min(old_words.index(mention.word), len(new_words) - 1)]
