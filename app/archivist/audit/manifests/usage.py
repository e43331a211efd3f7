"""Whether a tool that left one manifest is still about in some other way."""

import posixpath
import re
from functools import cached_property

from archivist.audit.manifests.declared import DECLARING_FILES, declared_in, words_for
from archivist.audit.manifests.formats import is_around, is_within
from archivist.audit.manifests.index import Manifests, is_sample
from archivist.audit.manifests.losses import matching
from archivist.audit.manifests.packages import canonical
from archivist.audit.names.code import is_code
from archivist.audit.names.definitions import is_import
from archivist.audit.subject import Subject
from archivist.base import git
from archivist.memory.kinds import AGENT_FOLDERS, MARKDOWN_SUFFIXES

# What these list can be run and imported, though only a dependency depends on it.
_FLAT_LOCKS = ("uv.lock", "poetry.lock", "pdm.lock", "Gemfile.lock")
_LOCKED = re.compile(r'^name = "(.*)"|^    ([\w.-]+) \(', re.M)
NOT_CODE = (*MARKDOWN_SUFFIXES, ".txt", ".json", ".html", ".lock", "-lock.yaml", ".resolved", "ignore", "rules")
_LEGAL = re.compile(r"(?i)licen[sc]es?\b|notices?\b|copying\b")
_COMMENT = re.compile(r"^[ \t]*(?:#|//|/?\*|<!--).*| (?:#|//) .*", re.M)


class Usage:
    """Get it with `subject.derived(Usage)`. Each question is about one folder and all that is below it."""

    def __init__(self, subject: Subject) -> None:
        self._tree, self._manifests = subject.tree, subject.derived(Manifests)
        self._in_code: dict[tuple[str, str], bool] = {}

    def is_installed(self, word: str, folder: str = "") -> bool:
        """Also true of the repo's own packages, and beside an extension, as `pytest` is beside `pytest-cov`."""
        around = (names for path, names in self._declared.items() if is_around(path, folder))
        return word in self._shared or any(names is None or word in names for names in around)

    def is_used(self, word: str, folder: str = "") -> bool:
        """Whether code, a script, CI or the name of a settings file or folder still has the word."""
        if (word, folder) not in self._in_code:
            spelling = "[-_]".join(map(re.escape, word.split("-")))
            mention = re.compile(rf"(?<![\w-]){spelling}(?![\w-])", re.I)
            packages = (package for package in self._manifests.packages if is_within(package.path, folder))
            self._in_code[word, folder] = (
                any(is_within(path, folder) for path in self._by_name.get(word, ()))
                or any(mention.search(body) for package in packages for body in package.scripts.values())
                or any(self._has(path, mention) for path in self._files_with(word) if is_within(path, folder))
            )
        return self._in_code[word, folder]

    @cached_property
    def _declared(self) -> dict[str, set[str] | None]:
        found: dict[str, set[str] | None] = {}
        for path in filter(matching(DECLARING_FILES).search, sorted(self._tree.files)):
            names = declared_in(path, self._manifests.text(path) or "")
            if names is not None:
                words = {word for name in names for word in words_for(name)}
                found[path] = words | {re.split(r"[-/.]", word.lstrip("@"))[0] for word in words}
            elif not is_sample(path):
                self._manifests.report_unreadable(path)
                found[path] = None
        return found

    @cached_property
    def _shared(self) -> set[str]:
        locks = (self._manifests.text(path) or "" for path in self._manifests.named(*_FLAT_LOCKS))
        locked = ("".join(groups) for lock in locks for groups in _LOCKED.findall(lock))
        return set(map(canonical, (*locked, *(package.name for package in self._manifests.packages))))

    @cached_property
    def _by_name(self) -> dict[str, list[str]]:
        """Folders, and files of settings such as `.eslintrc.json` and `jest.config.js`, by the tool that they name."""
        found: dict[str, list[str]] = {}
        settings = (path for path in self._tree.files if re.search(r"(?:^|/)\.[^/]*$|\.config\.|\.(?:ini|toml)$", path))
        for path in (*self._tree.folders, *settings):
            name = canonical(posixpath.basename(path)).lstrip(".").partition(".")[0]
            if not name.endswith("ignore"):
                found.setdefault(name.removesuffix("rc").removesuffix("-config"), []).append(path)
        return found

    def _files_with(self, word: str) -> list[str]:
        """Of the last commit. They are then read as they are now."""
        if not self._tree.head:
            return []
        search = ("grep", "-I", "-l", "-z", "-i", "-F", "--no-textconv", "-e", word, "-e", word.replace("-", "_"))
        skipped = (f":!*{suffix}" for suffix in NOT_CODE)
        output, _ = git.attempt(self._tree.root, *search, self._tree.head, "--", *skipped)
        return [path for path in (found.partition(":")[2] for found in git.split_paths(output)) if is_code(path)]

    def _has(self, path: str, mention: re.Pattern[str]) -> bool:
        if path.partition("/")[0] in AGENT_FOLDERS - {".github"}:
            return False  # An agent's own settings go stale with its memory.
        text = "" if _LEGAL.match(posixpath.basename(path)) else _COMMENT.sub("", self._tree.read_text(path) or "")
        # Tests and templates hold all sorts of words as data.
        is_data = is_sample(path) and not path.endswith(".sh")
        return any(not is_data or is_import(line) for line in filter(mention.search, text.split("\n")))
