"""Roles and user groups, as people name them, and the follows that ping them."""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple, Self

from bot.base.abilities import Role, RoleDirectory
from bot.base.addresses import platform_of
from bot.commands.context import Context
from bot.digests.pings import MOST_ROLES
from bot.errors import BadInput
from bot.text.folding import clip, fold
from storage.database import Tx
from storage.follows import pings
from storage.records import Follow

_NONE = ("none", "off", "nobody")


async def named_role(context: Context, typed: str) -> Role | None:
    """Find a role by mention, name or id; None for "none". Without a token, only an id will do."""
    platform, channel = platform_of(context.address), context.destination.channel
    noun = platform.role_noun
    if typed.lower() in _NONE:
        return None
    if not noun or context.request.direct:
        raise BadInput("Only a channel's list can name a role or a user group.")
    if fold(typed).lstrip("@") in ("everyone", "here", "channel"):
        raise BadInput(f"Give a {noun} that members can join and leave, not {typed}.")
    ids = re.findall(platform.role_pattern, typed)
    senders = context.outbox.senders
    sender = senders.at(context.address) if senders.reaches(context.address) else None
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


class Ping(NamedTuple):
    """The role that follows are to ping, or None for no role."""

    role: Role | None

    @classmethod
    async def of(cls, context: Context, typed: str) -> Self:
        context.require_admin("choose who is pinged")
        return cls(await named_role(context, typed))

    @classmethod
    async def asked(cls, context: Context) -> Self | None:
        typed = context.call.text("ping")
        return await cls.of(context, typed) if typed else None

    def store(self, tx: Tx, address: str, follows: Sequence[Follow]) -> None:
        ids = {follow.id for follow in follows}
        others = (role for id, role in pings.of(tx, address).items() if id not in ids)
        if (
            self.role
            and len({self.role.id, *(Role.from_stored(r).id for r in others)}) > MOST_ROLES
        ):
            raise BadInput(f"A list can ping at most {MOST_ROLES} roles, so nothing was changed.")
        pings.choose(tx, ids, self.role.stored if self.role else "")

    def announce(self, context: Context, follows: Sequence[Follow]) -> str:
        """Announce the choice. Returns it for the reply, with any reason why pings would fail."""
        whom = f"@{self.role.name}" if self.role else "nobody"
        titles = clip("; ".join(follow.title for follow in follows), 200)
        said = f"New papers for {titles} will ping {whom}."
        context.announcements.append(said)
        return f"{said} {self.role.no_ping if self.role else ''}".strip()
