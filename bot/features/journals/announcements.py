"""Notices about profiles: the offer of papers outside arXiv, and the warning of a merge."""

from collections.abc import Iterable
from datetime import datetime

from bot.base.addresses import platform_of
from bot.delivery import notices
from bot.digests import journal_versions
from bot.digests.preferences import SOURCES
from bot.messages import Button, Call, Card, note
from bot.text.folding import plural
from storage.database import Tx
from storage.features.profiles import ProfilePaper
from storage.paper_ids import is_arxiv
from storage.records import Destination, Follow


def offer_card(
    destination: Destination, follow: Follow, listed: Iterable[ProfilePaper]
) -> list[Card]:
    venues = [row.venue for row in listed if not is_arxiv(row.paper_id)]
    return journal_versions.offer(destination, follow, venues)


def offer(
    tx: Tx, destination: Destination, follow: Follow, listed: Iterable[ProfilePaper], now: datetime
) -> None:
    """Offer papers from outside arXiv once, in chats that have not chosen their sources."""
    has_buttons = platform_of(destination.address).token
    if has_buttons and SOURCES.name not in destination.settings and not destination.paused:
        cards = offer_card(destination, follow, listed)
        notices.queue(tx, destination.address, "offer sources", cards, now)


def burst(tx: Tx, follow: Follow, papers: int, now: datetime) -> None:
    """Tell the channel that papers were withheld because the profile seems to have been merged."""
    text = (
        f"The OpenAlex profile of {follow.title} has gained {plural(papers, 'recent paper')} at "
        "once, so it has probably been merged with another. I have not posted those."
    )
    check = Button("Check the profile", Call.of("link", name=follow.title), primary=True)
    key = f"burst {follow.id} {now.date()}"
    notices.queue(tx, follow.destination, key, [note(text, buttons=[check])], now)
