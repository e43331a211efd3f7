"""`--ask-model` in a terminal: getting the person's word, and printing what the model thinks."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path

import click

from archivist.audit.subject import open_for_comparing
from archivist.base.errors import ArchivistError, NotAllowedError, machine_fault
from archivist.base.folders import data_home
from archivist.base.json_types import Json
from archivist.compare.display import counted, quote, shown
from archivist.features.model import actions, consent
from archivist.features.model.actions import Hint, Tally
from archivist.features.model.connecting import Model, Run, connect
from archivist.features.model.consent import Terms, Topic
from archivist.inbox.judging import Judgement, side_json
from archivist.review.local import user_home
from archivist.ui.terminal import actor
from archivist.ui.terminal.diffs import INDENT
from archivist.ui.terminal.output import styled, tell, warn, write

_WHAT_NEXT = "They are guesses. To review fixes, add --propose. To set one aside: archivist model dismiss PAIR"


def start_run(roots: Sequence[Path], topic: Topic) -> Run:
    model = connect(data_home(), roots)
    if not consent.is_agreed(data_home(), consent.terms_for(model, topic)):
        get_agreement(model, [topic])
    return Run(model, tell)


def get_agreement(model: Model, topics: Sequence[Topic], *, is_given: bool = False) -> None:
    every = [consent.terms_for(model, topic) for topic in topics]
    _print_terms(every)
    # An agent's word is not taken, since a repo's text can put words in its mouth.
    if actor.running_agent() or not (is_given or actor.stdin_is_terminal()):
        raise NotAllowedError(
            "You have not agreed to this, and no person is at the terminal to ask, so nothing was sent.",
            "Run `archivist model agree` yourself, outside an agent's chat.",
        )
    if not is_given and not click.confirm("Allow this, whenever you ask your model?", err=True):
        raise NotAllowedError("Nothing was sent.")
    for terms in every:
        consent.agree(data_home(), terms)


def _print_terms(every: Sequence[Terms]) -> None:
    for label, text in (*(("What is sent:", terms.what) for terms in every), ("Where it goes:", every[0].where)):
        write(f"{styled(label, bold=True)} {styled(text)}", err=True)


@dataclass
class Opinion:
    """Of one repo."""

    root: Path
    tally: Tally | None  # None if its turn did not come.
    hints: list[Hint]
    judgement: Judgement | None = None


@dataclass
class Opinions:
    model: str = ""
    calls: int = 0
    repos: list[Opinion] = field(default_factory=list)
    problem: str = ""


def ask_about_pairs(roots: Sequence[Path], *, propose: bool) -> Opinions:
    """Whatever goes wrong is only reported, since the audit stands without the model."""
    found, home = Opinions(), data_home()
    try:
        run = start_run(roots, Topic.PAIRS)
        outcome = actions.ask_about(home, roots, user_home(), run)
        found.model, found.calls, found.problem = run.model.choice.label, run.calls, outcome.problem
        for root in roots:
            # Read afresh, since the files may have changed while the model thought.
            get_subject = cache(partial(open_for_comparing, root, user_home()))
            opinion = Opinion(root, outcome.tallies.get(root), actions.hints_for(home, root, get_subject))
            found.repos.append(opinion)
            if propose and opinion.hints:
                opinion.judgement = actions.propose(home, get_subject(), opinion.hints)
    except (ArchivistError, OSError) as error:
        found.problem = str(machine_fault(error) or error)
    return found


def print_opinions(found: Opinions, *, err: bool) -> None:
    for opinion in found.repos:
        write(err=err)
        if len(found.repos) > 1:
            write(styled(f"== {opinion.root}", bold=True), err=err)
        for hint in opinion.hints:
            write("\n".join(_hint_lines(hint)) + "\n", err=err)
        hints = counted(len(opinion.hints), "hint")
        summary = opinion.tally.summary if opinion.tally else "The run ended before this repo's turn, so ask again."
        write(f"{styled(f'Your model ({found.model}) has {hints}.', bold=True)} {summary}", err=err)
        for line in _next_steps(opinion):
            write(styled(line), err=err)
    warn_of_problem(found)


def warn_of_problem(found: Opinions) -> None:
    if found.problem:
        warn(f"{found.problem} The audit stands without your model.")


def _hint_lines(hint: Hint) -> list[str]:
    a, b = hint.pair.a, hint.pair.b
    place, kind = styled(f"{a.path}:{a.entry.line}:", bold=True), styled("a model's hint", "cyan", bold=True)
    return [
        f"{place} {kind}  {styled(hint.pair.id, dim=True)}",
        INDENT + styled(hint.message),
        *(INDENT + styled(f"{side.path}:{side.entry.line}: {quote(side.entry.text, 300)}") for side in (a, b)),
        *([INDENT + styled(f"Its reason: {quote(hint.verdict.reason, 300)}", dim=True)] if hint.verdict.reason else []),
    ]


def _next_steps(opinion: Opinion) -> list[str]:
    if (judgement := opinion.judgement) is None:
        return [_WHAT_NEXT] if opinion.hints else []
    queued = f"Queued {counted(len(judgement.reviews), 'proposal')}."
    steps = [f"{queued} To review: archivist show --batch {judgement.batch}"] if judgement.reviews else []
    return steps + [f"{each.verdict.pair}: {each.note}" for each in judgement.judged if each.note]


def opinions_json(found: Opinions) -> Json:
    return {
        "model": found.model or None,
        "calls": found.calls,
        "error": shown(found.problem) or None,
        "repos": [*map(_opinion_json, found.repos)],
    }


def _opinion_json(opinion: Opinion) -> Json:
    counts = {"reached": opinion.tally is not None, **vars(opinion.tally or Tally())}
    batch = opinion.judgement and opinion.judgement.batch
    return {"repo": str(opinion.root), **counts, "hints": [*map(_hint_json, opinion.hints)], "batch": batch}


def _hint_json(hint: Hint) -> Json:
    pair, verdict = hint.pair, hint.verdict
    sides = {"a": side_json(pair.a), "b": side_json(pair.b)}
    return {"pair": pair.id, "verdict": hint.relation, "model": verdict.model, "reason": verdict.reason, **sides}
