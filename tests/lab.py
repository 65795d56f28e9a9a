"""Byline in one process, with a fake clock, the arXiv stand-in and a chat that only records."""

import json
import re
from datetime import timedelta
from itertools import count

from bot.commands.desk import CommandDesk
from bot.commands.parsing import parse_command
from bot.delivery.notice_delivery import deliver_notices
from bot.delivery.outbox import Outbox
from bot.delivery.senders import Senders
from bot.digests.sending import DigestSender
from bot.harvest.poll import polling
from bot.messages import Fault, Request, SendError
from bot.service.harvesting import harvest
from bot.service.runner import Service
from bot.sources.arxiv.client import Arxiv
from bot.sources.arxiv.pages import PageClient
from bot.sources.arxiv.reading import read_listing
from bot.sources.resources import Resources
from storage.follows import follows
from storage.records import Follow, HistoryDue, Paper
from tests.standins.arxiv import oai_document, rss_document

CHANNEL = "slack:C1"
OPERATOR = "slack:COPS"


def paper(number=1, version=1, authors="Ada Quill, Bo Fenn", **fields):
    """A paper of November 2026, unless `number` is a whole id."""
    paper_id = number if isinstance(number, str) else f"2611.{number:05}"
    defaults = {
        "title": f"Tidal caches, part {paper_id[-3:]}",
        "abstract": "Caches drift. We show that they also ebb.",
        "categories": ("cs.LG",),
    }
    return Paper(paper_id, version, author_line=authors, **defaults | fields)


def text_of(cards):
    return "\n".join(
        part
        for card in cards
        for part in (
            card.heading,
            card.title,
            card.tag,
            *("".join(span.text for span in row) for row in card.lines),
        )
        if part
    )


def ids_shown(card):
    """The papers that a reader can follow a link to, or sees named in code.

    It is the judge of "posted once", so it uses none of Byline's code and ignores `Card.papers`.
    """
    spans = [span for row in card.lines for span in row]
    texts = [card.url, *(span.url for span in spans), *(s.text for s in spans if s.code)]
    pattern = r"(?:https://arxiv\.org/abs/)?(\d{4}\.\d{4,5}|[a-z-]+/\d{7})(?:v\d+)?"
    return list(dict.fromkeys(m[1] for text in texts if (m := re.fullmatch(pattern, text))))


class RecordingChat:
    """A Sender. `faults` are raised by the next sends; Fault.UNKNOWN posts first."""

    pace = 1.0

    def __init__(self):
        self.posts = []
        self.faults = []
        self.forbidden = set()
        self.history_readable = True
        self.refuses = lambda post: False
        self.cards_per_message = 10

    def fits(self, cards):
        return len(cards) <= self.cards_per_message

    async def send(self, channel, post):
        if channel in self.forbidden:
            raise SendError(Fault.DESTINATION, "Invite me to the channel.")
        if self.refuses(post):
            raise SendError(Fault.PAYLOAD, "Refused.")
        fault = self.faults.pop(0) if self.faults else None
        if fault is None or getattr(fault, "fault", Fault.UNKNOWN) is Fault.UNKNOWN:
            self.posts.append((channel, post))
        if fault:
            raise fault
        return post.key

    async def find(self, channel, post, since):
        seen = any(c == channel and p.key == post.key for c, p in self.posts)
        return post.key if seen and self.history_readable else None

    async def obstacle(self, channel):
        return "Invite me to the channel." if channel in self.forbidden else None

    async def direct_channel(self, user):
        return f"D{user}"

    def cards(self, channel="C1"):
        return [card for c, post in self.posts if c == channel for card in post.cards]

    def ids(self, channel="C1"):
        """Each paper as often as a card showed it."""
        return [found for card in self.cards(channel) for found in ids_shown(card)]


class Lab:
    def __init__(self, database, clock, arxiv, *, offline=False, chat=None):
        self.database, self.clock, self.arxiv = database, clock, arxiv
        self.chat = chat or RecordingChat()
        client = Arxiv(database, clock, base_url=arxiv.url, interval=0.01, offline=offline)
        self.resources = Resources(database, client, clock, offline)
        platforms = ("slack", "discord", "terminal")
        senders = Senders({(platform, ""): lambda: self.chat for platform in platforms})
        self.outbox = Outbox(self.resources, senders, OPERATOR)
        self.digest_sender = DigestSender(self.resources, self.outbox)
        self.desk = CommandDesk(self.resources, self.outbox, "UTC")
        self.service = self._service()
        self._events = count()

    def connect(self, source, client):
        """Turn on a source other than arXiv."""
        self.resources.sources[source] = lambda: client
        self.service = self._service()

    def read_pages(self, per_day=1500, interval=0.01, seconds=30):
        """Turn on the reading of papers' pages, which most tests have no use for."""
        client = PageClient(self.database, self.clock, self.arxiv.url, interval, per_day, seconds)
        object.__setattr__(self.resources, "pages", client)

    def _service(self):
        return Service(
            self.resources,
            self.outbox,
            self.desk,
            {},
            retention=timedelta(days=180),
            arxiv_interval=timedelta(seconds=3),
        )

    async def ask(self, command, to=CHANNEL, **request):
        """As the operator, unless a `user` is given. `command` is text or a Call."""
        call = parse_command(command) if isinstance(command, str) else command
        request.setdefault("event", f"event{next(self._events)}")
        return await self.desk.answer(Request(call, to, **request))

    async def say(self, command, to=CHANNEL, **request):
        reply = await self.ask(command, to, **request)
        return text_of(reply.cards) + reply.verbatim

    async def history(self, options="", to=CHANNEL):
        return json.loads(await self.say(f"history {options} --json", to))["papers"]

    async def press(self, cards, label, to=CHANNEL, **request):
        call = next(b.call for c in cards for b in (*c.buttons, *c.more) if b.label == label)
        return await self.ask(call, to, pressed=True, **request)

    async def entries(self, options="", to=CHANNEL):
        reply = await self.ask(f"digest {options}", to)
        assert reply.exit_status == 0, text_of(reply.cards)
        return reply.data["entries"]

    async def digest(self, options="", to=CHANNEL):
        return [(e["id"], e["version"], e["kind"]) for e in await self.entries(options, to)]

    async def store_follow(self, key, wish):
        """Unchecked, as an earlier release may have stored it."""
        follow = Follow(0, CHANNEL, key, wish, "", HistoryDue.NO, None, None)
        await self.database.write(follows.add_many, [follow])

    async def read(self, document):
        async with polling(self.resources) as poll:
            await poll.read(read_listing(document))

    async def feed(self, *items, name="cs"):
        await self.read(rss_document(items, self.clock.now().date(), name=name))

    async def saved_harvest(self, *records):
        await self.read(oai_document(records, self.clock.now().date()))

    async def harvest(self):
        return await harvest(self.resources, self.outbox)

    async def deliver_notices(self, address):
        await deliver_notices(self.outbox, address)

    async def tick(self):
        await self.service.tick()
        await self.service.idle()

    async def close(self):
        await self.resources.arxiv.close()
        if self.resources.pages:
            await self.resources.pages.close()
        for client in self.resources.sources.values():
            await client().close()
