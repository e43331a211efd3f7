"""What a person agrees to before anything is sent. Their word holds for exactly those terms."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from archivist.features.model import settings
from archivist.features.model.connecting import Model
from archivist.review.draft import digest


class Topic(StrEnum):
    PAIRS = "pairs"
    LESSONS = "lessons"


_PAIRS = "Pairs of related entries from memory files, each with its file's name and its headings."
_LESSONS = "For each lesson that `learn` is about to propose, its rule and one sentence of yours from a chat."


@dataclass(frozen=True)
class Terms:
    topic: Topic
    what: str
    where: str

    @property
    def digest(self) -> str:
        return digest(f"{self.what}\n{self.where}")


def terms_for(model: Model, topic: Topic) -> Terms:
    private = "are sent too" if model.choice.with_private else "are left out"
    what = _LESSONS if topic is Topic.LESSONS else f"{_PAIRS} Personal and git-ignored files {private}."
    return Terms(topic, f"{what} Secrets that Archivist recognises are masked.", model.destination)


def is_agreed(home: Path, terms: Terms) -> bool:
    return settings.load(home).agreed.get(terms.topic) == terms.digest


def agree(home: Path, terms: Terms) -> None:
    with settings.locked(home):
        saved = settings.load(home)
        saved.agreed[terms.topic] = terms.digest
        settings.save(settings.settings_path(home), saved)
