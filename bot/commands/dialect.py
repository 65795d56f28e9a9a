"""A command as its reader would type it: with flags, or with `option:value` as on Discord."""

from dataclasses import dataclass
from typing import Self

from bot.base.addresses import platform_of
from bot.base.declarations import ME, ParameterKind
from bot.commands.catalog import COMMANDS, full_name
from bot.commands.parsing import PREFIX, parse_command
from bot.messages import TERMINAL, Request


@dataclass(frozen=True)
class Phrasing:
    """Spells out commands and options in advice, for the one who made a request."""

    in_chat: bool
    named_options: bool
    me: bool  # the request was about the user's own list, and so is any advice
    destination: str

    @classmethod
    def of(cls, request: Request) -> Self:
        in_chat = bool(request.user)
        named = in_chat and platform_of(request.destination).named_options
        return cls(in_chat, named, request.call.flag("me"), request.destination)

    @classmethod
    def for_notice(cls, address: str) -> Self:
        """Spell commands for a destination's readers, in a message that answers no request."""
        platform = platform_of(address)
        return cls(bool(platform.token), platform.named_options, False, address)

    def argument(self, name: str) -> str:
        return f"{name}:…" if self.named_options else name.upper()

    def option(self, name: str, value: str = "") -> str:
        """Spell an option with its value, or a flag if there is none."""
        return f"{name}:{value or True}" if self.named_options else f"--{name} {value}".rstrip()

    def command(self, text: str) -> str:
        """Spell a command, which is given as in Slack but without the prefix."""
        call = parse_command(text)
        command = COMMANDS[call.command]
        text = f"{PREFIX if self.in_chat else 'byline'} {text}"
        if self.named_options:
            flags = {option.name for option in command.options if option.kind is ParameterKind.FLAG}
            given = (self.option(n, "" if n in flags else call.text(n)) for n in call.values)
            text = " ".join([f"/{full_name(command)}", *given])
        if ME in command.options and self.me:
            text += f" {self.option('me')}"
        if ME in command.options and not self.in_chat and self.destination != TERMINAL:
            text += f" --to {self.destination}"
        return text
