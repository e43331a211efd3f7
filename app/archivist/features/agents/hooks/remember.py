"""Requests to remember something. "Remember this" states no rule, so `chats.teachings` passes over it."""

import re

from archivist.chats.teachings.typed import hide_quoted, typed_sentences

# An order to the agent, and not as in "do you remember", "the remember-me box" or "sort it and remember the order".
_ENGLISH = (
    r"(?:^(?:and )?|[:;,] |\b(?:please|also|always|just|(?:can|could|will|want) you(?: to)?) )[ *-]{0,4}"
    r"(?:(?:remember|memori[sz]e)\b(?![-_(?]| me\b| when\b)|note for (?:later|next time|the future)\b)"
    r"|\b(?:and remember|make a note)(?: that\b| this\b| of\b|[:,.!]|$)"
    r"|\b(?:for future reference|(?:don't|don’t|do not|never) forget (?:that|this)"
    r"|(?:save|add|write|put) (?:this|that|it) (?:to|in|into) "
    r"(?:your |the |project )*(?:memory|agents\.md|claude\.md))\b"
)
# The verb opens its clause, but for words of urging or pointing. 记住密码 and 记住我 are a login form's boxes.
_CHINESE = (
    r"(?:^|[，,：:；;\s])(?:[请請你要也都再先把]|一定|务必|務必|麻[烦煩]|[帮幫给給]我|以[后後]|[这這][个個条條点點些])*"
    r"[记記][住下](?!密[码碼]|我(?![们們说說的刚剛]))"
)
# Each is compiled only for a prompt with one of its words, since the person waits for this.
_REQUESTS = {_ENGLISH: ("remember", "memor", "future", "note", "forget", ".md"), _CHINESE: ("记", "記")}


def asks_to_remember(prompt: str) -> bool:
    text = prompt.lower()
    patterns = [pattern for pattern, words in _REQUESTS.items() if any(word in text for word in words)]
    return any(
        re.search(pattern, hide_quoted(sentence).lower())
        for pattern in patterns
        for sentence in typed_sentences(prompt)
    )
