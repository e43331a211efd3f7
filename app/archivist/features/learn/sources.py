"""Whose chats are read, and where their quotes are kept."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from archivist.base.folders import data_home


@dataclass(frozen=True)
class Sources:
    environ: Mapping[str, str]  # It names the home folder, and any agent's folder that was moved.
    state: Path


def own_sources() -> Sources:
    return Sources(os.environ, data_home())


def sample_sources(home: Path, state: Path) -> Sources:
    """No variable of this process can lead from there to real logs."""
    return Sources({"HOME": str(home), "USERPROFILE": str(home)}, state)
