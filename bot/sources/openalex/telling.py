"""What a channel is told besides papers: that there are some outside arXiv, and of bursts."""

from collections.abc import Iterable
from datetime import datetime

from bot.addresses import platform_of
from bot.digests import notices
from bot.digests.preferences import SOURCES
from bot.messages import Button, Call, Card, note
from bot.text.folding import clip, plural
from storage.database import Tx
from storage.paper_ids import is_arxiv
from storage.profiles import Listed
from storage.records import Destination, Follow

BUTTON = Button("Add papers outside arXiv", Call.of("settings", sources="all"), primary=True)


def offer_card(destination: Destination, follow: Follow, listed: Iterable[Listed]) -> list[Card]:
    """Nothing if the destination takes such papers already, or the person has none."""
    rows = list(listed)
    on_arxiv = {row.title.lower() for row in rows if is_arxiv(row.paper_id)}
    outside = {
        r.paper_id: r for r in rows if not is_arxiv(r.paper_id) and r.title.lower() not in on_arxiv
    }
    if not outside or SOURCES.of(destination) == "all":
        return []
    venue = next((f", as in {clip(row.venue, 80)}" for row in outside.values() if row.venue), "")
    text = (
        f"{follow.title} has {plural(len(outside), 'recent paper')} outside arXiv{venue}, "
        "says OpenAlex. I can post new ones from journals, bioRxiv, medRxiv and SSRN too, for "
        "everyone followed here: set sources to all in settings."
    )
    return [note(text, buttons=[BUTTON])]


def offer(
    tx: Tx, destination: Destination, follow: Follow, listed: Iterable[Listed], now: datetime
) -> None:
    """Once, where there are buttons, and not to those who have chosen."""
    has_buttons = platform_of(destination.address).token
    if has_buttons and SOURCES.name not in destination.settings and not destination.paused:
        cards = offer_card(destination, follow, listed)
        notices.queue(tx, destination.address, "offer sources", cards, now)


def burst(tx: Tx, follow: Follow, papers: int, now: datetime) -> None:
    text = (
        f"The OpenAlex profile of {follow.title} has gained {plural(papers, 'recent paper')} at "
        "once, so it has probably been merged with another. I have not posted those."
    )
    check = Button("Check the profile", Call.of("link", name=follow.title), primary=True)
    key = f"burst {follow.id} {now.date()}"
    notices.queue(tx, follow.destination, key, [note(text, buttons=[check])], now)
