"""Drafting the move of whole sections, and plans of many such moves."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from urllib.parse import unquote

import yaml

from archivist.base.encoding import strip_ending
from archivist.base.errors import BadInputError, RefusedError
from archivist.compare.display import quote
from archivist.compare.secrets import mask
from archivist.memory.discovery import discover
from archivist.memory.links import body_links, split_target
from archivist.memory.paths import existing_spelling, real_path
from archivist.memory.scopes import rule_home
from archivist.memory.sharing import private_among
from archivist.review.decisions import parts_of
from archivist.review.draft import Destination, Draft, Kind, Plan, Transfer, check_length, together
from archivist.review.front_matter import scope_fields
from archivist.review.grammar import section_name
from archivist.review.plan import Edit, Reader, plan_edits, state_of_file
from archivist.review.section_links import Anchor, anchors_of
from archivist.review.spans import Span, check_movable, pin_of
from archivist.review.splice import shapes_of_lines
from archivist.review.wording import check_harmless, check_one_line, checked_lines


def draft_section(read: Reader, span: Span, *destinations: Destination, pointer: str = "", reason: str = "") -> Draft:
    """Each destination gets a copy. With a pointer, a section's heading stays, with that line under it."""
    check_movable(span)
    if not destinations:
        raise BadInputError("No file is given to move it to.", "Name one, such as AGENTS.md.")
    to = tuple({one.path: one for one in (_settled(read, destination) for destination in destinations)}.values())
    for shared in (one.path for one in to if _is_private(read, span.path) and not _is_private(read, one.path)):
        raise RefusedError(
            f"{span.path} is private and {shared} is not, so a whole section does not move there.",
            "Move its entries one by one.",
        )
    return _draft(span.path, Transfer(pin_of(span), to, _pointer(pointer), linked_from=_linking_to(read, span)), reason)


def draft_removal(read: Reader, span: Span, heir: str = "", reason: str = "", pointer: str = "") -> Draft:
    """`heir` is the file that says the same. With none, the text is meant to go."""
    check_movable(span)
    transfer = Transfer(pin_of(span), lines=_pointer(pointer), heir=heir and read(heir).path)
    return _draft(span.path, replace(transfer, linked_from=_linking_to(read, span)), reason)


def draft_lines(
    read: Reader, destination: Destination, lines: Sequence[str], *, at_top: bool = False, reason: str = ""
) -> Draft:
    """New Markdown, such as an import or a list of pointers. A new file holds nothing else, unless it has a title."""
    to = _settled(read, destination)
    check_harmless(text := "\n".join(map(strip_ending, lines)))
    return _draft(to.path, Transfer(to=(to,), lines=tuple(text.split("\n")), at_top=at_top), reason)


def _draft(path: str, transfer: Transfer, reason: str) -> Draft:
    check_length(reason, "The reason")
    line = transfer.span.line if transfer.span else None
    return Draft(Kind.SECTION, path, line=line, reason=reason.strip(), transfer=transfer).masked()


def _settled(read: Reader, destination: Destination) -> Destination:
    if not (path := destination.path.strip()):
        raise BadInputError("No file is given to move it to.", "Name one, such as AGENTS.md.")
    for text in (destination.section, destination.title):
        check_one_line(text)
    real = read(existing_spelling(read.root, real_path(read.root, path))).path
    return replace(destination, path=real, section=section_name(destination.section))


def _pointer(text: str) -> tuple[str, ...]:
    if not text.strip():
        return ()
    check_one_line(text)
    line = checked_lines(text).strip()
    shapes, titles = shapes_of_lines([line], "")
    if titles or len(shapes) != 1 or not shapes[0].text:
        raise RefusedError(f"{quote(line)} would not be read as one plain line.", "Write the pointer as a sentence.")
    return (line,)


def _linking_to(read: Reader, span: Span) -> tuple[str, ...]:
    """The other memory files with a link to one of its headings. A person's private files are left alone."""
    anchors = [(span.path, anchors_of(span.document)[heading]) for heading in span.headings]
    linking = {path for anchor in anchors for path in read.derived(_anchor_links).get(anchor, ())}
    return tuple(sorted(path for path in linking - {span.path} if not _is_private(read, path)))


def _anchor_links(read: Reader) -> dict[Anchor, list[str]]:
    found = defaultdict(list)
    for file in discover(read.root).files:
        for link in body_links(file.document) if "#" in file.document.text and not file.origin else ():
            found[link.path, unquote(split_target(link.written)[1][1:]).lower()].append(file.path)
    return found


def _is_private(read: Reader, path: str) -> bool:
    known = read.derived(_privacy)
    if path not in known:
        known[path] = bool(private_among(read.root, [path]))
    return known[path]


def _privacy(_: Reader) -> dict[str, bool]:
    return {}


def scoped_fields(path: str, globs: Sequence[str]) -> tuple[str, ...]:
    """Front matter in the dialect of the rule's folder. With no globs, the rule applies always."""
    home = rule_home(path)
    return tuple(scope_fields(home[0], list(globs))) if home else ()


def skill_fields(name: str, description: str) -> tuple[str, ...]:
    fields = {"name": name, "description": " ".join(description.split())}
    return tuple(yaml.safe_dump(fields, sort_keys=False, allow_unicode=True, width=10**6).splitlines())


def as_plan(
    read: Reader,
    drafts: Sequence[Draft],
    title: str,
    *,
    maker: str = "",
    options: Mapping[str, object] | None = None,
    basis: Iterable[str] = (),
    reason: str = "",
) -> Draft:
    """One proposal of them all, which holds only while each of their files, and each in `basis`, stays as it is.

    `maker` names the service that makes a fresh one from `options`: see `inbox/replanning.py`.
    """
    if not drafts:
        raise BadInputError("There is nothing to do.")
    parts = [replace(each, also=()) for draft in drafts for each in draft.with_also]
    paths = sorted({*basis, *(path for draft in parts for path in draft.paths)})
    states = tuple((path, state_of_file(read, path)) for path in paths)
    head = Draft(
        Kind.PLAN, parts[0].path, reason=reason, plan=Plan(mask(title), states, maker, json.dumps(options or {}))
    )
    plan = together([head, *parts]).masked()
    planned_files(read, plan)
    return plan


def planned_files(read: Reader, *drafts: Draft) -> dict[str, bytes | None]:
    """The bytes that accepting them would leave, by real path, as `State.after` takes them."""
    changes = plan_edits(read, [Edit(part) for draft in drafts for part in parts_of(draft)])
    return {change.path: change.after for change in changes}
