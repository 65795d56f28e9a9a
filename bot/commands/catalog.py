"""Every command and setting that the features declare, from which each platform builds its own.

This module stays free of heavy imports: `byline --help` needs nothing else.
"""

from dataclasses import replace

from bot.base.declarations import Command, CommandFlag, Parameter
from bot.registry import features

ACKNOWLEDGEMENT = (
    "Thank you to arXiv for use of its open access interoperability. This service was not "
    "reviewed or approved by, nor does it necessarily express or reflect the policies or "
    "opinions of, arXiv."
)
MAX_PREVIEWS = 5  # of one message's links

# A command's `section` is its heading in `help all`, and decides which of Discord's top-level
# commands holds it. /papers is for every day, so its sections hold at most 14 commands in all.
SECTIONS = {
    "Look up": "papers",
    "Follow": "papers",
    "Better picks": "picks",
    "Reading group": "reading",
    "Your lab": "lab",
    "The right person": "manage",
    "Manage": "manage",
}

SETTINGS = {setting.name: setting for feature in features() for setting in feature.settings}
FLAGS: list[CommandFlag] = [
    replace(flag, handler=f"{feature.package}.{flag.handler}")
    for feature in features()
    for flag in feature.flags
]


def _completed(command: Command, package: str) -> Command:
    """Return the command with its handler's full name, and the options that features add to it."""
    options = (*command.options, *(each.flag for each in FLAGS if each.command == command.name))
    if command.name == "settings":
        chosen = (Parameter(s.name, s.help, choices=s.choices) for s in SETTINGS.values())
        options = (*chosen, *options)
    return replace(command, handler=f"{package}.{command.handler}", options=options)


# All that a call may name, and of those the ones that can be typed.
CALLABLE = {c.name: _completed(c, f.package) for f in features() for c in f.commands}
COMMANDS = {name: command for name, command in CALLABLE.items() if command.section}


def full_name(command: Command) -> str:
    """Return a command's two words on Discord, such as "reading vote"."""
    return f"{SECTIONS[command.section]} {command.name}"
