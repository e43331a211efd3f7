"""Whether chance made a value. Masking hides whatever may be a secret, but a warning has to show that it is one."""

import re
from base64 import b64decode, urlsafe_b64decode
from contextlib import suppress

_SAMPLE_WORD = re.compile(
    r"(?i)example|abc123|xyz789|p[a4@]ssw[o0]rd|s[e3]cr[e3]t|(?<![a-z])(?:fake|dummy|mock)(?![a-z])"
)
_SENTENCE = re.compile(r"(?<![^\W_])(?:(?:[a-z]{1,20}+|[A-Z]{1,20}+)[_-]){4}")
_SAMPLE_CLAIMS = re.compile(r'(?i)1234567890|john doe|example\.|"iss": ?"[^"]*demo"')
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_VOWEL = re.compile(r"(?i)[aeiou]")
_SHORTEST_RANDOM, _FEWEST_PIECES, _MOST_IN_WORDS = 8, 5, 0.6


def is_made_up(value: str) -> bool:
    """Whether it says that it is a sample, spells words or counts, as a key from an issuer does not."""
    if value.startswith("eyJ") and value.count(".") == 2:
        _, claims, value = value.split(".")
        with suppress(ValueError):
            if _SAMPLE_CLAIMS.search(urlsafe_b64decode(f"{claims}==").decode(errors="replace")):
                return True
    return bool(_SAMPLE_WORD.search(value) or _SENTENCE.search(value)) or _counts(value)


def is_random(value: str) -> bool:
    """Whether it falls into many short pieces, of which few can be spoken. A type's or a model's name does not."""
    with suppress(ValueError):  # Base64 makes any text look random.
        if (text := b64decode(value, validate=True).decode("ascii")).isprintable() and len(text) >= _SHORTEST_RANDOM:
            return is_random(text)
    pieces, runs = _PIECE.findall(value), re.split(r"[-_. ]", value)
    if len(pieces) < _FEWEST_PIECES or all(len(run) < _SHORTEST_RANDOM or run.isdecimal() for run in runs):
        return False
    in_words = sum(len(piece) for piece in pieces if len(piece) > 2 and len(_VOWEL.findall(piece)) * 4 >= len(piece))
    return in_words < _MOST_IN_WORDS * len(value) and not is_made_up(value)


def _counts(value: str) -> bool:
    """As in `1234567` and `a1b2c3d4`, or stands still, as in `0000000000000000`."""
    for stride in (1, 2):
        steps = bytes(ord(later) - ord(one) == 1 for one, later in zip(value, value[stride:], strict=False))
        if b"\1" * 6 in steps:
            return True
    return len(set(value[-16:])) < 3
