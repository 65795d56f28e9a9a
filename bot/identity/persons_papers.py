"""Which stored papers are one person's, for their card, their report and their citations."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from bot.authors.names import Name
from bot.authors.namesakes import Decision, Namesake, likely_people, work_of
from bot.identity.learning import TOLD
from bot.identity.recognition import Recognizer
from bot.papers.index import lists, newest_first
from bot.papers.name_frequencies import IndexFrequencies
from bot.papers.spellings import papers_like
from storage.database import Tx
from storage.follows import follows
from storage.paper_ids import id_order, is_arxiv
from storage.papers import papers
from storage.records import Evidence, Follow, Paper

_MAIN_SHARE, _MAIN_PAPERS = 0.6, 5  # what makes someone the main person of their name
_NEWEST = 200
_CROWD = 10_000  # characters of an author line; longer ones are slow to read, and show no team


class Whose(Enum):
    NAME = auto()  # anyone's who has the name
    MAIN = auto()  # the most published person's of that name
    FOLLOWED = auto()


class LikelyPapers(NamedTuple):
    whose: Whose
    papers: list[Paper]  # newest first
    spellings: Sequence[str]
    left_out: int  # papers under the name that are not among them
    people: int  # how many seem to have written them

    @property
    def mixed(self) -> bool:
        return self.whose is Whose.NAME and self.people > 1


class JudgedPapers(NamedTuple):
    theirs: Sequence[Paper]
    doubtful: Sequence[Paper]
    excluded: Sequence[Paper]  # on arXiv and not known to be theirs, or rejected
    by_name_alone: bool  # so `theirs` may hold a namesake's
    mixed: bool  # `theirs` seem to be by several people


def likely_papers(tx: Tx, name: Name, follow: Follow | None, limit: int) -> LikelyPapers:
    """Return the papers of the person followed, or else of the name's main person, or else all."""
    return _likely_among(tx, name, follow, papers_like(tx, name, limit))


def judged_papers(
    tx: Tx, name: Name, follow: Follow | None, everyone: Sequence[Follow], limit: int
) -> JudgedPapers:
    """Start from `likely_papers`, and judge a follow's other papers as a digest would."""
    found = papers_like(tx, name, limit)
    likely = _likely_among(tx, name, follow, found)
    chosen = {paper.id for paper in likely.papers}
    if follow is None:
        others = [paper for paper in found if paper.id not in chosen and likely.whose is Whose.MAIN]
        return JudgedPapers(likely.papers, others, others, likely.whose is Whose.NAME, likely.mixed)

    evidence = follows.evidence_of(tx, [follow.id])[follow.id]
    settled = {paper for paper, kind in evidence.items() if kind in TOLD}
    if likely.whose is Whose.FOLLOWED:
        settled |= chosen
    recognizer = Recognizer(tx, everyone, [follow.id])
    judged: dict[Decision, list[Paper]] = {decision: [] for decision in Decision}
    for paper in ({paper.id: paper for paper in found} | papers.latest(tx, evidence)).values():
        if paper.id in settled:
            judged[Decision.SURE].append(paper)
        elif work_of(paper).signature(name):  # a revision may have dropped them
            judged[recognizer.verdict(follow, [paper]).decision].append(paper)
    unsure = (*judged[Decision.ASK], *judged[Decision.SKIP])
    excluded = [p for p in unsure if is_arxiv(p.id) or evidence.get(p.id) is Evidence.REJECTED]
    sure, doubtful = judged[Decision.SURE], judged[Decision.ASK]
    return JudgedPapers(sure, doubtful, excluded, follow.wish.anyone, likely.mixed)


def known_papers(tx: Tx, address: str, people: Sequence[Follow]) -> dict[int, list[Paper]]:
    """Return, by follow, the papers in its evidence that are surely that person's."""
    ids = [follow.id for follow in people]
    recognizer = Recognizer(tx, follows.of(tx, address) if ids else [], ids)
    evidence = follows.evidence_of(tx, ids)
    return {
        follow.id: [
            paper
            for paper in papers.latest(tx, evidence[follow.id]).values()
            if recognizer.verdict(follow, [paper]).decision is Decision.SURE
        ]
        for follow in people
    }


def rejected_ids(tx: Tx, follow: Follow | None) -> set[str]:
    """Return the papers that were said to be by a namesake of the person followed."""
    evidence = follows.evidence_of(tx, [follow.id])[follow.id] if follow else {}
    return {paper for paper, kind in evidence.items() if kind is Evidence.REJECTED}


def _likely_among(
    tx: Tx, name: Name, follow: Follow | None, found: Sequence[Paper]
) -> LikelyPapers:
    works = [work_of(paper) for paper in found if len(paper.author_line) < _CROWD]
    people = likely_people(name, works, IndexFrequencies(tx))
    placed = {work.id for person in people for work in person.works}

    def shown(whose: Whose, these: Sequence[Namesake], chosen: Sequence[Paper]) -> LikelyPapers:
        spellings = list(dict.fromkeys(each for person in these for each in person.spellings))
        left_out = len(placed - {paper.id for paper in chosen})
        return LikelyPapers(whose, newest_first(chosen), spellings, left_out, len(these))

    if follow and not follow.wish.anyone:
        evidence = follows.evidence_of(tx, [follow.id])[follow.id]
        rejected = {paper for paper, kind in evidence.items() if kind is Evidence.REJECTED}
        own = evidence.keys() - rejected
        told = {paper for paper in own if evidence[paper] is not Evidence.PRESUMED}
        meant = [person for person in people if any(work.id in told for work in person.works)]
        ids = own | {work.id for person in meant for work in person.works} - rejected
        stored = papers.latest(tx, sorted(ids, key=id_order)[-_NEWEST:]).values()
        if theirs := [p for p in stored if p.id in placed or work_of(p).signature(name)]:
            return shown(Whose.FOLLOWED, meant, theirs)
    if people[1:] and len(people[0].works) >= max(_MAIN_PAPERS, _MAIN_SHARE * len(found)):
        main = {work.id for work in people[0].works}
        return shown(Whose.MAIN, people[:1], [paper for paper in found if paper.id in main])
    judged = {work.id for work in works} - placed
    chosen = [paper for paper in found if paper.id not in judged or lists(paper, name)]
    return shown(Whose.NAME, people, chosen or found)
