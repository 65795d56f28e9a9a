"""Released tables and classes that declarations have replaced."""

from dataclasses import dataclass

from bot.commands.catalog import COMMANDS
from bot.commands.dialect import Phrasing
from bot.registry import platforms

QUIET_PER_CARD = 8
EXCLUDING = tuple(name for name, command in COMMANDS.items() if command.excludes)
SECTIONS = {
    command.section: " ".join(c.name for c in COMMANDS.values() if c.section == command.section)
    for command in COMMANDS.values()
}
TOKEN_OF = {prefix: platform.token for prefix, platform in platforms().items() if platform.token}


@dataclass(frozen=True, init=False)
class Dialect(Phrasing):
    def __init__(self, in_chat: bool, on_discord: bool, me: bool, destination: str) -> None:
        super().__init__(in_chat, on_discord, me, destination)

    @property
    def on_discord(self) -> bool:
        return self.named_options
