"""Asking other sources for a paper whose id is not arXiv's."""

from typing import NamedTuple

from bot import registry
from bot.authors.lines import parse_authors
from bot.errors import Failure
from bot.sources.resources import Resources
from bot.text.folding import words
from storage.records import Paper


class OutsidePaper(NamedTuple):
    """A paper as another source has it."""

    paper: Paper  # never under an arXiv id, whose metadata must be arXiv's own
    arxiv_id: str = ""  # if the source says that it is on arXiv too


async def record_of(resources: Resources, paper_id: str, asker: str) -> OutsidePaper | None:
    """From the first source that has it. Raises Failure if one that might could not be asked."""
    able = [(source, source.look_up) for source in registry.sources() if source.look_up]
    on = [look_up for source, look_up in able if resources.contacts(source.name)]
    if not on:
        raise Failure(f"{' or '.join(source.title for source, _ in able)} is turned off here.")
    failure = None
    for look_up in on:
        try:
            record: OutsidePaper | None = await look_up(resources, paper_id, asker)
        except Failure as error:
            failure = error
        else:
            if record:
                return record
    if failure:
        raise failure
    return None


def could_be_one(preprint: Paper, published: Paper) -> bool:
    """Sources have been seen to merge strangers' papers, which share neither author nor title."""
    ours, theirs = (
        {author.name.surname for author in parse_authors(paper.author_line)}
        for paper in (preprint, published)
    )
    return bool(ours & theirs) or words(preprint.title) == words(published.title)
