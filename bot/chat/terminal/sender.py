"""Standard output as a destination."""

from collections.abc import Sequence
from datetime import datetime

from rich.console import Console

from bot.chat.terminal.render import print_cards
from bot.messages import Card, Fault, Post, SendError


class TerminalSender:
    pace = 0.0

    def __init__(self, console: Console) -> None:
        self._console = console

    def fits(self, cards: Sequence[Card]) -> bool:
        return True

    async def send(self, channel: str, post: Post) -> str:
        headline = [Card(title=post.headline)] if post.headline else []
        try:
            if post.thread:
                self._console.print()
            print_cards(self._console, [*headline, *post.cards])
        except (OSError, ValueError) as error:  # ValueError: it was closed by an earlier failure
            raise SendError(Fault.DESTINATION, "Standard output cannot be written to.") from error
        return post.key

    async def find(self, channel: str, post: Post, since: datetime) -> str | None:
        return None

    async def obstacle(self, channel: str) -> str | None:
        return None

    async def direct_channel(self, user: str) -> str:
        return ""
