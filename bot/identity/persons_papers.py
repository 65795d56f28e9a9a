"""Which stored papers are one person's, for their card, their report and their citations."""

from collections import Counter
from collections.abc import Hashable, Sequence
from enum import Enum, auto
from threading import Lock
from typing import NamedTuple

from cachetools import LRUCache, cached

from bot.authors.names import Name
from bot.authors.namesakes import Decision, likely_people, work_of
from bot.identity.learning import TOLD
from bot.identity.recognition import Recognizer
from bot.papers.index import lists, newest_first
from bot.papers.name_frequencies import IndexFrequencies
from bot.papers.spellings import papers_like
from storage.database import Tx
from storage.follows import follows
from storage.paper_ids import is_arxiv
from storage.papers import names, papers
from storage.records import Evidence, Follow, Paper

_MAIN_SHARE, _MAIN_PAPERS = 0.6, 5  # what makes someone the main person of their name
_LIKELIEST = 3  # doubtful papers that are worth naming; an answer to them settles others
_CROWD = 10_000  # characters of an author line; longer ones are slow to read, and show no team


class Whose(Enum):
    NAME = auto()  # anyone's who has the name
    MAIN = auto()  # the most published person's of that name
    FOLLOWED = auto()


class LikelyPapers(NamedTuple):
    whose: Whose
    papers: list[Paper]  # newest first
    spellings: Sequence[str]
    left_out: Sequence[Paper]  # those under the name that are not among them
    people: int  # how many seem to have written them
    doubtful: Sequence[Paper] = ()  # those left out that may yet be the followed person's

    @property
    def mixed(self) -> bool:
        return self.whose is Whose.NAME and self.people > 1


class JudgedPapers(NamedTuple):
    theirs: Sequence[Paper]
    doubtful: Sequence[Paper]
    excluded: Sequence[Paper]  # on arXiv and not known to be theirs, or rejected
    by_name_alone: bool  # so `theirs` may hold a namesake's
    mixed: bool  # `theirs` seem to be by several people
    probable: Sequence[Paper] = ()  # those of `theirs` that are not sure


def likely_papers(tx: Tx, name: Name, follow: Follow | None, limit: int) -> LikelyPapers:
    """Return the papers of the person followed, or else of the name's main person, or else all."""
    found = papers_like(tx, name, limit)
    if follow and not follow.wish.anyone and _has_papers(tx, follow):
        judged = _judged(tx, name, follow, follows.of(tx, follow.destination), found)
        if theirs := newest_first(judged.theirs):
            signed = (work_of(p).signature(name) for p in theirs if len(p.author_line) < _CROWD)
            spellings = Counter(each.author.name.display for each in signed if each)
            usual = [spelling for spelling, _ in spellings.most_common()]
            return LikelyPapers(Whose.FOLLOWED, theirs, usual, judged.excluded, 1, judged.doubtful)
    return _by_name(tx, name, found)


def judged_papers(
    tx: Tx, name: Name, follow: Follow | None, everyone: Sequence[Follow], limit: int
) -> JudgedPapers:
    """Judge a follow's papers as a digest would. Without a follow, go by the name."""
    found = papers_like(tx, name, limit)
    if follow:
        mixed = follow.wish.anyone or not _has_papers(tx, follow)
        mixed = mixed and _by_name(tx, name, found).mixed
        return _judged(tx, name, follow, everyone, found)._replace(mixed=mixed)
    likely = _by_name(tx, name, found)
    chosen = {paper.id for paper in likely.papers}
    others = [paper for paper in found if paper.id not in chosen and likely.whose is Whose.MAIN]
    return JudgedPapers(likely.papers, others, others, likely.whose is Whose.NAME, likely.mixed)


def _has_papers(tx: Tx, follow: Follow) -> bool:
    kinds = follows.evidence_of(tx, [follow.id])[follow.id].values()
    return any(kind is not Evidence.REJECTED for kind in kinds)


def _judged(
    tx: Tx, name: Name, follow: Follow, everyone: Sequence[Follow], found: Sequence[Paper]
) -> JudgedPapers:
    """Take as theirs the papers that a digest would post, as sure or as probable."""
    evidence = follows.evidence_of(tx, [follow.id])[follow.id]
    recognizer = Recognizer(tx, everyone, [follow.id])
    recognizer.expect([*evidence, *(paper.id for paper in found)])
    theirs, excluded = [], []
    probable: list[Paper] = []
    doubts: list[tuple[float, Paper]] = []
    for paper in newest_first(({p.id: p for p in found} | papers.latest(tx, evidence)).values()):
        if evidence.get(paper.id) not in TOLD and not work_of(paper).signature(name):
            continue  # a revision may have dropped them
        verdict = recognizer.verdict(follow, [paper])
        if verdict.posted:
            theirs.append(paper)
        elif is_arxiv(paper.id) or evidence.get(paper.id) is Evidence.REJECTED:
            excluded.append(paper)
        if verdict.probable:
            probable.append(paper)
        elif verdict.decision is Decision.ASK:
            doubts.append((verdict.probability, paper))
    doubtful = [paper for _, paper in sorted(doubts, key=lambda pair: -pair[0])]
    doubtful = doubtful[:_LIKELIEST] if _has_papers(tx, follow) else doubtful
    return JudgedPapers(theirs, doubtful, excluded, follow.wish.anyone, False, probable)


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


class _Person(NamedTuple):
    ids: list[str]  # of their papers
    spellings: Sequence[str]


def _question(tx: Tx, name: Name, found: Sequence[Paper]) -> Hashable:
    texts = tuple((p.id, p.title, p.abstract, p.author_line, p.categories) for p in found)
    return tx.engine.url, names.papers_counted(tx), name, hash(texts)


@cached(LRUCache(128), key=_question, lock=Lock())
def _people(tx: Tx, name: Name, found: Sequence[Paper]) -> list[_Person]:
    """Sort the papers by who wrote them. That holds for every destination until the index grows."""
    people = likely_people(name, list(map(work_of, found)), IndexFrequencies(tx))
    return [_Person([work.id for work in each.works], each.spellings) for each in people]


def _by_name(tx: Tx, name: Name, found: Sequence[Paper]) -> LikelyPapers:
    readable = [paper for paper in found if len(paper.author_line) < _CROWD]
    people = _people(tx, name, readable)
    placed = {id for person in people for id in person.ids}

    def shown(whose: Whose, these: Sequence[_Person], chosen: Sequence[Paper]) -> LikelyPapers:
        spellings = list(dict.fromkeys(each for person in these for each in person.spellings))
        others = placed - {paper.id for paper in chosen}
        left_out = [paper for paper in found if paper.id in others]
        return LikelyPapers(whose, newest_first(chosen), spellings, left_out, len(these))

    if people[1:] and len(people[0].ids) >= max(_MAIN_PAPERS, _MAIN_SHARE * len(found)):
        main = set(people[0].ids)
        return shown(Whose.MAIN, people[:1], [paper for paper in found if paper.id in main])
    judged = {paper.id for paper in readable} - placed
    chosen = [paper for paper in found if paper.id not in judged or lists(paper, name)]
    return shown(Whose.NAME, people, chosen or found)
