"""`similar`."""

from collections import Counter
from itertools import combinations, islice

import numpy as np

from bot.commands.context import Context
from bot.commands.naming import ref_named
from bot.features.taste.background import background_of
from bot.features.taste.examples import short_title
from bot.features.taste.terms import Background, spellings, terms_of
from bot.features.taste.vectors import Vectors, rarity
from bot.messages import Reply, note
from bot.papers.paper_cards import brief_card
from storage.database import Tx
from storage.papers import papers, search
from storage.records import Paper

SHOWN = 5
BACKGROUND = 500  # fewer than for a digest, since someone waits while they are read
KEYWORDS = 20  # each is searched for
PAIRED = 5  # the best are searched for in pairs too, which reaches further into the past
PER_SEARCH = 2000
CANDIDATES = 500
AT_LARGE = 20  # papers that show what cosine chance gives
RELATED = 0.04  # how far above that a similar paper is at least


async def similar(context: Context) -> Reply:
    paper = await context.finder.by_id(await ref_named(context))
    near = await context.database.read(closest, paper, SHOWN)
    if not near:
        return Reply((note(f"No stored paper is close to {short_title(paper)}."),))
    opening = note(f"The stored papers closest to {short_title(paper)}:")
    return Reply((opening, *map(brief_card, near)))


def closest(tx: Tx, paper: Paper, limit: int) -> list[Paper]:
    """Return the most similar stored papers: candidates from the full-text index, by cosine."""
    background = background_of(tx, BACKGROUND)
    weights = dict(_keywords(paper, background).most_common(KEYWORDS))
    searches: list[tuple[str, ...]] = [(word,) for word in weights]
    searches += combinations(list(weights)[:PAIRED], 2)
    weighted = {words: sum(map(weights.__getitem__, words)) / len(words) for words in searches}
    ids = search.by_votes(tx, weighted, PER_SEARCH, CANDIDATES)
    others = [p for p in papers.latest(tx, ids).values() if p.id != paper.id and not p.withdrawn]
    rows = [*map(terms_of, [paper, *others]), *islice(background.papers.values(), AT_LARGE)]
    cosines, at_large = np.split(Vectors(rows, background).cosines(1)[0, 1:], [len(others)])
    chance = np.median(at_large) if len(at_large) == AT_LARGE else 0
    best = np.argsort(-cosines, kind="stable")[:limit]
    return [others[at] for at in best if cosines[at] >= chance + RELATED]


def _keywords(paper: Paper, background: Background) -> Counter[str]:
    keys, counts = terms_of(paper)
    weights = counts * rarity(background.counts(keys), len(background.papers))
    words = spellings(f"{paper.title} {paper.abstract}")
    pairs = zip(keys.tolist(), weights.tolist(), strict=True)
    return Counter({words[key]: weight for key, weight in pairs if key in words})
