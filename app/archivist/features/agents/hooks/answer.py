"""From a client's event to the reply."""

from pathlib import Path

from archivist.features.agents.hooks import breakage, events, reminder, texts
from archivist.features.agents.hooks.events import Event, Fields
from archivist.features.agents.hooks.guard import reviewed_target
from archivist.features.agents.hooks.places import repos_around
from archivist.features.agents.hooks.replies import context, follow_up, no_objection, refusal


def answer(fields: Fields, agent: str | None, guard: bool) -> Fields:
    event = Event(fields, agent)
    return _reply(event, guard) or no_objection(event)


def _reply(event: Event, guard: bool) -> Fields:
    if event.moment == events.BEFORE_TOOL:
        return _guard(event) if guard else {}
    if event.moment is None or (root := next(repos_around(event.folders), None)) is None:
        return {}
    if event.moment == events.START:
        return _start(event, root)
    if event.moment == events.STOP:
        text = reminder.after_turn(event, root)
        return follow_up(event, text) if text else {}
    note = {
        events.PROMPT: reminder.note_prompt,
        events.AFTER_TOOL: reminder.note_call,
        events.COMPACTION: reminder.note_compaction,
    }
    note[event.moment](event)
    return {}


def _guard(event: Event) -> Fields:
    path = reviewed_target(event)
    return refusal(event, texts.turned_away(path)) if path else {}


def _start(event: Event, root: Path) -> Fields:
    if event.fields.get("source") == "compact":
        text = reminder.after_compaction(event, root)
    else:
        from archivist.features.agents.hooks.pending import summary, to_resume

        breakage.note_start(root, event.chat)
        text = "\n".join(filter(None, (to_resume(root, event.agent), summary(root))))
    return context(event, text) if text else {}
