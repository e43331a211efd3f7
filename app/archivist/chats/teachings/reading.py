"""From one prompt to its teachings."""

import re
from dataclasses import dataclass

_LONGEST_PROMPT = 2000
_FENCE = re.compile(r"```.*?(?:```|\Z)", re.DOTALL)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n")
_AGAIN = re.compile(r"(?i)[, ]{0,3}\bI(?:'ve| have| already)? told you(?: twice| before)?[,:]?|我说过了?[，：]?")
_OPENING = re.compile(r"(?i)(?:(?:no|please|remember(?: that)?|from now on)\b[,: ]*|以后|记住[，：]?)*")
_STANDING = re.compile(r"(?i)^(?:we )?(?:always|never(?! mind))\b|\bfrom now on\b|\bin this repo\b|以后|一律")
_ORDER = re.compile(r"(?i)(?:don'?t|do not|use|prefer|avoid)\b|不要")
_OF_THE_TASK = re.compile(r"(?i)\b(?:it|that|yet|now|here)\b|[?？]|这|先")
_REBUKE = re.compile(r"(?i)(?:no,|wrong\b|don'?t do that\b|不对)")


@dataclass(frozen=True, slots=True)
class Teaching:
    quote: str  # As typed, so it may hold a secret.
    rule: str  # One line for a memory file.
    is_standing: bool  # Said to hold beyond this task. Otherwise it counts only if said in several chats.
    is_repeat: bool  # The person says that they have said it before.


def teachings_in(prompt: str) -> list[Teaching]:
    found = []
    for sentence in _sentences(prompt):
        said, repeats = _AGAIN.subn("", sentence)
        rule = _OPENING.sub("", said.strip(), count=1).rstrip(" .!。！")
        is_standing = bool(repeats or _STANDING.search(said))
        if rule and (is_standing or _ORDER.match(rule)) and not _OF_THE_TASK.search(rule):
            stop = "." if rule.isascii() else "。"
            found.append(Teaching(sentence, rule[0].upper() + rule[1:] + stop, is_standing, bool(repeats)))
    return found


def is_correction(prompt: str) -> bool:
    """Whether the person corrects how the agent works or lays down a rule, even one that needs the chat."""
    if any(_REBUKE.match(sentence) or _AGAIN.search(sentence) for sentence in _sentences(prompt)):
        return True
    return any(teaching.is_standing for teaching in teachings_in(prompt))


def _sentences(prompt: str) -> list[str]:
    typed = _FENCE.sub("\n", prompt)
    return [] if len(typed) > _LONGEST_PROMPT else [part.strip() for part in _SENTENCE_END.split(typed)]
