"""Copies of the skills. Each has a receipt, which tells our files from edited ones and names the agents it serves."""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from archivist.base.errors import ArchivistError, RefusedError, UnreadableError
from archivist.features.agents.setup.clients import Client
from archivist.features.agents.setup.launchers import typed_command
from archivist.features.agents.setup.sketch import Sketch
from archivist.memory.kinds import kind_of

SOURCE = Path(__file__).parents[1] / "skills"
PLAYBOOK = SOURCE.with_name("playbook")  # Apart, since the plugins load all that is in SOURCE.
MAIN_SKILL = "archivist"
RECEIPT = ".installed.json"
_VERSION = 1
_BUNDLED_WITH_CLAUDE = ("simplify",)
# At the start of a code span or of a line, or after a pipe.
_COMMAND = re.compile(r"(`|\| |^[ \t]*)archivist(?= [a-z-])", re.MULTILINE)


@dataclass(frozen=True)
class Receipt:
    agents: frozenset[str] = frozenset()
    digests: dict[str, str] = field(default_factory=dict)  # By path within the skill.


def shipped_skills(source: Path) -> list[str]:
    return sorted(path.parent.name for path in source.glob("*/SKILL.md"))


def agents_served(sketch: Sketch, client: Client, skill: str = MAIN_SKILL) -> frozenset[str]:
    """The agents for which a skill was put in this client's folder."""
    with suppress(ArchivistError):
        return _receipt(sketch, _folder(sketch, client, skill)).agents
    return frozenset()


def playbook_of(sketch: Sketch, client: Client) -> list[str]:
    """The workflow skills that were installed for this client."""
    return [skill for skill in shipped_skills(PLAYBOOK) if client.agent in agents_served(sketch, client, skill)]


def add_skills(sketch: Sketch, client: Client, with_playbook: bool = False) -> None:
    """Unasked, a workflow skill is only renewed: one that was deleted stays away."""
    workflow = shipped_skills(PLAYBOOK)
    if not with_playbook:
        workflow = [skill for skill in workflow if agents_served(sketch, client, skill)]  # The folder may be shared.
    for skill in (*shipped_skills(SOURCE), *workflow):
        with sketch.step():
            folder, wanted = _folder(sketch, client, skill), _files_of(skill, sketch.scope.is_user)
            receipt = _receipt(sketch, folder)
            if not receipt.agents and sketch.read(_within(sketch, folder, "SKILL.md")) not in (
                None,
                wanted.get("SKILL.md"),
            ):
                sketch.warnings.append(
                    f"{folder} holds a skill that was written or edited by hand, so it was left alone."
                )
                continue
            if client.agent == "claude" and skill in _BUNDLED_WITH_CLAUDE and with_playbook:
                sketch.notes.append(
                    f"The {skill} skill takes the place of Claude Code's own /{skill}. "
                    f"To keep that one, delete {folder} afterwards."
                )
            digests = _bring_to(sketch, folder, receipt, wanted)
            _write_receipt(sketch, folder, Receipt(receipt.agents | {client.agent}, digests))


def remove_skills(sketch: Sketch, client: Client) -> None:
    for skill in (*shipped_skills(SOURCE), *playbook_of(sketch, client)):
        with sketch.step():
            folder = _folder(sketch, client, skill)
            receipt = _receipt(sketch, folder)
            if others := receipt.agents - {client.agent}:
                _write_receipt(sketch, folder, Receipt(others, receipt.digests))
            elif receipt.agents:
                _bring_to(sketch, folder, receipt, {})
                _write_receipt(sketch, folder, None)


def _sources_of(skill: str) -> dict[str, Path]:
    source = (PLAYBOOK if (PLAYBOOK / skill).is_dir() else SOURCE) / skill
    return {
        path.relative_to(source).as_posix(): path
        for path in sorted(source.rglob("*"))
        if path.is_file() and not path.name.startswith(".") and "__pycache__" not in path.parts
    }


def _files_of(skill: str, is_user: bool) -> dict[str, bytes]:
    files, command = {}, typed_command(is_user)
    for name, path in _sources_of(skill).items():
        data = path.read_bytes()
        files[name] = (
            _COMMAND.sub(lambda found: found[1] + command, data.decode()).encode() if path.suffix == ".md" else data
        )
    return files


def _bring_to(sketch: Sketch, folder: str, receipt: Receipt, wanted: dict[str, bytes]) -> dict[str, str]:
    """Write, renew and delete files, except those that a person edited. Returns the new receipt's digests."""
    digests = {name: _digest(data) for name, data in wanted.items()}
    for name in sorted({*wanted, *receipt.digests}):
        path = _within(sketch, folder, name)
        present = sketch.read(path)
        if present is not None and _digest(present) == digests.get(name):
            continue
        if present is None or _digest(present) == receipt.digests.get(name):
            sketch.write(path, wanted.get(name))
            continue
        sketch.warnings.append(f"{path} was edited by hand, so it {'was not updated' if name in wanted else 'stays'}.")
        if name in wanted:
            digests[name] = receipt.digests.get(name, digests[name])
    return digests


def _folder(sketch: Sketch, client: Client, skill: str) -> str:
    folder = sketch.real(client.skills / skill)
    if not sketch.scope.is_user and PurePosixPath(folder).name != skill:
        raise RefusedError(f"{(client.skills / skill).as_posix()} links to {folder}, which is not that skill's folder.")
    return folder


def _within(sketch: Sketch, folder: str, name: str) -> str:
    path = f"{folder}/{name}"
    real = sketch.real(Path(path))
    if real != path:
        raise RefusedError(f"{path} leads to {real}, so the skill in {folder} was left alone.")
    return path


def _receipt(sketch: Sketch, folder: str) -> Receipt:
    path = _within(sketch, folder, RECEIPT)
    if (data := sketch.read(path)) is None:
        return Receipt()
    with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
        stored = json.loads(data)
        if stored["version"] > _VERSION:
            raise RefusedError(f"{folder} was installed by a newer Archivist, and was left alone.", "Upgrade.")
        # A receipt can come with a clone, so it cannot claim memory, or anything but a skill's own kind of file.
        shipped = _sources_of(PurePosixPath(folder).name)
        digests = {name: str(digest) for name, digest in stored["files"].items()}
        if all(name in shipped or (name.endswith(".md") and not kind_of(name)) for name in digests):
            return Receipt(frozenset(map(str, stored["agents"])), digests)
    raise UnreadableError(f"{path} is damaged, so that skill was left alone.", f"Delete {folder} to get a fresh copy.")


def _write_receipt(sketch: Sketch, folder: str, receipt: Receipt | None) -> None:
    path = f"{folder}/{RECEIPT}"
    if receipt is None:
        sketch.write(path, None)
    elif receipt != _receipt(sketch, folder):
        stored = {"version": _VERSION, "agents": sorted(receipt.agents), "files": receipt.digests}
        sketch.write(path, (json.dumps(stored, indent=2) + "\n").encode())


def _digest(data: bytes) -> str:
    # Git may have converted the line endings, which is not an edit.
    return hashlib.sha256(data.replace(b"\r\n", b"\n")).hexdigest()[:16]
