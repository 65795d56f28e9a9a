"""A researcher's figures, papers and co-authors. Cached for a day, to save OpenAlex credits."""

import asyncio
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from itertools import chain

from pydantic import TypeAdapter

from bot.authors.name import Name, read_name
from bot.base.computing import compute
from bot.errors import Failure
from bot.features.journals.linking import LARGE_TEAM, author_named, has_name, link_now
from bot.papers.cache import Cache
from bot.papers.citation_counts import FOR_A_LIST
from bot.papers.openalex_lookups import figures_from, main_record
from bot.papers.researcher_profiles import CardSubject, Career, Credit, author_role
from bot.papers.same_paper import VersionIndex, is_notice, keys_of, sketch_of
from bot.sources.openalex import SOURCE
from bot.sources.openalex.catalogue import AUTHOR, Catalogue, catalogue
from bot.sources.openalex.client import OutOfCredit
from bot.sources.openalex.records import OpenAlexWork, Profile
from bot.sources.resources import Resources
from storage.features.profiles import linked
from storage.paper_ids import is_arxiv

SECONDS = 8.0  # for a whole card
ANCHORS = 25  # papers from which to find someone who is not followed
ANCHORS_IN_A_GROUP = 6
MOST_PROFILES = 5
PAGES_OF_A_LIST = 30  # for each hundred profiles
MOST_CITED = 50
NEWEST = 100
COAUTHORS = 20
AUTHORS_KEPT = 12  # enough to tell one paper from another of the same title
AHEAD = timedelta(days=365)  # journals date papers by a coming issue; a later date is a mistake

_CAREERS = Cache("career", TypeAdapter(Career))
_AUTHOR_IDS = Cache("author ids", TypeAdapter(list[str]))


async def career_of(resources: Resources, subject: CardSubject, asker: str) -> Career:
    """Read the person's figures and papers. After a failure, return what was read by then."""
    ask, database = catalogue(resources, asker=asker), resources.database
    if ask is None:
        return Career(SOURCE.title, lacking=f"{SOURCE.title} is turned off here.")
    now, found = resources.clock.now(), Career(SOURCE.title)
    try:
        async with asyncio.timeout(SECONDS):
            ids = (await _author_ids(resources, ask, subject))[:MOST_PROFILES]
            key = f"{ids} {subject.since}"
            if known := await database.read(_CAREERS.get, [key], now):
                return known[key]
            # A merged profile answers as its survivor, which may be among them too.
            profiles = {one.id: one for id in ids if (one := await ask.profile(id))}
            if not profiles:
                return replace(found, lacking=_why_no_profile(subject))
            found = _from_profiles(list(profiles.values()))
            ids = list(dict.fromkeys([*profiles, *ids]))
            filters = f"{AUTHOR}:{'|'.join(profiles)},to_publication_date:{now.date() + AHEAD}"
            filters += f",from_publication_date:{subject.since}" if subject.since else ""
            works: list[OpenAlexWork] = []
            for sort, size in (("cited_by_count", MOST_CITED), ("publication_date", NEWEST)):
                works += (await ask.page(filters, size=size, sort=f"{sort}:desc")).found
                found = replace(found, credits=await compute(_papers_with_roles, works, ids))
            names = {profile.name for profile in profiles.values()}
            others = (row for row in await ask.coauthors(ids) if row.name and row.name not in names)
            shared: dict[str, int] = {}
            for row in others:  # a co-author may have several profiles too
                shared.setdefault(row.name, row.works)
            found = replace(found, coauthors=tuple(shared.items())[:COAUTHORS])
    except TimeoutError:
        return replace(found, lacking="OpenAlex is slow to answer.")
    except Failure as error:
        return replace(found, lacking=str(error))
    await database.write(_CAREERS.put, {key: found}, now)
    return found


async def publication_lists(
    resources: Resources, subjects: Sequence[CardSubject], asker: str
) -> tuple[list[list[Credit]], str]:
    """Return all the papers on each person's profiles, and why some may be missing."""
    if not (ask := catalogue(resources, asker=asker)):
        return [[] for _ in subjects], "OpenAlex is turned off here."
    try:
        async with asyncio.timeout(FOR_A_LIST):
            ids = await _ids_of_all(resources, ask, subjects)
            works = await ask.works(AUTHOR, chain(*ids), most_pages=PAGES_OF_A_LIST, newest=True)
    except (TimeoutError, Failure) as error:
        return [[] for _ in subjects], str(error) or "OpenAlex is slow to answer."
    lacking = "" if works.complete else f"Only OpenAlex's newest {len(works.found):,} were read."
    lists = [
        await compute(_list_of, subject, its, works.found, len(subjects) == 1)
        for subject, its in zip(subjects, ids, strict=True)
    ]
    return lists, lacking


async def _ids_of_all(
    resources: Resources, ask: Catalogue, subjects: Sequence[CardSubject]
) -> list[list[str]]:
    """As `_author_ids`, but a group's members share the requests."""
    if len(subjects) == 1:
        return [await _author_ids(resources, ask, subjects[0])]
    links = await link_now(resources, ask, *(one.follow for one in subjects if one.follow))
    cut = [one._replace(papers=one.papers[:ANCHORS_IN_A_GROUP]) for one in subjects]
    records = await ask.of_papers(id for one in cut if not one.follow for id in one.papers)
    return [
        links[one.follow.id]
        if one.follow
        else _profiles_named_on(one, {id: records.get(id, ()) for id in one.papers})
        for one in cut
    ]


def _list_of(
    subject: CardSubject, ids: list[str], works: Sequence[OpenAlexWork], alone: bool
) -> list[Credit]:
    """Return one person's papers, each with all authors, its abstract and its first date."""
    given = dict(subject.follow.wish.profiles) if subject.follow else {}

    def is_theirs(work: OpenAlexWork) -> bool:
        named = [one for one in work.authorships if one.author_id in ids]
        if not named:  # they may be among the authors that a list leaves out
            return alone and work.truncated
        return any(given.get(one.author_id) or has_name(one, subject.name) for one in named)

    found = []
    for group in _by_paper(list(filter(is_theirs, works))):
        credit, main = _credit(group, ids), main_record(group)
        first = min(group, key=lambda work: work.published or date.max).paper.submitted
        venue = "" if is_arxiv(credit.id) else main.paper.journal_ref
        paper = replace(
            main.paper, id=credit.id, abstract=main.abstract, submitted=first, journal_ref=venue
        )
        found.append(replace(credit, paper=paper))
    return found


def _why_no_profile(subject: CardSubject) -> str:
    if subject.mixed and not subject.follow:
        return "These papers may be by several people. Follow one of them to get their figures."
    return "No OpenAlex profile could be told from their papers, and a name alone is not enough."


async def _author_ids(resources: Resources, ask: Catalogue, subject: CardSubject) -> list[str]:
    if follow := subject.follow:
        try:
            return (await link_now(resources, ask, follow))[follow.id]
        except OutOfCredit:  # the links as they were will do, and a profile is free
            if ids := (await resources.database.read(linked, [follow.id]))[follow.id]:
                return ids
            raise
    anchors, now = subject.papers[:ANCHORS], resources.clock.now()
    key = f"{subject.name.full_key} {subject.mixed} {anchors}"
    known = await resources.database.read(_AUTHOR_IDS.get, [key], now)
    if key not in known:
        known[key] = _profiles_named_on(
            subject._replace(papers=anchors), await ask.of_papers(anchors)
        )
        await resources.database.write(_AUTHOR_IDS.put, known, now)
    return known[key]


def _profiles_named_on(
    subject: CardSubject, records: Mapping[str, Sequence[OpenAlexWork]]
) -> list[str]:
    """Return the ids of the profiles under this name on the papers, if one person's."""
    votes: Counter[str] = Counter()
    for works in records.values():
        named = (author_named(w, subject.name) for w in works if len(w.authorships) < LARGE_TEAM)
        votes.update({one.author_id for one in named if one and one.author_id})
    if subject.mixed:  # the papers may be several people's, so one profile must hold most
        return list(votes) if len(votes) == 1 and votes.total() > len(subject.papers) / 2 else []
    return [id for id, papers in votes.most_common() if papers > 1 or len(votes) == 1]


def _from_profiles(profiles: Sequence[Profile]) -> Career:
    """Add up the profiles' figures. Of the h-indexes the highest is taken, a lower bound."""
    ranked = sorted(profiles, key=lambda profile: -profile.citations)
    years: Counter[int] = Counter()
    for profile in ranked:
        years.update({year.year: year.citations for year in profile.years})
    return Career(
        SOURCE.title,
        tuple(profile.url for profile in ranked),
        next((profile.institutions for profile in ranked if profile.institutions), ()),
        tuple(dict.fromkeys(topic for profile in ranked for topic in profile.topics)),
        sum(profile.works for profile in ranked),
        sum(profile.citations for profile in ranked),
        max((p.h_index for p in ranked if p.h_index is not None), default=None),
        tuple(sorted(years.items())),
    )


def _papers_with_roles(
    works: Sequence[OpenAlexWork], author_ids: Sequence[str]
) -> tuple[Credit, ...]:
    return tuple(_credit(group, author_ids) for group in _by_paper(works))


def _by_paper(works: Sequence[OpenAlexWork]) -> list[list[OpenAlexWork]]:
    """Group the records that are versions of one paper."""
    groups: list[list[OpenAlexWork]] = []
    index: VersionIndex[list[OpenAlexWork]] = VersionIndex()
    for work in sorted({w.id: w for w in works}.values(), key=lambda w: not w.is_preprint):
        if work.is_paper and not is_notice(work.title):
            identity = _keys(work), work.title, _first_authors(work)
            sketch = sketch_of(work.abstract)
            group = next(iter(index.find(*identity, sketch)), [])
            if not group:
                groups.append(group)
            group.append(work)
            index.add(group, *identity, sketch if work.is_preprint else "")
    return groups


def _credit(works: Sequence[OpenAlexWork], author_ids: Sequence[str]) -> Credit:
    main, figures = main_record(works), figures_from(works)
    assert figures is not None
    return Credit(
        next((id for work in works for id in work.arxiv_ids), main.paper_id),
        frozenset(key for work in works for key in _keys(work)),
        replace(main.paper, author_line=_first_authors(main)),
        _role(main, author_ids),
        figures,
    )


def _role(work: OpenAlexWork, author_ids: Sequence[str]) -> str:
    """Return the person's role among the authors, or nothing if their list was cut short."""
    places = [n for n, one in enumerate(work.authorships) if one.author_id in author_ids]
    if not places or work.truncated:
        return ""
    nameless = Name("", "", (), "", collective=True)
    return author_role(places[0], [read_name(one.name) or nameless for one in work.authorships])


def _keys(work: OpenAlexWork) -> set[str]:
    return {*keys_of(work.paper), *work.arxiv_ids, *(f"doi:{doi}" for doi in work.dois)}


def _first_authors(work: OpenAlexWork) -> str:
    return ", ".join(one.name for one in work.authorships[:AUTHORS_KEPT])
