"""From the person's settings to a model that can be asked, and asking it within their caps."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from urllib.parse import urlsplit

from archivist.base.errors import NotFoundError, RefusedError
from archivist.base.folders import enclosing_repo
from archivist.base.git import is_checkout
from archivist.features.model import programs, settings
from archivist.features.model.clients import Client
from archivist.features.model.questions import ModelError, Question, StoppedError, UselessAnswerError, answers_in
from archivist.features.model.server import Server
from archivist.features.model.settings import Choice, Route

_PROVIDERS = {Route.CLAUDE: ("Anthropic", "ANTHROPIC_BASE_URL"), Route.CODEX: ("OpenAI", "OPENAI_BASE_URL")}
_MOST_FRUITLESS = 2


@dataclass(frozen=True)
class Model:
    choice: Choice
    destination: str  # In words, for the person to agree to.
    ask: Callable[[Question, Event], object]


def connect(home: Path, roots: Sequence[Path]) -> Model:
    """It sends nothing. `roots` are the repos at hand, none of which may supply the settings or the program."""
    repos = [*roots, *_current_checkout()]
    if programs.is_in_a_repo(settings.settings_path(home), repos):
        raise RefusedError(
            f"The state folder, {home}, is inside a repo, and no repo may choose a model.",
            "Point ARCHIVIST_HOME elsewhere.",
        )
    choice = settings.load(home).choice
    if choice is None:
        raise NotFoundError("You have not chosen a model.", "Choose one with `archivist model use`.")
    if choice.route is Route.SERVER:
        return Model(choice, _at_server(choice), Server(choice).ask)
    program = programs.find(choice.route, repos)
    return Model(choice, _through_client(choice, program), Client(choice, program, repos).ask)


def _current_checkout() -> Iterator[Path]:
    with suppress(OSError):
        if is_checkout(root := enclosing_repo(Path.cwd())):
            yield root


def _at_server(choice: Choice) -> str:
    is_bare = urlsplit(choice.url).scheme == "http"
    where = "on this machine" if choice.is_on_this_machine else "over the network" + is_bare * ", unencrypted"
    key = f", with the key in {choice.key_variable}" if choice.key_variable else ""
    return f"The model {choice.name} at {choice.url}, {where}{key}."


def _through_client(choice: Choice, program: str) -> str:
    maker, variable = _PROVIDERS[choice.route]
    provider = f"{maker}, or the provider that you have set it up with"
    if address := os.environ.get(variable):
        provider = f"{address.partition('?')[0].rpartition('@')[2]}, as {variable} says"
    model = f" It asks for the model {choice.name}." if choice.name else ""
    return f"Your own {program}, which sends it to {provider}.{model} It counts against your plan or key."


@dataclass
class Run:
    """The calls of one command or click, however many repos it covers."""

    model: Model
    tell: Callable[[str], None] = lambda _: None
    stop: Event = field(default_factory=Event)
    calls: int = 0
    _fruitless: int = 0
    _complaint: str = ""

    @property
    def calls_left(self) -> int:
        return self.model.choice.calls - self.calls

    def ask(self, question: Question) -> list[dict[str, str] | None]:
        """An answer for each item, or None. The caller checks them, and then calls `weigh`."""
        if self.stop.is_set():
            raise StoppedError
        self.calls += 1
        self._complaint = "The model did not quote what it was given."
        try:
            return answers_in(self.model.ask(question, self.stop), question)
        except UselessAnswerError as error:
            self._complaint = error.message
            return [None] * len(question.items)

    def weigh(self, *, was_of_use: bool) -> None:
        """A model that keeps answering wrongly is not worth the rest of the calls."""
        self._fruitless = 0 if was_of_use else self._fruitless + 1
        if self._fruitless == _MOST_FRUITLESS:
            self._give_up()

    def conclude(self) -> None:
        """A run too short to give up in must still say that nothing came of it."""
        if self.calls and self._fruitless == self.calls:
            self._give_up()

    def _give_up(self) -> None:
        raise ModelError(self._complaint, "A larger model may do better.")
