"""The Jinja environment, with the filters that the templates use."""

from collections.abc import Callable, Hashable, Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache
from operator import attrgetter
from pathlib import Path
from urllib.parse import quote, quote_plus

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Undefined
from markupsafe import Markup, escape

from archivist import __version__
from archivist.audit.owners import label
from archivist.base.features import features
from archivist.base.memo import Memo
from archivist.compare.diff import diff_words
from archivist.compare.display import counted, shown
from archivist.compare.secrets import mask
from archivist.inbox.proposals import mark_of
from archivist.live.finding_cards import proof_hunks
from archivist.live.history_listing import list_chat_decisions
from archivist.live.listing import only
from archivist.live.state import RepoState
from archivist.review.draft import digest
from archivist.review.preview import at_a_glance
from archivist.review.queue import repo_key
from archivist.ui.web import markup
from archivist.ui.web.assets import asset_folder, static_url

# A key clicks the visible control that carries it in `data-key`. The help dialog is drawn from this table.
KEYS = (
    ("j", "Next item"),
    ("k", "Previous item"),
    ("a", "Accept, or keep an edit"),
    ("e", "Edit"),
    ("r", "Reject, revert, dismiss or delete"),
    ("u", "Undo"),
    ("x", "Select for a bulk decision"),
    ("o", "Open"),
    ("/", "Filter, or search"),
    ("?", "Show these keys"),
    ("Esc", "Close an editor"),
)
FILE_PAGE_SIZE = 1500  # In entries, headings and other blocks, each of at least one line.
_AGES = ((365 * 86400, "year"), (30 * 86400, "month"), (86400, "day"), (3600, "hour"), (60, "minute"))
_SAFE_TYPES = (Markup, Undefined, int)
_LONGEST_REMEMBERED = 300
_FRAGMENTS = Memo[Markup](1500)
_quoted = lru_cache(maxsize=2000)(quote_plus)
_shown_again = lru_cache(maxsize=10_000)(shown)


def age(timestamp: str) -> str:
    try:
        seconds = (datetime.now(UTC) - datetime.fromisoformat(timestamp).astimezone()).total_seconds()
    except (ValueError, TypeError):
        return "at an unknown time"
    if "T" not in timestamp and seconds < 86400:  # Only the date is known.
        return "today"
    return next((f"{counted(int(seconds // span), unit)} ago" for span, unit in _AGES if seconds >= span), "just now")


def size(number: int) -> str:
    if number < 1000:
        return f"{number} B"
    return f"{number / 1000:.1f} kB" if number < 1_000_000 else f"{number / 1_000_000:.1f} MB"


def short_path(path: Path) -> str:
    return f"~/{path.relative_to(Path.home()).as_posix()}" if path.is_relative_to(Path.home()) else str(path)


def url(base: str, /, **query: object) -> str:
    given = "&".join(f"{name}={_quoted(str(value))}" for name, value in query.items() if value not in (None, ""))
    return f"{base}?{given}" if given else base


def file_url(key: str, path: str, line: int | None = None, find: str = "") -> str:
    """A server never sees the fragment, so a line that may lie past the file's first page is in the query too.

    The page scrolls to `find` within that line's entry.
    """
    later = line if line and line > FILE_PAGE_SIZE else None
    page = url(f"/repos/{key}/files/{quote(path, errors='replace')}", line=later, find=find)
    return page + (f"#L{line}" if line else "")


def record_url(key: str, path: str, line: int | None = None) -> str:
    """`path` counts from the repo."""
    return f"/repos/{key}/records/{quote(path, errors='replace')}" + (f"#L{line}" if line else "")


def repo_options(repos: Sequence[RepoState], chosen: str) -> Markup:
    """The options of a menu of repos, drawn once for each list."""
    options = _options(tuple(map(attrgetter("key"), repos)), tuple(map(attrgetter("name"), repos)))
    start = Markup('<option value="{}"').format(chosen)
    return Markup(options.replace(start, f"{start} selected") if chosen else options)


@lru_cache(maxsize=16)
def _options(keys: tuple[str, ...], names: tuple[str, ...]) -> str:
    return "".join(
        f'<option value="{key}">{escape(shown(name))}</option>' for key, name in zip(keys, names, strict=True)
    )


def cached_fragment(name: Hashable, *inputs: object, caller: Callable[[], Markup]) -> Markup:
    """`{% call cached_fragment(name, inputs...) %}` draws its body again only once the inputs differ.

    All visitors share the result, so the inputs must include everything that it displays, roles included. With no
    name, nothing is cached.
    """
    return _FRAGMENTS.get(name, inputs, caller) if name else caller()


def _finalize(value: object) -> object:
    """Whatever a template prints is masked and has its invisible characters spelled out, with no filter to forget."""
    if isinstance(value, _SAFE_TYPES):
        return value
    text = str(value)
    return _shown_again(text) if len(text) <= _LONGEST_REMEMBERED else shown(text)


@cache
def environment() -> Environment:
    env = Environment(
        loader=FileSystemLoader(asset_folder("templates")),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_finalize,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    env.filters.update(
        age=age,
        at_a_glance=at_a_glance,
        cells=markup.cells,
        count=counted,
        digest=lambda value: digest(repr(value)),
        explanation=markup.explanation,
        figure="{:,}".format,
        message=markup.message,
        inline=markup.inline,
        mark=mark_of,
        mask=mask,
        owner_label=label,
        repo_key=repo_key,
        short_path=short_path,
        size=size,
    )
    env.globals.update(
        repo_tabs=_repo_tabs,
        chat_decisions=lambda visit, key: list_chat_decisions(visit.workspace, only(visit.repos, key)),
        KEYS=KEYS,
        VERSION=__version__,
        diff_words=diff_words,
        file_url=file_url,
        cached_fragment=cached_fragment,
        proof_hunks=proof_hunks,
        record_url=record_url,
        repo_options=repo_options,
        static_url=static_url,
        url=url,
    )
    return env


def _repo_tabs(repo: RepoState) -> list[tuple[str, str, object]]:
    """Each with its address, and whether it applies."""
    base = f"/repos/{repo.key}"
    added = [(tab.name, f"{base}/{tab.path}", tab.applies(repo)) for one in features().values() for tab in one.tabs]
    return [("Memory", base, True), ("What agents load", f"{base}/context", True), *added]
