"""The sentences of a prompt that its sender typed, as against those that were pasted in."""

import re
from collections.abc import Iterator

_LONGEST_PROSE = 1500  # People seldom type more. In a longer prompt only the edges are theirs.
_LONGEST_LINE = 1200
_LONGEST_SENTENCE = 400
_MOST_ITEMS = 7  # A longer list is a plan or a specification.

_FENCE = re.compile(r'\s*(`{3,}|~{3,}|"""$)')
_OPENING_TAG = re.compile(r"\s*<([A-Za-z][\w-]{0,40})(?: [^<>]{0,200})?>")
_WRAPPER = re.compile(r"</?user_query>|\[(?:Pasted (?:text|content)|Image)[^\[\]]{0,40}\]", re.IGNORECASE)
_ITEM = re.compile(r"^\s*(?:[-*•]\s+|\d{1,2}(?:[.)]\s+|[.、）](?!\d)))")
# Output, code and quotation: such a line is passed over.
_NOT_PROSE = re.compile(
    r"\t|    |\s*(?:[>$|+{}\[<@│⎿●⏺❯✓✗]\s|[>{}\[|]|//|/\*|\*/|\d{1,4}[-:/]\d|\S{1,200}:\d+[:)]|at \S+ \("
    r"|(?i:npm )?(?:\w{0,30}(?:Error|Exception|Warning)|(?i:error|warn|warning|hint|fatal|info|debug|help)|ERR!)[:\[ ]"
    r"(?<![a-z] ))"
)
# What only a document, a letter or a model's prompt has: all from such a line on is pasted.
_DOCUMENT = re.compile(
    r"\s*(?:#{1,6} \S|[-=_─━]{3,}\s*$|(?:[-*] |\d+\. )?\*\*[^*]{1,60}(?:\*\*\s?[:：—–-]|[:：]\*\*|\*\*\s*$)"
    r"|[-*] \[[ x]\]|【|.{0,200}您|[✅❌⚠📋🎯🔧🚀]"
    r"|(?:From|Subject|To|Sent|Role|Task|Goal|Context|Objective|Requirements|Constraints):"
    r"|(?:Dear|Hi|Hello|Hey) (?!Claude|Codex|Gemini)\w+,\s*$|On .{5,80} wrote:|Traceback \(|diff --git"
    r"|You are (?:an?|the) |Your (?:task|job|role) is|Act as |你是一[个名位個]|Implement the (?:following )?plan"
    r"|This session is being continued|You (?:must|will) .{0,40}\b(?:persona|role)\b)"
)
# Words that hand over to someone else's: "the reviewer wrote:".
_HANDOVER = re.compile(
    r"(?:(?<!\bI )(?<!\bi )\b(?:says?|said|wrote|writes|sent|replied|reads|commented|suggested)(?: me| this| back)?"
    r"|\b(?:here(?:['’]?s| is| are)(?! (?:a|the|my|our|some) (?:rule|thing|deal))|pasted?|pasting|translate"
    r"|summari[sz]e|proofread|e-?mail|(?:feedback|review|comments?|message|notes?) from)\b[^:.\n]{0,80}"
    r"|(?<!我)[说說][道的]?|如下|写道|寫道|翻译|翻譯|(?:以下|下面|这|這)是[^:：。\n]{0,30})[:：](?!//)"
    r"|\b(?:say|read|contain)s? (?:the following|as follows)\.|^translate (?:\w+ )?(?:in)?to \w+\.",
    re.IGNORECASE,
)
# How a person takes up their own words again after a paste.
_ASIDE = re.compile(
    r"(?:also|and|btw|by the way|anyway|oh|ps|from now on|going forward)\b|另外|还有|還有|对了|對了|以[后後]", re.I
)
_QUOTED = re.compile(r"`[^`]{1,200}`|\"[^\"]{1,400}\"|“[^“”]{1,400}”|「[^「」]{1,400}」|(?<!\w)'[^']{1,200}'(?!\w)")
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\betc)[.!?]++(?:\s+|$)|[。！？]+|[.?!](?=[\u3400-\u9fff])"
)

HIDDEN = "\ue000"


def hide_quoted(text: str) -> str:
    """The text at the same length, with what is quoted or code made one word that means nothing."""
    return _QUOTED.sub(lambda found: HIDDEN * len(found[0]), text)


def typed_sentences(prompt: str) -> list[str]:
    lines = _outside_blocks(_WRAPPER.sub("", prompt.removeprefix("\ufeff")).splitlines())
    return [
        sentence
        for line in _own(lines)
        if len(line) <= _LONGEST_LINE
        for sentence in _sentences(_ITEM.sub("", line))
        if 0 < len(sentence) <= _LONGEST_SENTENCE
    ]


def _outside_blocks(lines: list[str]) -> list[str]:
    prose: list[str] = []
    closing = ""
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        if closing:
            closing = "" if closing in line else closing
        elif found := _FENCE.match(line) or _OPENING_TAG.match(line):
            closing = found[1] if found.re is _FENCE else f"</{found[1]}>"
            closing = "" if closing in line[found.end() :] else closing
            # The block is all that "here is the error:" hands over.
            prose[-1:] = [last.rstrip(":：") for last in prose[-1:]]
        elif line.count("```") == 1:
            closing = "```"
            prose.append(line.partition("```")[0].rstrip(":： "))
        elif line.strip() and not (_NOT_PROSE.match(line) or _is_amid_output(before, after)):
            prose.append(line.rstrip())
    return prose


def _is_amid_output(before: str, after: str) -> bool:
    """Right after an error stands the program's advice. Only the last line of the paragraph may be the person's."""
    return before[:1].isalpha() and bool(_NOT_PROSE.match(before) and after.strip())


def _own(written: list[str]) -> list[str]:
    """The lines up to a paste, and an aside after it."""
    if len(written) == 1 and written[0].startswith("# "):
        return [f"Remember: {written[0][2:]}"]  # Claude Code's shortcut for a note to keep.
    before = list(_before_paste(written))
    if sum(map(len, before)) > _LONGEST_PROSE or sum(bool(_ITEM.match(line)) for line in before) > _MOST_ITEMS:
        before = before[:1]
    if len(before) < len(written) > 1 and _ASIDE.match(written[-1]):
        before.append(written[-1])
    return before


def _before_paste(lines: list[str]) -> Iterator[str]:
    for line in lines:
        if _DOCUMENT.match(line):
            return
        if handover := _HANDOVER.search(line, 0, _LONGEST_LINE):
            yield line[: handover.start()]
            return
        yield line


def _sentences(line: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(hide_quoted(line)):
        yield line[start : end.end()].strip()
        start = end.end()
    yield line[start:].strip()
