"""The terminal, where the operator types commands and reads digests."""

from typing import TYPE_CHECKING

from bot.base.declarations import PlatformSpec

if TYPE_CHECKING:
    from bot.messages import Sender
    from bot.settings import Settings


def _connect(settings: "Settings") -> "Sender":
    from bot.chat.terminal.render import TerminalSender, console

    return TerminalSender(console())


PLATFORM = PlatformSpec(
    prefix="terminal", connect=_connect, prompt="byline", is_direct=lambda _: True
)
