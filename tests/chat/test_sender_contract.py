"""What delivery relies on, from every Sender. A new platform adds one function to PLACES."""

from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from io import StringIO
from types import SimpleNamespace

import pytest
from pydantic import SecretStr
from rich.console import Console

from bot import registry
from bot.chat.discord.platform import DiscordPlatform
from bot.chat.slack.platform import SlackPlatform
from bot.chat.terminal.render import TerminalSender
from bot.chat.webhook.hooks import read_hooks
from bot.chat.webhook.sender import WebhookSender
from bot.messages import Card, Editor, Fault, Post, SendError, line, note, paginate
from tests.chat.samples import HOSTILE, full, one_screen
from tests.standins.discord import DiscordStandIn
from tests.standins.slack import SlackStandIn
from tests.standins.webhook import WebhookStandIn
from tests.support import FakeClock


@dataclass
class Place:
    sender: object
    channel: str
    service: object  # its stand-in
    close: object  # makes the channel refuse every post

    def messages(self):
        return self.service.messages(self.channel)

    def text(self):
        return "\n".join(message.text for message in self.messages())


@asynccontextmanager
async def terminal():
    screen = StringIO()
    messages = lambda _: [SimpleNamespace(text=screen.getvalue())]  # noqa: E731
    service = SimpleNamespace(messages=messages, pings=[], refusals=[])
    yield Place(TerminalSender(Console(file=screen)), "", service, screen.close)


@asynccontextmanager
async def slack():
    async with SlackStandIn() as service:
        sender, channel = (
            SlackPlatform(service.bot_token, None, service.api_url),
            service.add_channel("lab"),
        )
        yield Place(sender, channel, service, lambda: service.forbid(channel))


@asynccontextmanager
async def discord():
    async with DiscordStandIn() as service:
        service.retry_after = 60  # a shorter one is waited out
        sender = DiscordPlatform(
            service.token, service.api_url, service.gateway_url, clock=FakeClock()
        )
        channel = service.add_channel("lab")
        yield Place(sender, channel, service, lambda: service.forbid(channel))
        await sender.close()


@asynccontextmanager
async def webhook():
    async with WebhookStandIn() as service:
        sender = WebhookSender(read_hooks({"BYLINE_WEBHOOK_LAB": SecretStr(service.url)}))
        yield Place(sender, "lab", service, lambda: service.fail_next(404))


PLACES = {place.__name__: place for place in (terminal, slack, discord, webhook)}
remote = pytest.mark.parametrize("place", sorted(PLACES.keys() - {"terminal"}), indirect=True)
with_history = pytest.mark.parametrize("place", ["slack", "discord"], indirect=True)


@pytest.fixture(params=PLACES)
async def place(request):
    async with PLACES[request.param]() as place:
        yield place


def post(key="key1", text="One paper", thread=""):
    return Post(key, "Tue 4 Nov", (note(text),), thread)


async def failure(attempt):
    with pytest.raises(SendError) as caught:
        await attempt
    return caught.value


def test_every_registered_platform_is_held_to_it():
    assert PLACES.keys() == registry.platforms().keys()


async def test_whatever_fits_arrives_whole_once_and_in_order(place):
    crowd = line(", ".join(f"Zoë Marén{n}" for n in range(1500)))
    cards = [*one_screen(papers=9), full(10, lines=(crowd,)), *map(full, range(11, 30))]
    ids = []
    for number, page in enumerate(paginate(cards, place.sender.fits)):
        assert place.sender.fits(page)
        ids.append(
            await place.sender.send(place.channel, Post(f"key{number}", "Today", page, *ids[:1]))
        )
    assert all(ids) and len(set(ids)) == len(ids)
    text = place.text()
    tags = [card.tag for card in cards if card.tag]
    assert [text.count(tag) for tag in tags] == [1] * len(tags)
    assert sorted(tags, key=text.index) == tags
    assert "Marén1499" in text
    assert place.service.refusals == []


@pytest.mark.parametrize("more", [(), full(1).more], ids=["plain", "with a menu"])
async def test_text_is_shown_as_it_is_and_pings_nobody(place, more):
    for number, text in enumerate(HOSTILE):
        card = Card(text, lines=(line(text),), more=more)
        await place.sender.send(place.channel, Post(f"key{number}", text, (card,)))
    assert [place.text().count(text) for text in HOSTILE] == [3] * len(HOSTILE)
    assert place.service.pings == []


async def test_a_notice_needs_no_headline(place):
    assert await place.sender.obstacle(place.channel) is None
    await place.sender.send(place.channel, Post("key1", "", (note("Digests are paused."),)))
    assert place.text().strip() == "Digests are paused."


async def test_a_post_that_was_never_sent_is_not_found(place):
    since = datetime.now(UTC)
    first = await place.sender.send(place.channel, post("other"))
    for thread in ("", first):
        assert await place.sender.find(place.channel, post(thread=thread), since) is None


async def test_a_closed_channel_is_the_destinations_fault(place):
    place.close()
    assert (await failure(place.sender.send(place.channel, post()))).fault is Fault.DESTINATION


@remote
@pytest.mark.parametrize(
    ("kind", "fault", "posted"),
    [
        ("429", Fault.LATER, 0),
        ("500", Fault.UNKNOWN, 0),
        ("lost", Fault.UNKNOWN, 1),
        ("payload", Fault.PAYLOAD, 0),
    ],
)
async def test_a_failure_is_classified_and_not_tried_again(place, kind, fault, posted):
    place.service.fail_next(kind)
    error = await failure(place.sender.send(place.channel, post()))
    assert (error.fault, len(place.messages())) == (fault, posted)
    assert kind != "429" or error.retry_after == place.service.retry_after


@with_history
@pytest.mark.parametrize("threaded", [False, True])
async def test_a_post_whose_reply_was_lost_is_found_and_can_be_edited(place, threaded):
    sender, channel, since = place.sender, place.channel, datetime.now(UTC)
    first = await sender.send(channel, post("first", "Opening"))
    lost = post(thread=first if threaded else "")
    place.service.fail_next("lost")
    await failure(sender.send(channel, lost))
    found = await sender.find(channel, lost, since)
    assert len(place.service.thread(place.messages()[0])) == threaded

    assert isinstance(sender, Editor)
    await sender.edit(channel, found, Post(lost.key, "Tue 4 Nov", (full(1, title=HOSTILE[0]),)))
    opening, edited = place.messages()
    assert "Opening" in opening.text and "One paper" not in edited.text
    assert HOSTILE[0] in edited.text and "Queue" in edited.options
    assert await sender.find(channel, lost, since) == found
    assert place.service.pings == []

    await sender.edit(channel, found, post(text="Plain again"))
    assert edited.options == []
    place.service.delete(edited)
    assert (await failure(sender.edit(channel, found, lost))).fault is Fault.PAYLOAD
