"""A channel's queue on a member's home page."""

from bot.features.reading_group import views
from bot.messages import Button, Call, Card, note
from bot.text.folding import plural
from storage.database import Tx
from storage.features import reading_groups
from storage.records import Destination

SHOWN = 3


def home(tx: Tx, destination: Destination, user: str | None = None) -> list[Card]:
    queue = reading_groups.queue_of(tx, destination.address)
    group = reading_groups.group_of(tx, destination.address)
    if not (queue or group.meets_at):
        return []
    opening = note(
        f"{plural(len(queue), 'paper')} in the reading queue. {views.next_meeting(group)}".strip(),
        buttons=[Button("Whole queue", Call("queue"))] if len(queue) > SHOWN else [],
    )
    first = views.chosen_first(queue, group)[:SHOWN]
    return [opening, *(views.row(each, group, user) for each in first)]
