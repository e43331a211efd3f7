"""Archivist: code review for the memory files of coding agents.

The public interface is the `archivist` command, `/healthz`, the routes under `/api/v1` and the stored formats.
Every module of this package is internal, and may change in any release.
"""

__all__ = ["__version__"]
__version__ = "0.2.0"
