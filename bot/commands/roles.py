"""Roles and user groups, as people name them."""

import re
from collections.abc import Sequence
from difflib import get_close_matches

from bot.abilities import Role, RoleDirectory
from bot.addresses import platform_of
from bot.commands.context import Context
from bot.errors import BadInput
from bot.text.folding import clip, fold

_NONE = ("none", "off", "nobody")


async def named_role(context: Context, typed: str) -> Role | None:
    """By mention, name or id. None for "none". Without the platform's token, only an id will do."""
    platform, channel = platform_of(context.address), context.destination.channel
    noun = platform.role_noun
    if typed.lower() in _NONE:
        return None
    if not noun or context.request.direct:
        raise BadInput("Only a channel's list can name a role or a user group.")
    if fold(typed).lstrip("@") in ("everyone", "here", "channel"):
        raise BadInput(f"Give a {noun} that members can join and leave, not {typed}.")
    ids = re.findall(platform.role_pattern, typed)
    serves = context.courier.serves(platform.prefix)
    sender = context.courier.sender(platform.prefix) if serves else None
    if isinstance(sender, RoleDirectory):
        return _among(await sender.roles(channel), typed, ids, noun)
    if not ids:
        raise BadInput(f"Give the {noun}'s id, or set {platform.token} to use its name.")
    return Role(ids[-1], Role.from_stored(typed).name or noun)


def _among(roles: Sequence[Role], typed: str, ids: Sequence[str], noun: str) -> Role:
    names = {fold(name).lstrip("@") for name in (typed, Role.from_stored(typed).name) if name}
    found = [role for role in roles if role.id in ids] or [
        role for role in roles if names & {*map(fold, (role.name, *role.aliases))}
    ]
    if len(found) == 1:
        return found[0]
    if found:
        raise BadInput(f"Several {noun}s are called “{typed}”. Type @ and pick one.")
    close = get_close_matches(typed.lstrip("@"), [role.name for role in roles], n=1)
    advice = f"Did you mean @{close[0]}?" if close else "Type @ and pick one, or give none."
    raise BadInput(f"There is no {noun} “{clip(typed, 60)}” here. {advice}")
