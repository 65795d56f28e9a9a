"""A command as its reader would type it: Discord has `option:value` where others have flags."""

from dataclasses import dataclass

from bot.commands.catalog import COMMANDS, ME, Kind
from bot.commands.parsing import PREFIX, parse_command
from bot.messages import TERMINAL, Request


@dataclass(frozen=True)
class Dialect:
    in_chat: bool
    on_discord: bool
    me: bool  # the request was about the user's own list, and so is any advice
    destination: str

    @classmethod
    def of(cls, request: Request) -> "Dialect":
        in_chat = bool(request.user)
        on_discord = in_chat and request.destination.startswith("discord:")
        return cls(in_chat, on_discord, request.call.flag("me"), request.destination)

    def option(self, name: str, value: str = "") -> str:
        """With no value, a flag."""
        return f"{name}:{value or True}" if self.on_discord else f"--{name} {value}".rstrip()

    def command(self, text: str) -> str:
        """`text` is written as in Slack, without the prefix."""
        call = parse_command(text)
        command = COMMANDS[call.command]
        if self.on_discord:
            flags = {option.name for option in command.options if option.kind is Kind.FLAG}
            given = (self.option(n, "" if n in flags else call.text(n)) for n in call.values)
            text = " ".join([command.name, *given])
        if ME in command.options and self.me:
            text += f" {self.option('me')}"
        if ME in command.options and not self.in_chat and self.destination != TERMINAL:
            text += f" --to {self.destination}"
        return f"{PREFIX if self.in_chat else 'byline'} {text}"
