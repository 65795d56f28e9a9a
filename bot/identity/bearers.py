"""Which of the papers under a name a look-up should show as one person's."""

from collections.abc import Sequence
from enum import Enum, auto
from typing import NamedTuple

from bot.authors.names import Name
from bot.authors.namesakes import Namesake, likely_people, work_of
from bot.papers.index import lists, newest_first
from bot.papers.name_frequencies import IndexFrequencies
from storage.database import Tx
from storage.follows import follows
from storage.paper_ids import id_order
from storage.papers import papers
from storage.records import Evidence, Follow, Paper

_MOST, _ENOUGH = 0.6, 5  # the share and the number of papers that make someone the main bearer
_NEWEST = 200
_CROWD = 10_000  # characters of an author line; longer ones are slow to read, and show no team


class Whose(Enum):
    NAME = auto()  # everyone's who bears it
    MAIN = auto()
    FOLLOWED = auto()


class Bearer(NamedTuple):
    whose: Whose
    papers: list[Paper]  # newest first
    spellings: Sequence[str] = ()
    left_out: int = 0  # papers under the name that are not shown
    people: int = 0  # how many seem to have written those that are shown


def bearer(tx: Tx, name: Name, found: Sequence[Paper], followed: Sequence[Follow]) -> Bearer:
    """`found` are the papers under any spelling; `followed` the follows that it could mean."""
    works = [work_of(paper) for paper in found if len(paper.author_line) < _CROWD]
    people = likely_people(name, works, IndexFrequencies(tx))
    placed = {work.id for person in people for work in person.works}

    def shown(whose: Whose, these: Sequence[Namesake], chosen: Sequence[Paper]) -> Bearer:
        spellings = list(dict.fromkeys(each for person in these for each in person.spellings))
        left_out = len(placed - {paper.id for paper in chosen})
        return Bearer(whose, newest_first(chosen), spellings, left_out, len(these))

    if len(followed) == 1 and not followed[0].wish.anyone:
        evidence = follows.evidence_of(tx, [followed[0].id])[followed[0].id]
        rejected = {paper for paper, kind in evidence.items() if kind is Evidence.REJECTED}
        own = evidence.keys() - rejected
        told = {paper for paper in own if evidence[paper] is not Evidence.PRESUMED}
        meant = [person for person in people if any(work.id in told for work in person.works)]
        ids = own | {work.id for person in meant for work in person.works} - rejected
        stored = papers.latest(tx, sorted(ids, key=id_order)[-_NEWEST:]).values()
        if theirs := [p for p in stored if _signed(p, name, placed)]:
            return shown(Whose.FOLLOWED, meant, theirs)
    if people[1:] and len(people[0].works) >= max(_ENOUGH, _MOST * len(found)):
        main = {work.id for work in people[0].works}
        return shown(Whose.MAIN, people[:1], [paper for paper in found if paper.id in main])
    judged = {work.id for work in works} - placed
    chosen = [paper for paper in found if paper.id not in judged or lists(paper, name)]
    return shown(Whose.NAME, people, chosen or found)


def _signed(paper: Paper, name: Name, placed: set[str]) -> bool:
    return paper.id in placed or work_of(paper).signature(name) is not None
