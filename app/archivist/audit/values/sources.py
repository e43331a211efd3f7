"""The files in which a value may be defined."""

import posixpath
import re
from functools import lru_cache

from archivist.audit.manifests.index import is_sample
from archivist.audit.manifests.packages import ecosystem_of
from archivist.memory.kinds import AGENT_FOLDERS, SKIPPED_FOLDERS

_DEEPEST = 4
_MANIFEST = re.compile(
    r"(?:Dockerfile.*|(?:docker-)?compose[\w.-]*\.ya?ml|VERSION|version\.txt|deno\.jsonc?|pom\.xml|pubspec\.yaml|mix\.exs"
    r"|pnpm-workspace\.yaml|global\.json|.*\.(?:toml|cfg|ini|gradle|gradle\.kts|properties|props|csproj|gemspec|sbt))"
)
_SETTINGS = re.compile(
    r"(?i)Makefile|justfile|\.env\.\w+|\.editorconfig|\.\w+rc(?:\.\w+)?|\.[\w-]+\.(?:ya?ml|json)|biome\.jsonc?"
    r"|(?:[\w-]+[._-])?(?:config|settings|constants?|consts|defaults|limits)\.\w+"
)
_START = re.compile(r"_*(?:main|server|serve|app|cli|index|run|start|dev|socket)_*\.\w+")
_VERSION_MODULE = re.compile(r"_*(?:version|about)_*\.\w+|__init__\.py")
_NO_SOURCE = re.compile(
    r"(?i)\.(?:mdx?|mdc|rst|adoc|html?|svg|csv|jsonl|snap|map|lock|lockb|sum|log|po|ipynb|patch|diff|min\.js)$|-lock\.\w+$"
    r"|(?:^|[/._-])(?:tests?|specs?|e2e|mocks?|stories|docs?|evals?|archive|generated)[/._-]|(?-i:[a-z]Tests?[/.])"
)


def is_source(path: str) -> bool:
    """Whether it is the project's own code or settings. Tests, samples and documents only use or repeat a value."""
    folders = path.split("/")[:-1]
    is_apart = not SKIPPED_FOLDERS.isdisjoint(folders) or any(name in AGENT_FOLDERS for name in folders)
    return not (is_apart or is_sample(path) or _NO_SOURCE.search(path))


@lru_cache(maxsize=1024)
def is_manifest(path: str) -> bool:
    return bool(ecosystem_of(path) or _MANIFEST.fullmatch(posixpath.basename(path)))


@lru_cache(maxsize=1024)
def is_settings(path: str) -> bool:
    """Whether it is a manifest, or is named for the settings that it holds."""
    return path.count("/") <= _DEEPEST and (is_manifest(path) or bool(_SETTINGS.fullmatch(posixpath.basename(path))))


def is_version_module(path: str) -> bool:
    """Where a project may keep its own version, outside its manifest."""
    return path.count("/") <= 2 and bool(_VERSION_MODULE.fullmatch(posixpath.basename(path)))


def may_set_a_port(path: str) -> bool:
    is_start = path.count("/") <= _DEEPEST and _START.fullmatch(posixpath.basename(path))
    return is_settings(path) or bool(is_start) or ("/" not in path and path.endswith((".py", ".js", ".ts", ".go")))
