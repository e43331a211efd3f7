"""An export on standard output."""

import click

from archivist.base.errors import WriteError
from archivist.ui.terminal.output import drop_unsent_output


def print_file(data: bytes) -> None:
    """As bytes, so that neither the locale nor Windows' line endings can alter it."""
    try:
        click.echo(data, nl=False)
    except BrokenPipeError:
        raise
    except OSError as error:
        drop_unsent_output()
        raise WriteError(f"The output cannot be written: {error.strerror}.") from None
