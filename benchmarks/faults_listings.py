"""What the fault replay announces, and what each destination should get of it.

The answer is worked out from the listings alone. Of Byline, only the record `Paper` is used, as
that is what the arXiv stand-in takes.
"""

import gzip
import re
import string
import unicodedata
from collections import Counter, defaultdict
from datetime import UTC, datetime, timedelta
from xml.etree import ElementTree

from storage.records import Paper
from tests.support import DATA

FEEDS = DATA / "arxiv/rss/run-2025-02-26_to_03-04"
CREATOR = "{http://purl.org/dc/elements/1.1/}creator"
ANNOUNCE_TYPE = "{http://arxiv.org/schemas/atom}announce_type"
PLAIN_NAME = re.compile(r"[A-Z][a-z]{2,} [A-Z][a-z]{3,}")


def real_days():
    """Each day's new papers and replacements, without what an earlier feed had already."""
    days, highest = defaultdict(dict), {}
    for path in sorted(FEEDS.iterdir()):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        for item in ElementTree.fromstring(content).iter("item"):
            paper_id, _, version = item.findtext("guid").rpartition(":")[2].rpartition("v")
            kind = item.findtext(ANNOUNCE_TYPE)
            # A cross-listing may be of an old paper, which is no news.
            if kind != "cross" and int(version) > highest.get(paper_id, 0):
                highest[paper_id] = int(version)
                days[path.name[:10]][paper_id] = Paper(
                    paper_id,
                    int(version),
                    item.findtext("title"),
                    item.findtext(CREATOR),
                    item.findtext("description").partition("Abstract: ")[2],
                    tuple(category.text for category in item.iter("category")),
                    submitted={1: _yesterday()} if kind == "new" else {},
                )
    return [list(papers.values()) for papers in days.values()]


def generated_days(random, days=5, size=800):
    """A fifth of each later day revises papers of the day before."""

    def word():
        return "".join(random.choices(string.ascii_lowercase, k=8)).title()

    people = [f"{word()} {word()}" for _ in range(2 * size)]
    listed = []
    for day in range(days):
        earlier = random.sample(listed[-1], size // 5) if listed else []
        numbers = range(day * size + 1, (day + 1) * size + 1 - len(earlier))
        refs = [(p.id, p.version + 1) for p in earlier] + [(f"2502.{n:05}", 1) for n in numbers]
        listed.append(
            [
                Paper(
                    *ref,
                    f"{word()} and {word()}",
                    ", ".join(random.sample(people, 3)),
                    f"We show that {word()} implies {word()}.",
                    ("cs.LG",),
                    submitted={1: _yesterday()},
                )
                for ref in refs
            ]
        )
    return listed


def one_more(authors):
    """A new paper, later than any in the rounds."""
    line = ", ".join(sorted(set(authors)))
    return Paper(
        "2503.99999", 1, "Tides", line, "We show tides.", ("cs.LG",), submitted={1: _yesterday()}
    )


def followable(rounds):
    """Plain names whose surname nobody else has, so that equal text is the whole of matching.

    Each comes with its number of papers.
    """
    names = Counter(name for papers in rounds for paper in papers for name in _authors(paper))
    bearers = Counter(word for name in names for word in _words(name))
    bracketed = {
        n for papers in rounds for p in papers if "(" in p.author_line for n in _authors(p)
    }
    return {
        name: papers
        for name, papers in sorted(names.items())
        if PLAIN_NAME.fullmatch(name) and name not in bracketed
        if bearers[name.split()[1].lower()] == 1
    }


def owed(rounds, lists):
    """For each round, its (destination, id) pairs. An author who was dropped still counts."""
    before = {}
    for papers in rounds:
        pairs = []
        for paper in papers:
            authors = _authors(paper) | before.get(paper.id, set())
            before[paper.id] = _authors(paper)
            pairs += [(address, paper.id) for address, names in lists.items() if names & authors]
        yield pairs


def _authors(paper):
    return {name.strip() for name in re.split(",| and ", paper.author_line)}


def _words(name):
    """Generously folded: accents go, whether in TeX or in Unicode."""
    bare = re.sub(r"\\[a-zA-Z](?=[{ ]) ?|[\\{}'\"`^~=]", "", unicodedata.normalize("NFKD", name))
    return set(re.findall("[a-z]+", bare.encode("ascii", "ignore").decode().lower()))


def _yesterday():
    return datetime.now(UTC).replace(microsecond=0) - timedelta(days=1)
