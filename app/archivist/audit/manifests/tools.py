"""Which tools, libraries and package manager the repo itself shows."""

from functools import cache

from archivist.audit.manifests.formats import folders_up, known, table_at, text_at, texts_at, tool_table
from archivist.audit.manifests.index import Manifests
from archivist.audit.manifests.packages import Package, canonical, short_name
from archivist.audit.subject import Subject
from archivist.memory.kinds import folder_of

# Which package manager a folder uses.


def family_of(manager: str) -> str | None:
    return next((family for family, names in table_at(tool_table(), "managers").items() if manager in names), None)


def managers_in(manifests: Manifests, folder: str, family: str) -> dict[str, str]:
    """Each manager that this very folder shows a sign of, with that sign as a sentence without its stop."""
    found = {}
    for manager in (locks := table_at(tool_table(), "managers", family)):
        if path := manifests.first_in(folder, texts_at(locks, manager)):
            found[manager] = f"{path} is here"
    if family == "node" and (path := manifests.first_in(folder, ["package.json"])):
        package = manifests.package(path)
        declared = text_at(package and package.table, "packageManager").partition("+")[0]
        if (manager := declared.partition("@")[0]) in locks:
            found[manager] = f"{path} sets packageManager to {declared}"
    return found


def managers_for(manifests: Manifests, folder: str, family: str) -> dict[str, str]:
    """The managers of the nearest folder, at or above this one, that shows any."""
    return next(filter(None, (managers_in(manifests, above, family) for above in folders_up(folder))), {})


# What the repo itself shows about a choice of tool or library.


def evidence_for(subject: Subject, option: str, near: str) -> str:
    """Such as "pnpm-lock.yaml is here", if the repo uses `option` around the memory file `near`. Else empty."""
    manifests, folder = subject.derived(Manifests), folder_of(near)
    if family := family_of(option):
        return managers_for(manifests, folder, family).get(option, "")
    for package in manifests.packages_around(folder):
        if name := dependency_called(package, option):
            return f"{package.path} depends on {name}"
    path = manifests.nearest(folder, text_at(tool_table(), "config-files", option).split())
    return f"{path} is here" if path else ""


def dependency_called(package: Package, word: str) -> str | None:
    """The dependency that people mean by a word: `tailwindcss` by "Tailwind", `github.com/spf13/cobra` by "Cobra"."""
    word = canonical(word)
    spellings = (word, word.replace(" ", "-"), *text_at(tool_table(), "package-names", word).split())
    if package.ecosystem == "go":
        return next((name for name in package.dependencies if word in (name, short_name(name))), None)
    return next((name for name in spellings if name in package.dependencies), None)


@cache
def library_names() -> frozenset[str]:
    rivals = (name for group in texts_at(tool_table(), "libraries", "rivals") for name in group.split())
    return known("libraries", "others").union(rivals, table_at(tool_table(), "package-names"))


def rivals_of(word: str) -> list[str]:
    """The well-known libraries that do the same job."""
    groups = map(str.split, texts_at(tool_table(), "libraries", "rivals"))
    return [rival for group in groups if word in group for rival in group if rival != word]
