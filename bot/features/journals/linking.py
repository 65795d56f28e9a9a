"""Finding a follow's profiles: from its arXiv papers, its ORCID or a link, never from the name."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, timedelta
from typing import NamedTuple
from zlib import crc32

from bot.authors.likeness import likest
from bot.authors.names import Name, compatible, name_in, names_among, parse_name
from bot.features.journals.recency import is_within
from bot.follows.following import in_group
from bot.follows.watchlists.cells import ORCID
from bot.sources.openalex.catalogue import Catalogue
from bot.sources.openalex.records import Authorship, OpenAlexWork, Profile
from bot.sources.resources import Resources
from storage.database import Tx
from storage.features import profiles
from storage.features.citations import Watch, WatchKind
from storage.features.profiles import BY_ORCID, GIVEN, Link, LinkCheck
from storage.follows import follows
from storage.paper_ids import id_order, is_arxiv
from storage.records import Evidence, Follow, FollowKind

ANCHORS = 6  # arXiv papers that are looked up for each person
CHECK_LINKED = timedelta(days=30)  # profiles are split and merged all the time
CHECK_UNLINKED = timedelta(days=7)  # arXiv's papers take up to two weeks to arrive
LARGE_TEAM = 100  # authors, among whom a name may be a namesake's

_STATED = (Evidence.KNOWN, Evidence.CONFIRMED)


class LinkInputs(NamedTuple):
    """What a follow's links are worked out from."""

    follow: Follow
    anchors: Mapping[str, bool]  # arXiv papers, and whether someone said that each is theirs
    links: Sequence[Link]
    basis: str  # see `_fingerprint`


def orcid_of(follow: Follow) -> str:
    """Return the follow's ORCID, or nothing if the field holds an arXiv author identifier."""
    return follow.wish.orcid if ORCID.fullmatch(follow.wish.orcid) else ""


def refused(follow: Follow) -> set[str]:
    return {key for key, theirs in follow.wish.profiles if not theirs}


def people_of(watch: Watch, everyone: Sequence[Follow]) -> list[Follow]:
    """Return the follows whose papers a watch for citations covers."""
    if watch.subject is WatchKind.GROUP:
        return in_group([f for f in everyone if f.wish.kind is FollowKind.AUTHOR], watch.key)
    return [follow for follow in everyone if follow.id == watch.follow_id]


def _fingerprint(follow: Follow, counts: Counter[Evidence]) -> str:
    """Summarise what the links depend on. Empty while there is nothing to link from."""
    stated, wish = sum(counts[kind] for kind in _STATED), follow.wish
    guessed = min(counts[Evidence.HISTORY] + counts[Evidence.PRESUMED], 2)
    if not (stated or guessed or orcid_of(follow) or wish.profiles):
        return ""
    said = crc32(repr((wish.orcid, wish.profiles)).encode())
    return f"{stated} {guessed} {counts[Evidence.REJECTED]} {said}"


def _is_due(check: LinkCheck | None, basis: str, is_linked: bool, today: date) -> bool:
    if check is None or check.basis != basis:
        return bool(basis) or is_linked
    wait = CHECK_LINKED if is_linked else CHECK_UNLINKED
    return bool(basis) and not is_within(check.day, wait, today)


def has_name(authorship: Authorship, name: Name) -> bool:
    names = names_among((authorship.name, authorship.profile_name))
    return any(compatible(name, other) for other in names)


def authorships_of(
    works: Iterable[OpenAlexWork], links: Iterable[tuple[Follow, Link]]
) -> Iterator[tuple[OpenAlexWork, Authorship, Follow, Link]]:
    """Yield each authorship that a link leads to and that is its follow's.

    A profile may hold a stranger's works, so one that Byline found itself needs the name too.
    """
    by_key = defaultdict(list)
    for follow, link in links:
        by_key[link.key].append((follow, link))
    for work in works:
        for one in work.authorships:
            for follow, link in (*by_key.get(one.author_id, ()), *by_key.get(one.orcid, ())):
                trusted = link.is_orcid or link.origin == GIVEN
                named = trusted or has_name(one, parse_name(follow.wish.name))
                if named and one.author_id not in refused(follow):
                    yield work, one, follow, link


def author_named(work: OpenAlexWork, name: Name) -> Authorship | None:
    """Return the one author with this name, or None if there are none or several."""
    named = [(one, other) for one in work.authorships if (other := name_in(one.name))]
    places = likest(name, [other for _, other in named])[1]
    return named[places[0]][0] if len(places) == 1 else None


def _choose_links(
    inputs: LinkInputs,
    works: Mapping[str, Sequence[OpenAlexWork]],
    known: Mapping[str, Sequence[Profile]],
) -> dict[str, str]:
    """Return the keys to link, each with its origin.

    `known` has the profiles of the follow's ORCID and of each id that was given by hand.
    """
    follow = inputs.follow
    name, orcid, wrong = parse_name(follow.wish.name), orcid_of(follow), refused(follow)
    votes: dict[str, list[str]] = defaultdict(list)
    answered = set()
    for paper in inputs.anchors:
        its = (w for w in works.get(paper, ()) if len(w.authorships) < LARGE_TEAM)
        for one in filter(None, (author_named(work, name) for work in its)):
            answered |= {paper} if one.author_id else set()
            if one.author_id not in wrong and not (orcid and one.orcid not in ("", orcid)):
                for key in filter(None, (one.author_id, one.orcid)):
                    votes[key] += [paper] if paper not in votes[key] else []

    # One paper that Byline only took to be theirs may be a namesake's, unless it is all there is.
    alone = len({paper for papers in votes.values() for paper in papers}) == 1
    had = {link.key for link in inputs.links}
    chosen = {
        key: max(papers, key=inputs.anchors.__getitem__)
        for key, papers in votes.items()
        if alone or key in had or len(papers) > 1 or inputs.anchors[papers[0]]
    }
    for link in inputs.links:  # author ids come and go on a record
        if link.origin in inputs.anchors and link.origin not in answered:
            chosen.setdefault(link.key, link.origin)
    for key in (key for key, theirs in follow.wish.profiles if theirs):
        for profile in (one for one in known.get(key, ()) if one.id not in wrong):
            chosen |= dict.fromkeys(filter(None, (profile.id, orcid or profile.orcid)), GIVEN)
    if orcid:
        chosen |= dict.fromkeys([orcid, *(one.id for one in known.get(orcid, ()))], BY_ORCID)
    return {key: origin for key, origin in chosen.items() if key not in wrong}


def _read_inputs(tx: Tx, people: Sequence[Follow]) -> list[LinkInputs]:
    ids = [follow.id for follow in people]
    evidence, links = follows.evidence_of(tx, ids), profiles.links_of(tx, ids)
    counts = profiles.evidence_counts(tx, ids)
    found = []
    for follow in people:
        theirs = {
            paper: kind in _STATED
            for paper, kind in evidence[follow.id].items()
            if is_arxiv(paper) and kind is not Evidence.REJECTED
        }
        best = sorted(theirs, key=lambda paper: (theirs[paper], id_order(paper)))[-ANCHORS:]
        origins = (link.origin for link in links[follow.id] if link.origin in theirs)
        anchors = {paper: theirs[paper] for paper in (*best, *origins)}
        found.append(
            LinkInputs(follow, anchors, links[follow.id], _fingerprint(follow, counts[follow.id]))
        )
    return found


async def link(resources: Resources, ask: Catalogue, people: Sequence[Follow]) -> None:
    """Work these follows' links out afresh. A hundred papers cost about three credits."""
    everyone = await resources.database.read(_read_inputs, people)
    works = await ask.of_papers(paper for inputs in everyone for paper in inputs.anchors)
    known: dict[str, list[Profile]] = defaultdict(list)
    for profile in await ask.profiles("orcid", map(orcid_of, people)):
        known[profile.orcid].append(profile)
    for key in {key for follow in people for key, theirs in follow.wish.profiles if theirs}:
        known[key] = [found] if (found := await ask.profile(key)) else []

    def save(tx: Tx) -> None:
        for inputs in sorted(everyone, key=lambda one: one.follow.destination):
            follow = follows.locked(tx, inputs.follow.id)
            if follow and follow.wish == inputs.follow.wish:
                _save_links(tx, follow.id, _choose_links(inputs, works, known), inputs)
                profiles.set_check(tx, follow.id, LinkCheck(today, inputs.basis))

    today = resources.clock.now().date()
    await resources.database.write(save)


def _save_links(tx: Tx, follow_id: int, chosen: Mapping[str, str], inputs: LinkInputs) -> None:
    old = {link.key: link for link in profiles.links_of(tx, [follow_id])[follow_id]}
    gone = [link for key, link in old.items() if key not in chosen]
    # Where an id has only moved, its successor goes on from the last check: it may have been
    # getting the person's papers since then.
    moved = {
        link.origin: link._replace(moved=True, read_on=link.read_on and link.read_on - CHECK_LINKED)
        for link in gone
        if not link.is_orcid
    }
    links = []
    for key, origin in chosen.items():
        before = old.get(key) or moved.get(origin) or Link(follow_id, key, origin)
        links.append(before._replace(key=key, origin=origin))
    valid_origins = {*inputs.anchors, *chosen.values()}
    if wrong := {link.key for link in gone if link.origin not in valid_origins}:
        profiles.unlink(tx, follow_id, wrong)
    profiles.set_links(tx, follow_id, links)


def due_among(tx: Tx, people: Sequence[Follow], today: date) -> list[Follow]:
    """Return the follows whose links must be worked out again."""
    ids = [follow.id for follow in people]
    checks, counts = profiles.checks_of(tx, ids), profiles.evidence_counts(tx, ids)
    links = profiles.links_of(tx, ids)
    return [
        f
        for f in people
        if _is_due(checks.get(f.id), _fingerprint(f, counts[f.id]), bool(links[f.id]), today)
    ]


async def link_now(resources: Resources, ask: Catalogue, *people: Follow) -> dict[int, list[str]]:
    """Update any links that are due, without waiting for the poll. Returns the author ids."""
    if due := await resources.database.read(due_among, people, resources.clock.now().date()):
        await link(resources, ask, due)
    return await resources.database.read(profiles.linked, [follow.id for follow in people])
