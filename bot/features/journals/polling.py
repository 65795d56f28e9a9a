"""Which profiles to read from OpenAlex, and when. Each step is saved, so a poll may stop."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import date, timedelta

from bot.base.ratelimit.fairness import Priority
from bot.commands.task_context import TaskContext
from bot.digests.preferences import SOURCES
from bot.features.journals import linking
from bot.features.journals.intake import LinkedFollow, ProfileReader
from bot.features.journals.recency import is_up_to_date
from bot.follows.keys import is_readable
from bot.registry import platforms
from bot.sources.batching import Batches, in_turns
from bot.sources.openalex import NAME
from bot.sources.openalex.catalogue import Catalogue
from bot.sources.openalex.client import OutOfCredit
from bot.sources.replies import Refused
from bot.sources.resources import Resources
from bot.text.folding import plural
from storage.database import Tx
from storage.features import citations, profiles
from storage.follows import destinations, follows
from storage.records import Destination, FollowKind
from storage.sql import batches

log = logging.getLogger(__name__)

FOR_EVIDENCE = timedelta(days=7)  # between readings, where only arXiv's papers are wanted
YEARS = 5  # of a first reading: a journal version can follow its preprint by four
YEARS_FOR_EVIDENCE = 2
LINKED_AT_ONCE = 50
FIRST_READ_AT_ONCE = 20
READ_AT_ONCE = 100


@dataclass
class ProfileTally:
    """What a poll has read and found so far."""

    read: set[int] = field(default_factory=set)  # follows
    queued: set[tuple[str, str]] = field(default_factory=set)  # destinations and papers
    postponed: bool = False
    refused: Refused | None = None

    @contextmanager
    def step(self) -> Iterator[None]:
        """Run a step. Running out of credits, or a refusal, is noted and does not stop the next."""
        try:
            yield
        except OutOfCredit:
            self.postponed = True
        except Refused as error:
            self.refused = error

    def __str__(self) -> str:
        found = f"{len(self.queued):,} for your follows" if self.queued else "nothing new"
        later = ". The rest waits for tomorrow's credits" if self.postponed else ""
        return f"the profiles of {plural(len(self.read), 'follow')} at OpenAlex: {found}{later}"


async def poll_as_task(context: TaskContext) -> None:
    if (tally := await poll(context.resources, again=context.once)).read:
        log.info("Read %s.", tally)


async def poll(
    resources: Resources,
    *,
    again: bool = False,
    progress: Callable[[object], None] = lambda _: None,
) -> ProfileTally:
    """Read the profiles that are due. With `again` and spare credits, also those read today."""
    database, client, tally = resources.database, resources.sources[NAME](), ProfileTally()
    daily, background = Catalogue(client, Priority.HARVEST), Catalogue(client, Priority.BACKGROUND)
    now = resources.clock.now()
    today = now.date()

    async def relink(people: list[LinkedFollow]) -> list[LinkedFollow]:
        due = await database.read(linking.due_among, [person.follow for person in people], today)
        todo = Batches(batches(due, LINKED_AT_ONCE))
        with tally.step():
            for batch in todo:
                with todo.trying(batch):
                    await linking.link(resources, background, batch)
        return [person for person in await database.read(_with_links, people) if person.links]

    async def read(ask: Catalogue, people: Iterable[LinkedFollow], years: int = 0) -> None:
        todo = Batches(batches(people, FIRST_READ_AT_ONCE if years else READ_AT_ONCE))
        with tally.step():
            for batch in todo:
                with todo.trying(batch):
                    tally.queued |= await ProfileReader(resources, ask, batch, years).run()
                    tally.read |= {person.follow.id for person in batch}
                    progress(tally)

    everyone = await database.read(_people)
    unwanted = (p for p in everyone if not p.wanted and (p.wanted_since or _is_watched(p)))
    if stopped := [person.follow.id for person in unwanted]:
        await database.write(profiles.unwatch, stopped)
    for address in {p.follow.destination for p in everyone if p.wanted and not p.wanted_since}:
        await database.write(profiles.watch, address, today)
    again = again and (await client.account()).can_spare

    people = await relink([person for person in everyone if person.wanted])
    watched = sorted(filter(_is_watched, people), key=_last_read)
    await read(daily, (p for p in watched if again or not is_up_to_date(_last_read(p), now)))
    await read(background, (p for p in people if not all(k.watched for k in p.links)), YEARS)

    private = await database.read(_private_follows)
    people = await relink([p for p in everyone if not (p.wanted or p.follow.id in private)])
    begun = {p.follow.id for p in people if all(link.read_on for link in p.links)}
    await read(background, (p for p in people if p.follow.id not in begun), YEARS_FOR_EVIDENCE)
    stale = (p for p in people if p.follow.id in begun and _last_read(p) <= today - FOR_EVIDENCE)
    await read(background, stale)
    if tally.refused:
        raise tally.refused
    return tally


def _is_watched(person: LinkedFollow) -> bool:
    return any(link.watched for link in person.links)


def _last_read(person: LinkedFollow) -> date:
    links = [link for link in person.links if link.watched] or person.links
    return min((link.read_on for link in links if link.read_on), default=date.min)


def _people(tx: Tx) -> list[LinkedFollow]:
    since = profiles.watched_since(tx)

    def lists() -> Iterator[list[LinkedFollow]]:
        for destination in destinations.everyone(tx):
            its = follows.of(tx, destination.address) if destination.removed_at is None else ()
            wanted = SOURCES.of(destination) == "all"
            people = (f for f in its if f.wish.kind is FollowKind.AUTHOR and is_readable(f))
            yield [LinkedFollow(follow, [], wanted, since.get(follow.id)) for follow in people]

    return _with_links(tx, in_turns(lists()))


def _private_follows(tx: Tx) -> set[int]:
    """Return the follows on personal lists, except those whose citations are watched.

    They are sent to OpenAlex only when their owner asks for something that needs it, such as
    `author`.
    """
    found: set[int] = set()
    for destination in filter(_is_personal, destinations.everyone(tx)):
        its = follows.of(tx, destination.address)
        found |= {follow.id for follow in its}
        for watch in citations.watches_of(tx, destination.address):
            found -= {follow.id for follow in linking.people_of(watch, its)}
    return found


def _is_personal(destination: Destination) -> bool:
    """Whether it is a member's own list. The terminal's is the operator's, so it is not."""
    platform = platforms().get(destination.platform)
    return bool(platform and platform.token and platform.is_direct(destination))


def _with_links(tx: Tx, people: list[LinkedFollow]) -> list[LinkedFollow]:
    links = profiles.links_of(tx, (person.follow.id for person in people))
    return [replace(person, links=links[person.follow.id]) for person in people]
