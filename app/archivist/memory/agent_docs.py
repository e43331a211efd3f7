"""Telling documents that are written for agents, as `slim` makes them, from a product's own documentation."""

import posixpath
import re
from collections.abc import Collection, Container, Iterable, Iterator
from functools import cached_property

from archivist.memory.document import Document
from archivist.memory.kinds import may_be_document
from archivist.memory.pointers import pointers_in

# What a site's generator keeps in its folder, or beside `docs/`.
_SITE_FILE = re.compile(
    r"(?:mkdocs|_config|\.readthedocs|\.gitbook|antora|_quarto|_toc|hugo|retype)\.ya?ml|(?:book|hugo|zensical)\.toml"
    r"|(?:docusaurus|astro|rspress)\.config\.\w+|(?:docs|mint|docfx)\.json|conf\.py|\.vitepress|\.vuepress"
)
_SITE_PAGE = re.compile(r"index\.\w+|package\.json|CNAME|\.nojekyll|SUMMARY\.md|_sidebar\.md|.*\.mdx")
_SERVED = frozenset({"public", "static", "templates", "template", "fixtures", "testdata", "content", "pages"})
_SAYS_TO_READ = re.compile(r"(?i)\bread [`\[]|阅读 ?[`\[]|[`)] ?を読")


class AgentDocs:
    """A document is memory if it lies in a folder that is named for agents, and memory points to it."""

    def __init__(self, paths: Collection[str]) -> None:
        self._paths = paths
        self.candidates = frozenset(filter(may_be_document, paths))

    def pointed_to(self, document: Document, known: Container[str]) -> Iterator[str]:
        """`known` are the other memory files, which a pointer may mean instead."""
        for pointer in pointers_in(document, document.path):
            path = next((place for place in pointer.places if place in self.candidates or place in known), "")
            if path in self.candidates and path != document.path:
                # A site's pages are mentioned for many reasons. A site that comes later must not end the watch.
                is_order = _SAYS_TO_READ.search(document.lines[pointer.line - 1])
                if is_order or not is_published(posixpath.dirname(path), self._sites):
                    yield path

    @cached_property
    def _sites(self) -> set[str]:
        return sites_among(self._paths)


def is_published(folder: str, sites: Iterable[str]) -> bool:
    """Whether a page in it could end up on a site, or among files that a program serves or copies."""
    if folder.startswith("."):
        return False
    return not _SERVED.isdisjoint(folder.split("/")) or any(f"{folder}/".startswith(site) for site in sites)


def sites_among(paths: Iterable[str]) -> set[str]:
    """The folders that these files show to be published, each with a trailing slash."""
    return {site for path in paths for site in _sites_shown_by(path)}


def _sites_shown_by(path: str) -> Iterator[str]:
    parts = path.split("/")
    if parts[0] == "docs" and any(map(_SITE_PAGE.fullmatch, parts[1:2])):
        yield "docs/"
    for depth, part in enumerate(parts[:3]):
        if _SITE_FILE.fullmatch(part):
            # Jekyll publishes every folder. Other generators, wherever they are kept, often read `docs/`.
            above = "".join(f"{one}/" for one in parts[:depth])
            yield from ("docs/", above) if above or part.startswith("_config.") else ("docs/",)
