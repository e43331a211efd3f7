import gc
import hashlib
import os
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from archivist.cli.main import main
from archivist.live.repos import Workspace
from tests.browser import chromium
from tests.server import serving
from tests.support import AGENT_PREFIXES, GIT_CONFIG, PATCH, RULES, commit, git, write, write_patch

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

RAM_DISK = "/dev/shm"
SLOW_FIXTURES = {"browser", "serve"}
SLOW_FOLDERS = [
    Path(__file__).parent / name
    for name in (
        "browser",
        "deploy",
        "fuzz",
        "rough",
        "features/agents/setup",
        "features/team/remotes",
        "features/team/submit",
    )
]


def pytest_configure():
    """Scratch folders go on a RAM disk, where a flush costs nothing. TMPDIR or --basetemp puts them elsewhere."""
    if "TMPDIR" not in os.environ and os.access(RAM_DISK, os.W_OK):
        runs_hooks = not os.statvfs(RAM_DISK).f_flag & getattr(os, "ST_NOEXEC", 0)
        if runs_hooks and shutil.disk_usage(RAM_DISK).free > 2**31:
            os.environ.setdefault("PYTEST_DEBUG_TEMPROOT", RAM_DISK)


def pytest_ignore_collect(collection_path, config):
    """The quick tier need not import what only slow tests use, which takes seconds."""
    return (config.option.markexpr == "not slow" and collection_path in SLOW_FOLDERS) or None


def pytest_itemcollected(item):
    """Any other module that takes more than a few seconds says so itself, in `pytestmark`."""
    if SLOW_FIXTURES.intersection(item.fixturenames) or any(map(item.path.is_relative_to, SLOW_FOLDERS)):
        item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    """What is loaded by now stays to the end, so the garbage collector need not walk it again and again."""
    gc.collect()
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.fixture(autouse=True, scope="session")
def _free_the_ram_disk(request, tmp_path_factory):
    """After a failure, the folders stay to be looked at."""
    yield
    if tmp_path_factory.getbasetemp().is_relative_to(RAM_DISK) and not request.session.testsfailed:
        shutil.rmtree(tmp_path_factory.getbasetemp(), ignore_errors=True)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A scratch home folder to start in, so that no test can see or change this machine's settings or this repo."""
    # `mktemp` would list every earlier test's folder to pick a number.
    homes = tmp_path_factory.getbasetemp().resolve() / "homes"
    homes.mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix="home", dir=homes))
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_", "PYTHONDONTWRITEBYTECODE", "ARCHIVIST_", *AGENT_PREFIXES)):
            monkeypatch.delenv(name)
    for name in ("NO_COLOR", "TERM", "PYTHONUNBUFFERED"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    monkeypatch.setenv("ARCHIVIST_HOME", str(folder / "archivist"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    write(folder, {".gitconfig": GIT_CONFIG})
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def on_path(monkeypatch):
    """`archivist` is found as after an installation, however the tests were started."""
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable), prepend=os.pathsep)
    monkeypatch.delenv("VIRTUAL_ENV", raising=False)


@pytest.fixture(scope="session")
def start_history(tmp_path_factory):
    """Commits a folder's files. Each content is committed once, and its `.git` is copied after that."""
    store, prepared = tmp_path_factory.mktemp("prepared"), {}
    template = store / "template"  # Git's own is mostly sample hooks.
    write(template, {"info/exclude": ""})
    (template / "hooks").mkdir()

    def start(root, content):
        variables = sorted(item for item in os.environ.items() if item[0].startswith("GIT_"))
        key = hashlib.sha256(repr((content, variables, (Path.home() / ".gitconfig").read_bytes())).encode()).digest()
        if key in prepared:
            shutil.copytree(prepared[key], root / ".git", copy_function=shutil.copyfile)
            git(root, "update-index", "-q", "--refresh")  # Or the files would count as touched.
        else:
            git(root, "init", "--quiet", f"--template={template}")
            commit(root, "Start")
            prepared[key] = shutil.copytree(root / ".git", store / key.hex(), copy_function=shutil.copyfile)

    return start


@pytest.fixture
def make_repo(tmp_path, start_history):
    """Makes a git repo with these files committed, under `tmp_path / "code"`."""

    def make(files, name="repo", links=None, with_git=True):
        root = tmp_path.resolve() / "code" / name
        root.mkdir(parents=True)
        write(root, files)
        for link, target in (links or {}).items():
            (root / link).parent.mkdir(parents=True, exist_ok=True)
            (root / link).symlink_to(target)
        if with_git:
            start_history(root, (files, links))
        return root

    return make


@pytest.fixture
def repo(make_repo, monkeypatch):
    """The current folder: a repo with rules and no proposals."""
    root = make_repo({"AGENTS.md": RULES})
    monkeypatch.chdir(root)
    return root


@pytest.fixture
def proposed(repo):
    """The same repo, with one proposal of each kind."""
    write_patch(repo, PATCH)
    return repo


@pytest.fixture
def cli():
    """Runs the command in this process, and checks its exit status."""

    def run(*arguments, status=0, **options):
        result = CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def serve():
    """Starts real servers, and stops them after the test."""
    with ExitStack() as stack:
        yield lambda *arguments, **options: stack.enter_context(serving(*arguments, **options))


@pytest.fixture(scope="module")
def browser():
    """It cannot last for the session: while Playwright is open, nothing else in the thread can run an event loop."""
    with chromium.running() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A page whose test fails on a script error or a breach of the content policy."""
    context = browser.new_context(viewport={"width": 1200, "height": 800})
    chromium.let_in(context)
    page = context.new_page()
    errors = []
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda message: "Content Security Policy" in message.text and errors.append(message.text))
    yield page
    context.close()
    assert errors == []


@pytest.fixture
def folder_of(make_repo, home):
    """Makes a workspace of plain folders, each with the name and the AGENTS.md that a keyword gives."""

    def make(**texts):
        roots = [make_repo({"AGENTS.md": text}, name, with_git=False) for name, text in texts.items()]
        return Workspace(roots, home / "archivist")

    return make
