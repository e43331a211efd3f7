"""One finding for a name that is gone, with one fix for all its mentions in a file."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from archivist.audit.commit_log import CommitLog
from archivist.audit.excerpts import excerpt
from archivist.audit.finding import Finding, Fix, Severity
from archivist.audit.names.claims import Claim, claim_of, is_alone, is_drawn, is_in_path, is_in_sketch
from archivist.audit.names.code import whole
from archivist.audit.names.definitions import declares
from archivist.audit.names.fates import Fate, Sign
from archivist.audit.names.homes import references_beside
from archivist.audit.names.mentions import Mention, Use, is_distinctive, names_in
from archivist.audit.passages import Passage
from archivist.audit.subject import Subject
from archivist.audit.witness import Witness

RULE_ID = "stale-name"
_ADDRESS = re.compile(r"\b(?:\w++(?:\.|::)){3,}$")


def finding_for(subject: Subject, fate: Fate, uses: list[Use]) -> Finding | None:
    """`uses` are all in one file."""
    claims = {use: _claim(subject, fate, *use) for use in uses}
    uses = sorted((use for use in uses if claims[use] is not Claim.NONE), key=lambda use: claims[use])
    if not uses or claims[uses[0]] is Claim.SAMPLE:
        return None
    if fate.sign is not Sign.DEFINED and subject.memory.is_on_demand(uses[0][0].path):
        return None  # Skills are full of other people's names.
    (passage, mention), name, proof = uses[0], fate.name, fate.proof
    is_sure = claims[uses[0]] is Claim.PLAIN and fate.sign is not Sign.NONE and not _may_be_namesake(fate, passage)
    places = {use[1].line: replace(use[0].location, line=use[1].line) for use in uses}
    # An entry is mended whole or not at all.
    spared = {use[0] for use, claim in claims.items() if not _may_be_mended(fate, use, claim)}
    is_plain = all(claims[use] is Claim.PLAIN for use in uses)
    mended = [one for one in dict.fromkeys(use[0] for use in uses) if one not in spared]
    fixes = tuple(_fixes(fate, mended, is_plain)) if is_sure and passage not in spared else ()
    if is_sure and len(fate.new_homes) == 1:
        fixes = tuple(_readdressed(fate, [use for use in uses if use[0] not in spared], passage))
    became = f"replaced by `{fate.first_successor or fate.successor}`" if fate.successor else "removed"
    after = [proof.new] if fate.successor and proof.new else []
    return Finding(
        RULE_ID,
        Severity.WARNING if is_sure else Severity.HINT,
        passage.path,
        mention.line,
        f"`{name}` is {_whereabouts(fate)}.",
        f"`{name}` was in `{proof.path}`, and was {became} {fate.loss.cause.when}.",
        about=f"{name} in {fate.home}" if fate.home else name,
        related=tuple(place for line, place in sorted(places.items()) if line != mention.line),
        fixes=fixes,
        advice=""
        if fixes
        else f"{'Say where it is' if fate.new_homes else 'Name what took its place'}, or take the name out.",
        cause=fate.loss.cause,
        proof=excerpt(subject.tree.root, proof.path, [proof.old], after, proof.number if after else 0)
        if proof.old
        else None,
    )


def _whereabouts(fate: Fate) -> str:
    if fate.successor:
        return f"now `{fate.successor}`"
    if len(fate.new_homes) == 1:
        return f"now in `{fate.new_homes[0]}`, and no longer in `{fate.home}`"
    if fate.home or fate.name.startswith("#"):
        return f"no longer in `{fate.proof.path}`"
    return "no longer in the code, though tests still name it" if fate.is_left_in_tests else "no longer in the code"


def _claim(subject: Subject, fate: Fate, passage: Passage, mention: Mention) -> Claim:
    """Whoever gave both names knew of the change. One who has reworded the mention may have, and did if hedging."""
    if fate.successor and whole(fate.successor).search(passage.entry.text):
        return Claim.NONE
    if fate.name.isalnum() and not (is_distinctive(fate.name) or is_alone(mention) or fate.successor):
        return Claim.NONE  # A plain word may mean anything.
    witness, cause = subject.derived(Witness), fate.loss.cause
    is_older = passage.is_proposed or witness.was_said_before(cause, passage.path, mention.line, mention.name)
    is_renamed = fate.is_renamed and is_older and not passage.is_proposed
    is_own = declares(fate.name, fate.proof.path, fate.proof.old)
    claim = claim_of(passage, mention, is_renamed, is_own)
    if is_in_path(mention) and claim < Claim.SAMPLE and not _is_untracked_folder(subject, fate):
        return Claim.SAMPLE
    if not is_older and claim is not Claim.SAMPLE:
        return Claim.PAST if claim is Claim.PLAIN else Claim.NONE
    is_meant = fate.is_renamed or (is_own and is_drawn(mention)) or _is_beside_its_file(subject, fate, mention)
    is_loose = is_in_sketch(passage, mention) and not is_meant
    return max(claim, Claim.DOUBTFUL) if is_loose else claim


def _is_beside_its_file(subject: Subject, fate: Fate, mention: Mention) -> bool:
    """As in a tree of files. A name that many have, such as index.ts, says nothing."""
    name = posixpath.basename(fate.proof.path)
    is_named = name in mention.before.rpartition("\n")[2]
    return is_named and sum(posixpath.basename(path) == name for path in subject.tree.files) <= 1


def _may_be_mended(fate: Fate, use: Use, claim: Claim) -> bool:
    """A heading is no entry, so no proposal can correct it."""
    passage, mention = use
    is_heading = passage.entry.heading is not None and passage.entry.heading.line == passage.entry.line
    is_entry = passage.is_proposed or not is_heading
    return is_entry and claim not in (Claim.PAST, Claim.NONE) and not _is_out_of_place(fate, mention)


def _may_be_namesake(fate: Fate, passage: Passage) -> bool:
    """A name that was known only inside some function or script is the one meant only if memory speaks of its file."""
    return fate.proof.is_local and posixpath.basename(fate.proof.path) not in passage.document.text


def _is_out_of_place(fate: Fate, mention: Mention) -> bool:
    """Whether it follows a full address, such as `shop.carts.Cart.`, that may not lead to the successor."""
    if fate.is_written_anew and re.search(r"\w(?:\.|::|#)$", mention.before):
        return True
    address = _ADDRESS.search(mention.before[-200:])
    if not address or address[0] in fate.proof.old:
        return False
    return not {*re.findall(r"\w+", address[0])} <= {*re.findall(r"\w+", fate.proof.path)}


def _is_untracked_folder(subject: Subject, fate: Fate) -> bool:
    """One that the code makes under a new name, such as a cache. `stale-path` judges those that git has seen."""
    tracked = subject.derived(CommitLog).whole.listings.values()
    return bool(fate.successor) and not any(f"{fate.name}/" in listing for listing in tracked)


def _fixes(fate: Fate, passages: list[Passage], is_plain: bool) -> Iterator[Fix]:
    passages = [passage for passage in passages if not passage.entry.protection or passage is passages[0]]
    if fate.successor and passages:
        drafts = (one.reworded(whole(fate.name).sub(fate.successor, one.entry.text)) for one in passages)
        where = ", here and wherever else the file names it" if passages[1:] else ""
        yield Fix(f"Use {fate.successor}{where}", tuple(drafts), is_plain and fate.is_plain_rename)


def _readdressed(fate: Fate, uses: list[Use], first: Passage) -> Iterator[Fix]:
    """For a name that moved to another file. An entry that says more of the old file is left to a person."""
    drafts = {}
    for passage, mention in uses:
        text, beside = passage.entry.text, references_beside(passage, mention)
        if len(beside) != 1 or text.count(old := beside[0].written) != 1 or text.find(old) < text.find(fate.name):
            continue
        others = (one.name for one in names_in(passage) if is_distinctive(one.name) and one.name not in old)
        if set(others) == {fate.name} and fate.home.endswith(old):
            drafts[passage] = passage.reworded(
                text.replace(old, fate.new_homes[0].removeprefix(fate.home[: -len(old)]))
            )
    if first in drafts:
        yield Fix(f"Point to {fate.new_homes[0]}", tuple(drafts.values()))
