"""What the members of a reading group do and see."""

from datetime import UTC, datetime

from tests.lab import CHANNEL, text_of

NEAP, SPRING, PHONON = "2611.00001", "2611.00002", "2611.00003"


async def tally(lab, to=CHANNEL):
    return [(row["id"], row["votes"]) for row in (await lab.ask("queue", to)).data["queue"]]


async def read(lab, to=CHANNEL):
    return [row["id"] for row in await lab.history(to=to) if row["read"]]


async def reach(lab, moment=None):
    """Let the service run at this time, given in UTC. Returns the messages that it posts."""
    before = len(lab.chat.posts)
    if moment:
        lab.clock.time = datetime.fromisoformat(moment).replace(tzinfo=UTC)
    for _ in range(2):  # a step, and then its notice
        await lab.tick()
    return [post for channel, post in lab.chat.posts[before:] if channel == "C1"]


def said(post):
    return f"{post.headline}\n{text_of(post.cards)}"


def pinged(post):
    return [s.mention for card in post.cards for row in card.lines for s in row if s.mention]
