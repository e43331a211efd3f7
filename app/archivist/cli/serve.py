"""`archivist serve`."""

import signal
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import click

from archivist.base import git
from archivist.base.errors import BadInputError
from archivist.base.folders import data_home, enclosing_repo
from archivist.base.hosts import is_loopback
from archivist.compare.display import counted, shown
from archivist.review.local import resolve_folder, serving_others, user_home
from archivist.ui.terminal import offers
from archivist.ui.terminal.options import examples, invocation

if TYPE_CHECKING:
    from archivist.live.repos import Workspace

DEFAULT_PORT = 7340


def _checked_url(_: click.Context, __: click.Parameter, url: str | None) -> str | None:
    with suppress(ValueError):
        parts = urlsplit(url or "")
        is_plain = parts.hostname and not (parts.path.strip("/") or parts.query or parts.username)
        if not url or (parts.scheme in ("http", "https") and is_plain):
            return url.rstrip("/") if url else None
    raise click.BadParameter("give just a scheme and a host, such as https://archivist.example.com.")


@click.command(epilog=examples("archivist serve ~/code", "archivist serve --demo", "archivist serve --auth"))
@click.argument("paths", nargs=-1, metavar="[PATH]...", shell_complete=offers.files)
@click.option("--host", default="127.0.0.1", show_default=True, help="Beyond loopback, a login is required.")
@click.option("--port", default=DEFAULT_PORT, show_default=True, type=click.IntRange(0, 65535), help="0 picks one.")
@click.option("--no-open", is_flag=True, help="Do not open a browser.")
@click.option("--demo", is_flag=True, help="Start on throwaway sample repos.")
@click.option("--read-only", is_flag=True, help="Show everything, and write nothing to any repo.")
@click.option("--semantic", is_flag=True, help="Use a local embedding model for related rules and hints.")
@click.option("--personal", is_flag=True, help="Also show your own instruction files and automatic memory.")
@click.option("--auth", is_flag=True, help="Require a login, as a team's server does.")
@click.option(
    "--url", envvar="ARCHIVIST_URL", callback=_checked_url, help="The address that people use. Implies --auth."
)
@click.option(
    "--allow-local-remotes",
    is_flag=True,
    envvar="ARCHIVIST_ALLOW_LOCAL_REMOTES",
    help="Let an admin add a git URL that names a path on this machine.",
)
def serve(paths: Sequence[str], host: str, port: int, url: str | None, **flags: bool) -> None:
    """Watch repos and review their memory in the browser.

    Each PATH is a repo, or a folder that is searched four levels deep for repos. With no PATH, the repo around the
    current folder is watched. Those added in the dashboard are remembered, and always included.
    """

    from archivist.features.learn.sources import own_sources, sample_sources
    from archivist.live.registry import set_aside_if_damaged
    from archivist.live.repos import Workspace
    from archivist.ui.web.local_login import LocalLogin, local_secret
    from archivist.web import server
    from archivist.web.app import Options, create_app

    paths = [*filter(None, [invocation().repo]), *paths]
    has_login = flags["auth"] or url is not None or not is_loopback(host)
    if flags["demo"] and paths:
        raise BadInputError("--demo brings its own repos.", "Leave out the paths, or leave out --demo.")
    if flags["personal"] and has_login:
        raise BadInputError("A shared server does not show private memory.", "Leave out --personal.")
    # Uvicorn raises the signal again once it has stopped. As an exit, it lets the demo's folder be removed.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        listener = stack.enter_context(server.listen(host, port))
        if has_login or flags["demo"]:
            stack.enter_context(serving_others(is_team=has_login))
        if flags["demo"]:
            workspace, personal_home = _demo(stack, flags["read_only"], has_login)
            chats = sample_sources(personal_home, workspace.home) if personal_home else None
        else:
            if damage := set_aside_if_damaged(data_home()):
                click.echo(shown(damage), err=True)
            own_home = user_home()
            workspace = Workspace(
                _folders(paths, has_login), data_home(), read_only=flags["read_only"], user_home=own_home
            )
            personal_home = own_home if flags["personal"] else None
            chats = own_sources()
        login = None if has_login or flags["demo"] else LocalLogin(local_secret(workspace.home))
        switches = flags["allow_local_remotes"], flags["demo"], flags["semantic"]
        options = Options(host, url, has_login, *switches, personal_home, login, chats)
        app, address = create_app(workspace, options), server.address_of(listener)

        def announce() -> None:
            click.echo(f"Archivist is watching {counted(len(workspace.repos), 'repo')} at {address} (Ctrl-C stops it)")
            link = app.state.accounts.first_admin_link(url or address) if has_login else None
            if link:
                click.echo(f"To set up an admin, open this link. It works once: {link}")
            if login:
                click.echo(f"To let a browser in, open this link, and keep it to yourself: {login.link(address)}")
                if login.secret.notice:
                    click.echo(login.secret.notice, err=True)
            if not git.is_installed():
                click.echo("git is not installed, so repos are read as plain folders, without history.", err=True)
            if not flags["no_open"]:
                opened = login.single_use_link(address) if login else link or url or address
                threading.Thread(target=webbrowser.open, args=(opened,), daemon=True).start()

        server.run(app, listener, announce)


def _demo(stack: ExitStack, read_only: bool, has_login: bool) -> tuple["Workspace", Path | None]:
    """With its sample home. The workspace gets none, since it would then read the real folders above the samples."""

    from archivist.demo.building import build_demo
    from archivist.features.learn.demo import write_chats
    from archivist.features.personal.demo import build_home
    from archivist.live.repos import Workspace

    scratch = resolve_folder(stack.enter_context(tempfile.TemporaryDirectory(prefix="archivist-demo-")))
    folder = build_demo(scratch / "code")
    home = None if has_login else build_home(scratch / "user", folder)
    if home:
        write_chats(home, folder)
    return Workspace([folder], scratch / "home", read_only=read_only), home


def _folders(paths: Sequence[str], has_login: bool) -> list[Path]:
    """With no path, the repo that we are in, if we are in one. A shared server takes only what it is given."""
    if paths or has_login:
        return [resolve_folder(path) for path in paths]
    here = enclosing_repo(resolve_folder("."))
    return [here] if git.is_checkout(here) or (here / ".archivist").is_dir() else []
