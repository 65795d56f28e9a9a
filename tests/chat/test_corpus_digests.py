"""Every version in the corpus, as a digest entry on both platforms."""

from datetime import UTC, datetime
from itertools import pairwise

import pytest

from bot.authors.namesakes import Decision, Verdict
from bot.chat.discord import render as embeds
from bot.chat.slack import blocks
from bot.delivery import frozen
from bot.delivery.buttons import shorten
from bot.digests.entries import Entry, JudgedMatch
from bot.digests.layout import arrange, headline
from bot.digests.selection import select
from bot.messages import paginate
from bot.papers.cards import names_on
from storage.records import ChangeKind, Destination, Follow, HistoryDue, Wish
from storage.sql import batches
from tests.digests.real import versions
from tests.lab import ids_shown
from tests.standins import discord_messages, discord_rules, slack_blocks
from tests.support import needs_data

NOW = datetime(2026, 11, 4, tzinfo=UTC)
CHANNEL = Destination("slack:C1", "UTC", NOW, "everyone")


def entries():
    for its in versions().values():
        for old, new in pairwise([None, *its]):
            wish = Wish(names_on(new)[-1].display)
            follow = Follow(1, CHANNEL.address, "", wish, "", HistoryDue.NO, None, None)
            claims = (JudgedMatch(follow, Verdict(Decision.SURE, 1, "")),)
            kind = ChangeKind.REVISED if old else ChangeKind.NEW
            yield Entry(new, kind, old and old.version, old, claims)


def check_slack(post):
    body = blocks.message(blocks.render(post.cards, post.headline), post.headline)
    slack_blocks.check_message(body)
    assert blocks.within_limits(body["blocks"])
    assert not slack_blocks.pinged(body)


def check_discord(post):
    body = embeds.post_body(post)
    discord_rules.check_message(body)
    assert not discord_messages.pinged(body)


@pytest.mark.slow
@needs_data
def test_each_entry_is_in_one_message_that_the_platform_accepts():
    rendered = 0
    for batch in batches(entries(), 200):
        digest = select(batch, CHANNEL, lambda _: {}, ())
        laid = arrange(digest, CHANNEL, lambda _: True, (), threads=True)
        cards, _ = shorten(laid.channel + laid.thread, CHANNEL.address)
        for fits, check in ((blocks.fits, check_slack), (embeds.fits, check_discord)):
            pages = paginate(cards, fits)
            assert sum(map(len, pages)) == len(cards)
            for post in frozen.freeze(1, headline(digest, NOW, "UTC"), pages):
                check(frozen.thaw(post))
        assert all(set(card.papers) == set(ids_shown(card)) for card in cards)
        assert {n for card in cards for n in ids_shown(card)} == {e.paper.id for e in batch}
        rendered += len(batch)
    assert rendered == 26_062
