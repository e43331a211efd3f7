"""Saying what became of a batch that was meant for the team's server."""

from archivist.base.json_types import Json
from archivist.compare.display import counted, quote
from archivist.features.team.submit.outbox import State
from archivist.features.team.submit.sending import Delivery
from archivist.ui.terminal.diffs import INDENT
from archivist.ui.terminal.options import command_line
from archivist.ui.terminal.output import local_time, say, warn

_COLOURS = {"accepted": "green", "rejected": "red"}
_PUBLISHING = {
    "waiting": ("waiting to be pushed", "yellow"),
    "refused": ("not pushed: the remote refused it, and the server keeps trying", "red"),
    "in-review": ("pushed for review", None),
    "landed": ("published", None),
    "unneeded": ("no commit was needed", None),
    "conflict": ("not published: set aside, as it conflicts with the remote", "red"),
    "closed": ("not published: the remote dropped it", "red"),
}


def print_sent(delivery: Delivery) -> None:
    parcel = delivery.parcel
    count = f": {counted(len(delivery.items), 'proposal')}" if delivery.items else ""
    name = "The batch" if parcel.batch == parcel.id else f"Batch {parcel.batch}"
    say(f"{name} was sent to {parcel.server} as {parcel.id}{count}", bold=True)
    for item in delivery.items:
        _print_item(item)
    if parcel.problem:
        say(f"{INDENT}{parcel.problem}")


def print_outcome(delivery: Delivery, *, as_json: bool) -> None:
    """Trouble goes to standard error, where it is seen beside JSON too."""
    if delivery.error:
        warn(trouble(delivery))
    elif not as_json:
        print_sent(delivery)
    for number, why in delivery.kept.items():
        warn(f"Item {number} stays here, since {why}.")


def trouble(delivery: Delivery) -> str:
    parcel = delivery.parcel
    cause = delivery.error or parcel.problem
    if parcel.state is State.SENT:
        return f"Batch {parcel.batch} was sent earlier, but what became of it is not known. {cause}"
    then = "the next `submit` sends it" if parcel.retry else "can be decided here"
    if parcel.state is State.WAITING:
        return f"Batch {parcel.batch} is waiting here, and {then}. {cause}".strip()
    then = "the next `submit` tries again" if parcel.retry else then
    return f"Batch {parcel.batch} was not sent. {cause} It is still pending here, and {then}."


def print_how_to_follow() -> None:
    say(f"The team decides on the server. To see what they decide: {command_line('submit --status')}")


def _print_item(item: Json) -> None:
    text = quote(str(item.get("new") or item.get("old") or ""), 80)
    say(f"{item['number']}. {item['kind']}  {item['path']}  {text}")
    outcome = item["status"]
    if decision := item.get("decision"):
        outcome += f" by {decision.get('by')}, {local_time(str(decision.get('at')))}"
        outcome += f", as “{decision['text']}”" if decision.get("text") else ""
        outcome += f": {decision['reason']}" if decision.get("reason") else ""
    elif item.get("problem"):
        outcome += f", but {item.get('state')}: {item['problem']}"
    elif item.get("state") == "unchanged":
        outcome += ", though the file already says so"
    say(f"{INDENT}{outcome}", _COLOURS.get(item["status"]))
    if isinstance(publishing := item.get("publishing"), dict):
        _print_publishing(publishing)
    if isinstance(earlier := item.get("rejected_before"), dict):
        why = f": {earlier['reason']}" if earlier.get("reason") else ""
        say(f"{INDENT}rejected before by {earlier.get('by')}{why}", "yellow")


def _print_publishing(publishing: Json) -> None:
    state = str(publishing.get("state"))
    line, colour = _PUBLISHING.get(state, (state, None))
    line += f" on {publishing['branch']}" if publishing.get("branch") else ""
    line += f" as {str(publishing['commit'])[:10]}" if publishing.get("commit") else ""
    for text in filter(None, (line, publishing.get("note"), publishing.get("link"))):
        say(f"{INDENT}{text}", colour)
