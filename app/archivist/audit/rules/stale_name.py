"""Names that the code had when an entry was written, and has no more."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import chain

from archivist.audit.finding import Finding
from archivist.audit.names.anchors import lost_anchors
from archivist.audit.names.claims import Claim, claim_of, is_checkable
from archivist.audit.names.code import is_about_tests
from archivist.audit.names.fates import Fate, fates_of, left_in_tests, missing_among
from archivist.audit.names.history import NameHistory
from archivist.audit.names.homes import displaced_names
from archivist.audit.names.mentions import Mention, Use, mentions_of, names_in
from archivist.audit.names.modules import lost_modules
from archivist.audit.names.report import RULE_ID, finding_for
from archivist.audit.names.search import CodeSearch
from archivist.audit.passages import Passage, headings_of
from archivist.audit.subject import Rule, Subject
from archivist.audit.tree import Tree
from archivist.audit.witness import Witness

_EXPLANATION = """\
Finds a name that the code had while the memory file named it, and has no more: a class, function, flag, environment
variable, settings key, route, tool or package, or the heading that a link points to. An agent that is told to use it
searches in vain, or writes it anew.

    - Open connections only through `PoolManager`

    `PoolManager` was in `src/pool.ts`, and was replaced by `Pool` in 3f2a9c1 on 2025-03-04.

It reads names in backticks, in commands and in imports from a package, and in prose where nothing else has their shape,
as with SHOP_PORT or --dry-run. It works in any programming language. Documents, change logs, lock files, comments,
docstrings and files over 1 MB do not count as code, and a change that is not committed yet does. A name that only tests
had counts where the memory speaks of tests. One that the code defined, and that tests now only mention, is gone.

A namesake elsewhere does not help where the entry gives a name's home, as in "`load_cart` in `src/cart.py`" or
`CartStore.load_cart`, and a change took its definition from there. An address such as `shop.carts` is stale once its
module's file is gone.

A warning needs the change that took the last use away, and a sign that the name was the repo's own: that change removed
its definition, a key or a whole string that gave it, or renamed it. A name that may be a library's is at most a hint.
So is one in a block of plain text that is no drawing, a local variable of a file that the memory does not name, and a
mention that was written, or reworded, with or after the change.

It gives no warning for sample code, examples, accounts of the past, names that the code never had, a ban on something
that is gone, or handoffs, thoughts and logs. A thing that was renamed is not gone, so "never bypass `PoolManager`" gets
a warning. All mentions of a name in one file are one finding.

Where the change replaced the name consistently, a fix gives today's name at every mention in the file, but for headings
and accounts of the past. A definition with another body is no successor, and nor is a name that says the opposite or
has another unit. A fix is safe to accept in bulk only if the definition and every use changed alike. None deletes an
entry.

A shallow or partial clone gives less evidence, and the audit says so. A proposal is checked for names that the code has
lost.
"""


def _check(subject: Subject) -> Iterator[Finding]:
    files = {file.path: file for file in subject.memory.files if not (file.describes_the_past or file.stamp)}
    found = subject.derived(mentions_of)
    mentions = {passage: found.get(passage, []) for passage in subject.passages if passage.path in files}
    headings = (heading for file in files.values() for heading in headings_of(file.document))
    return _findings(subject, mentions | {heading: list(names_in(heading)) for heading in headings}, False)


def _vet(subject: Subject, passage: Passage) -> Iterator[Finding]:
    return _findings(subject, {passage: list(names_in(passage))}, True)


def _findings(subject: Subject, mentions: Mapping[Passage, list[Mention]], is_proposed: bool) -> Iterator[Finding]:
    if not subject.tree.head:
        return
    every = [(passage, mention) for passage, in_passage in mentions.items() for mention in in_passage]
    uses: dict[tuple[str, str], list[Use]] = defaultdict(list)
    for passage, mention in every:
        if is_checkable(passage, mention):
            uses[passage.path, mention.name].append((passage, mention))
    lost = _lost_names(subject, uses, is_proposed)
    told = {(its[0][0].path, fate.name) for fate, its in lost}
    displaced = displaced_names(subject, {pair: its for pair, its in uses.items() if not (is_proposed or pair in told)})
    for fate, its in chain(lost, displaced, lost_modules(subject, every), lost_anchors(subject, mentions)):
        if finding := finding_for(subject, fate, its):
            subject.derived(CodeSearch).watch_all()
            yield finding


def _lost_names(
    subject: Subject, uses: Mapping[tuple[str, str], list[Use]], is_proposed: bool
) -> list[tuple[Fate, list[Use]]]:
    names = {name for _, name in uses}
    absent = missing_among(subject, names, in_any_spelling=False) if uses else set()
    absent -= _missing_at_start(subject, absent, uses)
    doubted = absent | left_in_tests(subject, names)
    missing = {
        (path, name): name in absent and any(_speaks_of_tests(passage) for passage, _ in its)
        for (path, name), its in uses.items()
        if name in doubted and any(_may_be_stale(subject, *use) for use in its)
    }
    search = subject.derived(CodeSearch)
    fates = fates_of(subject, missing, is_proposed) if missing and search.sees_all_code() else {}
    if any(name in absent for _, name in missing.keys() - fates.keys()):
        if subject.tree.cut_off:
            subject.could_not_check("The clone is shallow, so names that went before it begins were not checked.")
        if subject.derived(NameHistory).lacking or not search.sees_all_code():
            subject.could_not_check("The clone lacks some versions of the code, so not every name was checked.")
    return [(fate, uses[pair]) for pair, fate in fates.items()]


def _may_be_stale(subject: Subject, passage: Passage, mention: Mention) -> bool:
    """History is slow to search, so only for what could get a warning. Skills are full of other people's names."""
    is_foreign = subject.memory.is_on_demand(passage.path)
    return claim_of(passage, mention, is_renamed=mention.is_quoted or not is_foreign) is Claim.PLAIN


def _speaks_of_tests(passage: Passage) -> bool:
    statement = passage.statement
    texts = (passage.path, passage.entry.text, statement.lead_in, *statement.headings)
    return any(is_about_tests(text) or "bench" in text.lower() for text in texts)  # Benchmarks use the tests' helpers.


def _missing_at_start(subject: Subject, names: set[str], uses: Mapping[tuple[str, str], list[Use]]) -> set[str]:
    """Those that were missing at the subject's start already, from lines that all stood as they do now."""
    start, witness = subject.start, subject.derived(Witness)
    if not (start and names):
        return set()
    old = missing_among(Subject(subject.memory, Tree(subject.tree.root, start)), names, in_any_spelling=False)
    for (path, name), its in uses.items():
        lines = (dict(passage.lines)[mention.line].strip() for passage, mention in its)
        if name in old and not all(witness.stood_at(start, path, line) for line in lines):
            old.remove(name)
    return old


RULE = Rule(RULE_ID, "A class, function, flag or other name is gone from the code", _EXPLANATION, _check, _vet)
