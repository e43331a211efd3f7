"""Telling whether two audits found the same fault, though its entry was reworded or moved in between."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence

from archivist.audit.finding import Result, Severity


def unmatched(now: Sequence[Result], earlier: Sequence[Result], renames: Mapping[str, str]) -> list[Result]:
    """The faults that `earlier` lacks, or had in a lesser form."""
    pairs, spread = _paired(now, earlier, renames), _places_by_thing(now) - _places_by_thing(earlier)

    def is_new(result: Result) -> bool:
        finding, has_spread = result.finding, _thing(result) in spread
        if before := pairs.get(result.key):
            is_graver = finding.severity.rank < before.finding.severity.rank
            return is_graver or (has_spread and len(finding.related) > len(before.finding.related))
        # An entry that was both moved and reworded is known only by the thing that it names.
        return has_spread or not _names_a_thing(result)

    return [*filter(is_new, now)]


def gone(earlier: Sequence[Result], now: Sequence[Result], renames: Mapping[str, str]) -> list[Result]:
    """The faults that `now` has in no form. One that has become a hint, or has lost some of its mentions, stands."""
    pairs = _paired(now, earlier, renames)
    paired = {result.key for result in pairs.values()}
    # An entry that was both moved and reworded is known only by the thing that it names.
    moved = {(one.finding.rule, one.finding.about) for one in now if one.key not in pairs and _names_a_thing(one)}
    return [one for one in earlier if one.key not in paired and (one.finding.rule, one.finding.about) not in moved]


def _names_a_thing(result: Result) -> bool:
    finding = result.finding
    return bool(finding.about and (finding.cause or finding.about in result.text))


def _paired(now: Sequence[Result], earlier: Sequence[Result], renames: Mapping[str, str]) -> dict[str, Result]:
    """By its key, what each result was earlier. An earlier one accounts for just one of now."""
    new = {result.key: _likenesses(result, result.finding.path) for result in now}
    old = {one.key: _likenesses(one, renames.get(one.finding.path, one.finding.path)) for one in earlier}
    pairs: dict[str, str] = {}
    for rank in range(max(map(len, new.values()), default=0)):
        waiting: dict[Hashable, list[str]] = defaultdict(list)
        for key, likenesses in reversed(old.items()):
            waiting[likenesses[rank]].append(key)
        for key, likenesses in new.items():
            if key not in pairs and likenesses[rank] and (alike := waiting[likenesses[rank]]):
                pairs[key] = alike.pop()
                del old[pairs[key]]
    before = {result.key: result for result in earlier}
    return {key: before[old_key] for key, old_key in pairs.items()}


def _likenesses(result: Result, path: str) -> tuple[Hashable, ...]:
    """Ways of knowing a fault again, the surest first. None where one does not apply."""
    finding, text = result.finding, result.text
    rule, about, others = finding.rule, finding.about, [other.text for other in finding.related if other.text]
    return (
        result.key,
        (rule, about, text),  # It was moved.
        (rule, frozenset((text, *others))) if others else None,  # The two of a pair changed places.
        (rule, path, text) if others else None,  # The other of a pair was reworded.
        (rule, path, about) if about and rule != "secret" else None,  # Another secret of one kind is another leak.
    )


def _places_by_thing(results: Sequence[Result]) -> Counter[tuple[str, str, bool]]:
    """How many entries are at fault over each thing, since one finding may stand for several."""
    places = Counter[tuple[str, str, bool]]()
    for result in results:
        places[_thing(result)] += 1 + len(result.finding.related)
    return places


def _thing(result: Result) -> tuple[str, str, bool]:
    return result.finding.rule, result.finding.about, result.finding.severity is Severity.HINT
