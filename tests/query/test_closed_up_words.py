"""A word typed without its hyphens finds the papers that have them."""

from datetime import UTC, datetime

from bot.papers.index import remember
from bot.papers.searching import search
from bot.query import parse_query
from tests.lab import paper
from tests.support import both_engines

WRITTEN = {
    "wifi": "Wi-Fi",
    "kmeans": "$k$-means",
    "cryoem": "cryo-EM",
    "qlearning": "Q-learning",
    "texttospeech": "text-to-speech",
}


@both_engines
def test_the_index_finds_a_hyphen_beside_one_or_two_letters(database):
    with database.transaction(write=True) as tx:
        for number, (typed, written) in enumerate(WRITTEN.items()):
            both = [paper(number, title=f"On {written}"), paper(number + 50, abstract=written)]
            remember(tx, both, datetime(2026, 11, 4, tzinfo=UTC))
            for query in (typed, f'"{typed}"', f"{typed} cs.LG"):
                assert [one.id for one in search(tx, parse_query(query), 9)] == [p.id for p in both]
