from datetime import date

from storage.records import Paper

TODAY = date(2026, 11, 4)


def paper(number=1, version=1, **fields):
    defaults = {
        "title": f"Quiet Graphs {number}",
        "author_line": "Ann Lee, Bo Fenn",
        "abstract": "We study graphs.",
        "categories": ("cs.LG",),
    }
    return Paper(f"2611.{number:05}", version, **defaults | fields)


def papers(count, **fields):
    return [paper(number, **fields) for number in range(1, count + 1)]


def ids(*listings):
    return [sighting.paper.id for listing in listings for sighting in listing.sightings]


async def gathered(listings, into=None):
    into = [] if into is None else into
    async for listing in listings:
        into.append(listing)
    return into
