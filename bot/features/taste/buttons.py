"""The buttons that teach a destination's taste."""

from bot.messages import Button, Call
from storage.records import Paper


def buttons(paper: Paper) -> list[Button]:
    return [
        Button("More like this", Call.of("like", id=paper.id)),
        Button("Less", Call.of("like", id=paper.id, less=True)),
    ]
