"""What a command has at hand: the request, its destination and who may do what there."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from difflib import get_close_matches
from typing import TYPE_CHECKING

from bot.base.abilities import Role
from bot.base.addresses import platform_of
from bot.base.declarations import Right
from bot.base.schedules import next_due, parse_zone, spoken, spoken_day
from bot.commands.arguments import Unclear, with_value
from bot.commands.dialect import Phrasing
from bot.delivery.outbox import Outbox
from bot.digests.preferences import CURATORS, paused_until
from bot.errors import BadInput
from bot.follows import following
from bot.messages import Button, Call, Card, Request, SendError, Tone, note
from bot.sources.resources import Resources
from bot.text.folding import clip, fold
from storage.addresses import workspace_in
from storage.database import Database, Tx
from storage.follows import destinations, follows
from storage.records import Destination, Follow, FollowKind

if TYPE_CHECKING:  # each is imported on first use, so that other commands start sooner
    from bot.digests.sending import DigestSender
    from bot.papers.finder import PaperFinder


def new_destination(request: Request, default_zone: str, now: datetime) -> Destination:
    zone = default_zone
    with suppress(BadInput):
        zone = parse_zone(request.timezone or zone)
    editors = platform_of(request.destination).editors
    destination = Destination(request.destination, zone, now, editors)
    workspace = workspace_in(request.destination)
    return replace(destination, next_due=next_due(destination, now), workspace=workspace)


@dataclass
class Context:
    """What a command's handler is given."""

    resources: Resources
    outbox: Outbox
    request: Request
    destination: Destination  # not stored until a command changes something
    dialect: Phrasing
    right: Right  # the user's highest
    announcements: list[str] = field(default_factory=list)  # for the whole channel

    @property
    def call(self) -> Call:
        return self.request.call

    @property
    def address(self) -> str:
        return self.request.destination

    @property
    def database(self) -> Database:
        return self.resources.database

    @property
    def now(self) -> datetime:
        return self.resources.clock.now()

    @property
    def finder(self) -> "PaperFinder":
        from bot.papers.finder import PaperFinder

        return PaperFinder(self.resources, asker=self.request.user)

    @property
    def digest_sender(self) -> "DigestSender":
        from bot.digests.sending import DigestSender

        return DigestSender(self.resources, self.outbox, self.request.user)

    @property
    def in_chat(self) -> bool:
        return bool(self.request.user)

    def spelt(self, command: str) -> str:
        """Spell a command as this user would type it."""
        return self.dialect.command(command)

    def spoken(self, moment: datetime) -> str:
        """Write a time for people, in the destination's time zone."""
        return spoken(moment, self.destination.timezone)

    @property
    def is_admin(self) -> bool:
        return self.right is Right.ADMIN

    @property
    def admins(self) -> str:
        return platform_of(self.address).admins

    @property
    def curates(self) -> bool:
        """Whether they may change any follow, whoever added it."""
        return self.right >= Right.CURATE

    @property
    def may_edit(self) -> bool:
        return self.right >= Right.EDIT

    @property
    def editors(self) -> str:
        role = CURATORS.of(self.destination)
        return f"{self.admins} and @{Role.from_stored(role).name}" if role else self.admins

    def require(self, right: Right) -> None:
        """Raise BadInput, with the reason, unless the user has this right here."""
        if self.right >= right:
            return
        if self.right is Right.LOOK_UP:
            raise BadInput(
                "People from another organisation can only look papers up, so nothing was changed."
            )
        if right > Right.POST and self.destination.editors == "admins":
            why = f"Only {self.editors} can do that in this channel"
        elif self.request.read_only:
            why = "You cannot send messages in this channel"
        elif self.request.undescribed:
            raise BadInput(
                "You could not be looked up just now, so nothing was changed. Try again."
            )
        else:
            why = "You are a guest here"
        raise BadInput(
            f"{why}, so nothing was changed. With {self.dialect.option('me')}, you can keep a list "
            "of your own by direct message."
        )

    def require_editor(self) -> None:
        self.require(Right.EDIT)

    def require_admin(self, what: str) -> None:
        if not self.is_admin:
            raise BadInput(f"Only {self.admins} can {what}, so nothing was changed.")

    def owns(self, follow: Follow) -> bool:
        return self.curates or follow.added_by == self.request.user

    def establish(self, tx: Tx, *, as_owner: bool = True) -> None:
        """Store the destination. Its first member in chat becomes the one who hears of faults.

        Turn `as_owner` off for what any member may do, such as liking a paper.
        """
        destinations.add(tx, self.destination)
        if self.in_chat and not self.destination.owner:
            request = self.request
            is_own = request.direct and not platform_of(self.address).direct_in_workspace
            workspace = "" if is_own else request.workspace
            owner = {"owner": request.user} if as_owner else {}
            destinations.change(tx, self.address, workspace=workspace, **owner)

    async def change(self, **fields: object) -> None:
        def write(tx: Tx) -> None:
            self.establish(tx)
            destinations.change(tx, self.address, **fields)
            self.destination = destinations.get(tx, self.address) or self.destination

        await self.database.write(write)

    @property
    def most_follows(self) -> int:
        return following.MAX_FOR_PERSON if self.request.direct else following.MAX_IN_CHANNEL

    async def followed_person(self, typed: str) -> Follow:
        everyone = await self.database.read(follows.of, self.address)
        people = [follow for follow in everyone if follow.wish.kind is FollowKind.AUTHOR]
        found = following.find(people, typed)
        if len(found) != 1:
            raise self.not_one_follow(typed, found, people)
        return found[0]

    def not_one_follow(self, typed: str, found: list[Follow], among: list[Follow]) -> BadInput:
        if found:
            titles = "; ".join(follow.title for follow in found)
            return BadInput(f"“{typed}” could be any of: {clip(titles, 400)}. Say which.")
        if called := following.called(among, typed)[:5]:
            titles = " or ".join(follow.title for follow in called)
            said = f"“{typed}” is not followed here. Did you mean {titles}?"
            choices = [
                Button(clip(follow.title, 70), with_value(self.call, "name", follow.title))
                for follow in called
                if self.call.text("name") == typed  # and not one of several names
            ]
            return Unclear(said, [note(said, buttons=choices)])
        known = {fold(follow.title): follow.title for follow in among}
        close = get_close_matches(fold(typed), known, n=1, cutoff=0.75)
        advice = f"Did you mean {known[close[0]]}?" if close else f"See {self.spelt('list')}"
        return BadInput(f"“{typed}” is not followed here. {advice}")

    def next_digest(self) -> str:
        destination = self.destination
        if destination.removed_at:
            return "No digests are posted until Byline is added there again."
        if until := paused_until(destination):
            return f"Digests are paused until {spoken_day(until, destination.timezone)}."
        if destination.paused:
            return f"Digests are paused; {self.spelt('resume')} starts them again."
        how = ", by direct message" if self.request.direct else ""
        if destination.schedule == "instant":
            return f"Papers are posted as soon as they are found{how}."
        return f"Next digest{how}: {self.spoken(next_due(destination, self.now))}."

    async def posting_warnings(self) -> list[Card]:
        """Return a warning if Byline cannot post here, before the first digest fails."""
        destination = self.destination
        if not self.in_chat:
            return []
        obstacle = None
        with suppress(SendError):
            sender = self.outbox.senders.of(destination.platform, self.request.workspace)
            obstacle = await sender.obstacle(destination.channel)
        if not obstacle:
            return []
        self.announcements.clear()
        return [note(f"I cannot post digests here yet. {obstacle}", tone=Tone.WARNING)]
