"""Deciding which stored papers under a followed name count as evidence."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from typing import NamedTuple

from bot.authors.names import Name, names_among, parse_name
from bot.authors.namesakes import (
    AuthoredPaper,
    Decision,
    Judge,
    KnownPerson,
    Namesake,
    is_rare,
    likely_people,
    work_of,
)
from bot.authors.namesakes.people import leading
from bot.authors.namesakes.ties import LINK, SOME_TIE, CoauthorCircle
from bot.authors.namesakes.topics import fields
from bot.papers.index import newest_first, papers_by
from bot.papers.name_frequencies import IndexFrequencies
from bot.papers.spellings import papers_like
from bot.papers.titles import resolve_titles
from storage.database import Database, Tx
from storage.follows import follows, matches
from storage.paper_ids import id_order, is_arxiv
from storage.papers import papers
from storage.records import Evidence, Follow, FollowKind, Paper

PAPERS_PER_NAME = 100

_FEWEST_PAPERS = 3  # under another spelling alone, to take it for the person's
TOLD = (Evidence.KNOWN, Evidence.CONFIRMED)  # what a user said, as opposed to a guess


@dataclass(frozen=True)
class EarlierPapers:
    """The stored papers under a followed name, and the people who seem to have written them."""

    papers: Sequence[Paper]  # newest first: the person's, or the name's while it is undecided
    choices: Sequence[Namesake] = ()  # likely people, when someone has to say which is meant
    others: Sequence[Namesake] = ()  # once that is said, those who were not meant
    other_spellings: Sequence[str] = ()  # of the person's name, on their papers


class _Inputs(NamedTuple):
    """What `study` read about a follow, for `save` to check that it has not changed."""

    follow: Follow
    evidence: dict[str, Evidence]
    matched: set[str]  # by a poll


class _Findings(NamedTuple):
    """What `study` found out."""

    history: EarlierPapers
    namesakes: int | None = None  # how many share the name. None for --anyone or a collaboration
    resolved: Iterable[str] = ()  # from the titles on a profile
    adopted: Iterable[str] = ()  # taken to be theirs, and stored as history


async def learn(
    database: Database,
    follow_id: int,
    *,
    afresh: bool = False,
    withdrawn: str = "",
    older: Sequence[Paper] = (),
) -> EarlierPapers:
    """Work out which stored papers under the name are the person's, and store that.

    Those adopted before stay theirs until something speaks against them, unless `afresh`.
    `withdrawn` is a paper whose answer was taken back: its team must be adopted anew.
    `older` papers are sorted along with the name's newest.

    A reader does the work, which takes seconds for a collaboration's papers. It starts again if
    the follow or its evidence changes meanwhile.
    """
    while studied := await database.read(study, follow_id, afresh, withdrawn, older):
        if await database.write(save, *studied):
            return studied[1].history
    return EarlierPapers(())


def study(
    tx: Tx, follow_id: int, afresh: bool = False, withdrawn: str = "", older: Sequence[Paper] = ()
) -> tuple[_Inputs, _Findings] | None:
    """Do the reading half of `learn`. Returns None if the follow is gone."""
    if (follow := follows.get(tx, follow_id)) is None:
        return None
    inputs = _inputs(tx, follow)
    return inputs, _study(tx, inputs, afresh, withdrawn, older)


def save(tx: Tx, inputs: _Inputs, findings: _Findings) -> bool:
    """Store the findings. Returns False, and stores nothing, if the inputs have changed."""
    follow = follows.locked(tx, inputs.follow.id)
    if follow is None or _inputs(tx, follow) != inputs:
        return False
    if findings.namesakes is not None:
        follows.add_evidence(tx, follow.id, Evidence.KNOWN, findings.resolved)
        follows.drop_evidence(tx, follow.id, [Evidence.HISTORY])
        follows.add_evidence(tx, follow.id, Evidence.HISTORY, findings.adopted)
        if follow.history_total is not None or findings.namesakes > 1:
            follows.change(tx, follow.id, history_people=findings.namesakes)
    return True


def _inputs(tx: Tx, follow: Follow) -> _Inputs:
    evidence = follows.evidence_of(tx, [follow.id])[follow.id]
    return _Inputs(follow, evidence, matches.papers_of(tx, follow.id))


def _study(
    tx: Tx, inputs: _Inputs, afresh: bool, withdrawn: str, older: Sequence[Paper]
) -> _Findings:
    follow, evidence, matched = inputs
    name = parse_name(follow.wish.name)
    if follow.wish.anyone or name.collective:
        return _Findings(EarlierPapers(papers_by(tx, name, PAPERS_PER_NAME)))
    found = papers_like(tx, name, PAPERS_PER_NAME)
    if found and (first := work_of(found[0]).signature(name)) and first.author.name.collective:
        return _Findings(EarlierPapers(found))

    resolved = set(resolve_titles(tx, name, follow.wish.publications).values())
    answered = (Evidence.CONFIRMED, Evidence.REJECTED)
    evidence = evidence | {p: Evidence.KNOWN for p in resolved if evidence.get(p) not in answered}
    told = {paper for paper, kind in evidence.items() if kind in TOLD}
    rejected = {paper for paper, kind in evidence.items() if kind is Evidence.REJECTED}
    pool = {paper.id: paper for paper in (*found, *older)}
    pool |= papers.latest(tx, sorted(told)[-PAPERS_PER_NAME:])
    works = [work_of(paper) for paper in pool.values()]
    frequencies = IndexFrequencies(tx)
    people = likely_people(name, works, frequencies)
    namesakes = 1 if leading(people) else len(people)

    # Papers that a poll matched are left out, since a digest judges each of them. Adopting one
    # here would skip that judgement, and make its co-authors evidence for further papers.
    news = {p for p in pool.keys() & matched if evidence.get(p) not in (Evidence.HISTORY, *TOLD)}
    left_out = news | _with_namesakes(tx, name, works, told, rejected)
    rest = [work for work in works if work.id not in left_out]
    # Once a history has been adopted, the name's rarity is judged without the papers left out.
    # Otherwise one new paper by a namesake would reopen the question of who is meant.
    among = rest if Evidence.HISTORY in evidence.values() else works
    main = leading(people if among is works else likely_people(name, among, frequencies))
    rare = not told and is_rare(name, among, follow.history_total or len(among), frequencies)
    shown = told or (set() if rare else _with_group(tx, follow, rest, frequencies))
    kept = {} if afresh else _still_adopted(tx, follow, evidence, frequencies)
    undone = {w.id for p in people if any(w.id == withdrawn for w in p.works) for w in p.works}
    kept = {paper_id: paper for paper_id, paper in kept.items() if paper_id not in undone}
    if not (shown or main or rare or kept):
        return _Findings(EarlierPapers(found, people), namesakes, resolved)

    everyone, people = people, likely_people(name, rest, frequencies) if left_out else people
    # Only papers that print the full name can pick the person: "A. Quill" could be anyone.
    in_full = [w for w in works if any(a.name.key == name.key for a in w.authors)]
    anchors = shown or set(kept) or {work.id for work in (main.works if main else in_full)}
    if not anchors and any(person.spellings for person in everyone):
        # Only another spelling is printed. A paper or two under it may well be someone else's.
        if len(everyone[0].works) < _FEWEST_PAPERS:
            return _Findings(EarlierPapers(found, everyone), namesakes, resolved)
        anchors = {work.id for work in everyone[0].works}
    meant = [p for p in people if any(w.id in anchors for w in p.works)]
    theirs = [w for p in meant for w in p.works]
    if not shown and fields_of(theirs) & fields_of(w for w in in_full if w.id in rejected):
        theirs = []  # the name has two namesakes in this field, and nothing says which is meant
    adopted = {work.id for work in theirs} | kept.keys()
    pool |= kept
    if kept:  # teams that were adopted together are one person
        namesakes = min(namesakes, 1 + sum(p.works[0].id not in kept for p in everyone))
    posted = {paper for paper in news if evidence.get(paper) is Evidence.PRESUMED}
    history = EarlierPapers(
        newest_first(pool[paper] for paper in adopted | posted),
        others=[person for person in people if adopted.isdisjoint(w.id for w in person.works)],
        other_spellings=other_spellings(follow, meant),
    )
    return _Findings(history, namesakes, resolved, adopted)


def _still_adopted(
    tx: Tx, follow: Follow, evidence: Mapping[str, Evidence], frequencies: IndexFrequencies
) -> dict[str, Paper]:
    """Return the papers adopted before, less those that a user's word speaks against.

    Sorting the name's papers again may split the person, and must not shrink them.
    """

    def stored(*kinds: Evidence) -> dict[str, Paper]:
        ids = (p for p, kind in evidence.items() if kind in kinds and p not in follow.wish.unchosen)
        return papers.latest(tx, ids)

    name, history = parse_name(follow.wish.name), stored(Evidence.HISTORY)
    if not history:
        return {}
    given, rejected = (
        [work_of(paper) for paper in stored(kind).values()]
        for kind in (Evidence.KNOWN, Evidence.REJECTED)
    )
    works = [work_of(paper) for paper in history.values()]
    if fields_of(given) and fields_of(given).isdisjoint(fields_of(works)):
        return {}  # the papers given are someone else's than the one guessed
    return {
        work.id: history[work.id]
        for work in works
        if not rejected or CoauthorCircle(name, work, frequencies).tie(rejected).strength < SOME_TIE
    }


def _with_group(
    tx: Tx, follow: Follow, works: Sequence[AuthoredPaper], frequencies: IndexFrequencies
) -> set[str]:
    """Return the papers that another member of the person's group wrote too."""
    if not follow.wish.group:
        return set()
    group = names_among(
        other.wish.name
        for other in follows.of(tx, follow.destination)
        if other.wish.kind is FollowKind.AUTHOR and other.wish.group == follow.wish.group
    )
    name = parse_name(follow.wish.name)
    return {
        work.id
        for work in works
        if work.id not in follow.wish.unchosen
        and CoauthorCircle(name, work, frequencies).tie_to_group(group).strength >= LINK
    }


def newest_known(tx: Tx, follow_id: int, most: int) -> list[Paper]:
    """Return the newest arXiv papers that were given as the person's, or adopted."""
    evidence = follows.evidence_of(tx, [follow_id])[follow_id]
    known = [id for id in evidence if evidence[id] in (*TOLD, Evidence.HISTORY) and is_arxiv(id)]
    return newest_first(papers.latest(tx, nlargest(most, known, key=id_order)).values())


def other_spellings(follow: Follow, people: Iterable[Namesake]) -> list[str]:
    key = parse_name(follow.wish.name).key
    return list(dict.fromkeys(s for p in people for s in p.spellings if parse_name(s).key != key))


def fields_of(works: Iterable[AuthoredPaper]) -> set[str]:
    return fields(category for work in works for category in work.categories)


def _with_namesakes(
    tx: Tx, name: Name, works: Sequence[AuthoredPaper], told: set[str], rejected: set[str]
) -> set[str]:
    """Return the rejected papers, and those that resemble them more than the person's own."""
    if not rejected:
        return set()
    theirs = papers.latest(tx, sorted(rejected)[-PAPERS_PER_NAME:]).values()
    profile = KnownPerson(
        name=name,
        known=[work for work in works if work.id in told],
        rejected=[work_of(paper) for paper in theirs],
    )
    judge = Judge(profile, IndexFrequencies(tx))
    return rejected | {w.id for w in works if judge.verdict(w).decision is Decision.SKIP}
