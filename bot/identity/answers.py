"""Answers to "is this them?", and the papers that are held back for want of one."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence, Set
from dataclasses import replace
from datetime import date
from itertools import chain
from typing import NamedTuple

from bot.authors.names import Likeness, names_among, parse_name
from bot.authors.namesakes import AuthoredPaper, Decision, Verdict, work_of
from bot.authors.namesakes.frequencies import NameFrequencies
from bot.authors.namesakes.people import expects_namesakes
from bot.authors.namesakes.ties import CoauthorCircle
from bot.errors import BadInput
from bot.follows.edits import HELD_BACK
from bot.identity.learning import learn
from bot.identity.pages import arrived, deciding_pages
from bot.identity.recognition import MOST_EVIDENCE, Recognizer
from bot.papers.name_frequencies import IndexFrequencies
from bot.sources.resources import Resources
from storage.database import Database, Tx
from storage.features import questions
from storage.follows import follows, matches
from storage.outbox import digests
from storage.paper_ids import id_order
from storage.papers import papers
from storage.papers.pages import PageId
from storage.records import Change, ChangeKind, Evidence, Follow, Match, Outcome, Paper
from storage.sql import lock_destination

LOOKED_AT_AGAIN = 100  # of the newest held-back papers, at one time
SEARCHED = 2000  # of them, for those that share a co-author with new evidence

_ONE_TEAM = 1.0  # the strength of a tie through which an answer carries to another paper
_TEAMS = 100  # that one paper is compared with
_ANSWERS = (Evidence.CONFIRMED, Evidence.REJECTED)
_GUESSES = (None, Evidence.PRESUMED, Evidence.HISTORY)
_HOLDS_BACK = {Decision.ASK: Outcome.UNASKED, Decision.SKIP: Outcome.SKIPPED}

_Judged = list[tuple[Match, Verdict]]


class AnswerEffect(NamedTuple):
    """What an answer did to the papers that were held back, by id."""

    released: set[str]  # for the next digest
    ruled_out: set[str]


class Doubt(NamedTuple):
    """A paper that may be by one or more of the people followed."""

    paper_id: str
    people: Sequence[Follow]
    reason: str
    skipped: bool  # for all of them, as a namesake's
    shown: bool  # in a digest, as "probably" or as a question
    debut: date | None  # when it was listed as new. None if only a later change is in doubt


async def give(
    database: Database,
    people: Sequence[Follow],
    paper_id: str,
    said: Evidence | None,
    show: Callable[[Tx], None],
) -> AnswerEffect:
    """Store an answer, or with None take it back, and judge the held-back papers again.

    `show` runs in the transaction that stores it. That one also queues what the answer itself
    releases, so that no confirmed paper is lost if the process dies before the judging.
    """

    def store(tx: Tx) -> list[bool]:
        corrected = [_store(tx, person, paper_id, said) for person in people]
        show(tx)
        return corrected

    held = [await database.read(_held_back, person, paper_id) for person in people]
    corrected = await database.write(store)
    effect = AnswerEffect(set(), set())
    for person, its, was_wrong in zip(people, held, corrected, strict=True):
        await learn(database, person.id, withdrawn=paper_id if was_wrong else "")
        _, (released, ruled_out) = await judge_again(database, person.destination, its)
        if reasons := await database.read(_new_reasons, person):
            await database.write(_store_reasons, person, reasons)
        if was_wrong:  # the next digest judges them all, with the older ones
            await database.write(_requeue_all, person)
        effect.released.update(released)
        effect.ruled_out.update(ruled_out)
    return effect._replace(ruled_out=effect.ruled_out - effect.released - {paper_id})


def _held_back(tx: Tx, follow: Follow, paper_id: str) -> list[Match]:
    """Return the matches that no digest would post now: this paper's, its team's, the newest."""
    address = follow.destination
    its = _unposted(tx, address, matches.of_follow(tx, follow.id, Outcome.WAITING, *HELD_BACK))
    # Only a match that has been judged before has a reason.
    queued = _newest(match for match in its if match.outcome is Outcome.WAITING and match.reason)
    held = [match for match, verdict in _judged(tx, address, queued) if not verdict.posted]
    held += [match for match in its if match.outcome in HELD_BACK]
    answered = [match for match in held if match.change.paper_id == paper_id]
    team = related(tx, follow, papers.latest(tx, [paper_id]).values())
    newest = _newest(match for match in held if match not in answered)
    return list(dict.fromkeys([*answered, *team, *newest]))


def _new_reasons(tx: Tx, follow: Follow) -> dict[Change, str]:
    """Judge again what was posted in doubt, so that `review` and `why` say what is known now."""
    shown = _newest(still_open(tx, matches.of_follow(tx, follow.id, Outcome.ASKED)))
    judged = _judged(tx, follow.destination, shown)
    return {m.change: verdict.reason for m, verdict in judged if verdict.reason != m.reason}


def _store_reasons(tx: Tx, follow: Follow, reasons: dict[Change, str]) -> None:
    lock_destination(tx, follow.destination)
    shown = matches.of_follow(tx, follow.id, Outcome.ASKED)
    changed = [replace(m, reason=reasons[m.change]) for m in shown if m.change in reasons]
    matches.settle(tx, follow.destination, changed)


def _store(tx: Tx, follow: Follow, paper_id: str, said: Evidence | None) -> bool:
    """Store an answer. Returns whether it corrects an earlier one."""
    if not follows.locked(tx, follow.id):
        raise BadInput(f"{follow.title} is no longer followed here, so nothing was changed.")
    was = follows.evidence_of(tx, [follow.id])[follow.id].get(paper_id)
    follows.drop_evidence(tx, follow.id, _ANSWERS, [paper_id])
    if said:
        follows.add_evidence(tx, follow.id, said, [paper_id])
    if corrects := was in _ANSWERS and was is not said:
        _requeue_all(tx, follow)
    elif said is Evidence.CONFIRMED:
        matches.requeue(tx, follow.id, paper_id, HELD_BACK)
    return corrects


def _requeue_all(tx: Tx, follow: Follow) -> None:
    lock_destination(tx, follow.destination)
    matches.requeue(tx, follow.id, None, HELD_BACK)


async def judge_again(
    database: Database, destination: str, found: Sequence[Match]
) -> tuple[_Judged, AnswerEffect]:
    """Judge these in a reader, then store the verdicts. Starts again if the evidence changes."""
    ids = {match.follow_id for match in found}

    def judge(tx: Tx) -> tuple[object, list[PageId], _Judged]:
        unread = list(chain(*deciding_pages(tx, found).values()))
        return follows.evidence_of(tx, ids), unread, _judged(tx, destination, found)

    def save(
        tx: Tx, evidence: object, unread: Sequence[PageId], judged: _Judged
    ) -> AnswerEffect | None:
        lock_destination(tx, destination)
        if follows.evidence_of(tx, ids) != evidence or arrived(tx, unread):
            return None
        # A digest may have dealt with some meanwhile.
        unposted = [m for id in ids for m in matches.of_follow(tx, id, Outcome.WAITING, *HELD_BACK)]
        still = {(match.follow_id, match.change) for match in unposted}
        return _apply(
            tx, destination, [j for j in judged if (j[0].follow_id, j[0].change) in still]
        )

    while found:
        evidence, unread, judged = await database.read(judge)
        if effect := await database.write(save, evidence, unread, judged):
            return judged, effect
    return [], AnswerEffect(set(), set())


async def look_again_aside(database: Database, follow: Follow, papers: Iterable[Paper]) -> None:
    """Judge again the follow's held-back papers that share a co-author with these."""
    await judge_again(database, follow.destination, await database.read(related, follow, papers))


async def judge_with_page(resources: Resources, destination: str, page: PageId) -> None:
    found = await resources.database.read(affected_by, destination, {page[0]})
    await judge_again(resources.database, destination, found)


def affected_by(tx: Tx, destination: str, ids: Set[str]) -> list[Match]:
    """Return the held-back matches of these papers, and of the people whose papers they are."""
    held = matches.with_outcome(tx, destination, *HELD_BACK) if ids else []
    evidence = follows.evidence_of(tx, {match.follow_id for match in held})
    its = [match for match in held if match.change.paper_id in ids]
    compared = _newest(match for match in held if not ids.isdisjoint(evidence[match.follow_id]))
    return _unposted(tx, destination, list(dict.fromkeys(its + compared)))


def related(
    tx: Tx, follow: Follow, to: Iterable[Paper], unstored: Iterable[Match] = ()
) -> list[Match]:
    """Return the follow's held-back matches that share a co-author with these papers.

    `unstored` are matches that a digest is about to hold back.
    """
    if not (held := _newest([*matches.of_follow(tx, follow.id, *HELD_BACK), *unstored], SEARCHED)):
        return []
    met = {block for paper in to for block in work_of(paper).blocks}
    own = parse_name(follow.wish.name).block
    met.discard(own)
    # These papers may join a team that was not chosen to the person, and so all of that team's.
    offered = (work_of(paper).blocks for paper in papers.latest(tx, follow.wish.unchosen).values())
    met |= {block for its in offered if not met.isdisjoint(its) for block in its} - {own}
    stored = papers.latest(tx, {match.change.paper_id for match in held}).values()
    near = {paper.id for paper in stored if not met.isdisjoint(work_of(paper).blocks)}
    return _unposted(tx, follow.destination, _newest(m for m in held if m.change.paper_id in near))


def release_confirmed(tx: Tx, settled: Iterable[Match]) -> None:
    """Queue again what a digest held back, if someone confirmed it while that was composed."""
    held = {(m.follow_id, m.change.paper_id) for m in settled if m.outcome in HELD_BACK}
    evidence = follows.evidence_of(tx, {follow_id for follow_id, _ in held})
    for follow_id, paper_id in sorted(held):
        if evidence[follow_id].get(paper_id) in (Evidence.CONFIRMED, Evidence.KNOWN):
            matches.requeue(tx, follow_id, paper_id, HELD_BACK)


async def worth_asking(
    database: Database, destination: str, users: Collection[str], since: date
) -> list[Doubt]:
    """Return the doubts about these users' follows that are yet to be asked, likeliest first.

    Each is judged once more, so that none is asked about which the evidence has since settled.
    """

    def find(tx: Tx) -> tuple[dict[int, Follow], list[Match]]:
        theirs = {f.id: f for f in follows.of(tx, destination) if f.added_by in users}
        unasked = _unasked(tx, destination)
        return theirs, [m for m in unasked if m.follow_id in theirs and m.change.day >= since]

    theirs, fresh = await database.read(find)
    judged, effect = await judge_again(database, destination, _newest(fresh))
    judged.sort(key=lambda pair: -pair[1].probability)
    unsure = [replace(m, reason=v.reason) for m, v in judged if v.decision is Decision.ASK]
    unsure += await database.read(still_open, list(set(fresh) - {match for match, _ in judged}))
    return _by_paper((m for m in unsure if m.change.paper_id not in effect.released), theirs)


def still_unasked(tx: Tx, destination: str, found: Iterable[Doubt]) -> list[Doubt]:
    """Drop the doubts that were asked, posted or settled since `worth_asking` found them."""
    unasked = {(match.follow_id, match.change.paper_id) for match in _unasked(tx, destination)}
    return [d for d in found if all((person.id, d.paper_id) in unasked for person in d.people)]


def _unasked(tx: Tx, destination: str) -> list[Match]:
    held = matches.with_outcome(tx, destination, Outcome.UNASKED)
    posted = digests.receipts_for(tx, destination, {match.change.paper_id for match in held})
    told = questions.papers_asked(tx, destination) | {r.change.paper_id for r in posted}
    return [match for match in held if match.change.paper_id not in told]


def doubts(
    tx: Tx, destination: str, users: Collection[str] | None = None, person: Follow | None = None
) -> list[Doubt]:
    """Return the open doubts by paper: all, or about one person, or about those `users` added."""
    people = [person] if person else follows.of(tx, destination)
    theirs = {f.id: f for f in people if users is None or f.added_by in users}
    return _by_paper((m for m in _unanswered(tx, destination) if m.follow_id in theirs), theirs)


def _by_paper(found: Iterable[Match], everyone: dict[int, Follow]) -> list[Doubt]:
    by_paper: dict[str, list[Match]] = defaultdict(list)
    for match in found:
        by_paper[match.change.paper_id].append(match)
    grouped = []
    for paper_id, its in by_paper.items():
        unsure = [match for match in its if match.outcome is not Outcome.SKIPPED]
        people = {match.follow_id: everyone[match.follow_id] for match in unsure or its}
        shown = any(match.outcome is Outcome.ASKED for match in its)
        debut = next((m.change.day for m in its if m.change.kind is ChangeKind.NEW), None)
        reason = (unsure or its)[0].reason
        grouped.append(Doubt(paper_id, list(people.values()), reason, not unsure, shown, debut))
    return grouped


def first_of_each_team(
    doubtful: Iterable[tuple[Paper, Iterable[Follow]]], frequencies: NameFrequencies
) -> set[str]:
    """Return the papers to ask about, so that an answer to one carries to each of the others."""
    asked: dict[int, list[AuthoredPaper]] = defaultdict(list)
    for paper, people in doubtful:
        work = work_of(paper)
        for person in people:
            circle = CoauthorCircle(parse_name(person.wish.name), work, frequencies)
            if not any(circle.is_tied(other, _ONE_TEAM) for other in asked[person.id][-_TEAMS:]):
                asked[person.id].append(work)
    return {work.id for its in asked.values() for work in its}


def is_far_fetched(tx: Tx, person: Follow, paper: Paper) -> bool:
    """Whether the paper has only a loose form of a common name, and no tie to the person."""
    name, work, frequencies = parse_name(person.wish.name), work_of(paper), IndexFrequencies(tx)
    signed = work.signature(name)
    if not (signed and signed.likeness is Likeness.LOOSE and expects_namesakes(name, frequencies)):
        return False
    evidence = follows.evidence_of(tx, [person.id])[person.id]
    ids = sorted((id for id in evidence if evidence[id] is not Evidence.REJECTED), key=id_order)
    theirs = [work_of(each) for each in papers.latest(tx, ids[-MOST_EVIDENCE:]).values()]
    spellings = {its.author.name.key for each in theirs if (its := each.signature(name))}
    circle = CoauthorCircle(name, work, frequencies)
    stated = circle.tie_to_names(names_among(coauthor for coauthor, _ in person.wish.coauthors))
    return not (signed.author.name.key in spellings or stated.people or circle.tie(theirs).people)


def _newest(found: Iterable[Match], most: int = LOOKED_AT_AGAIN) -> list[Match]:
    return sorted(found, key=lambda match: match.change.day, reverse=True)[:most]


def _unposted(tx: Tx, destination: str, found: Sequence[Match]) -> list[Match]:
    """Drop matches that were already posted through another follow."""
    receipts = digests.receipts_for(tx, destination, {match.change.paper_id for match in found})
    received = {receipt.change for receipt in receipts}
    return [match for match in found if match.change not in received]


def _judged(tx: Tx, destination: str, found: Sequence[Match]) -> _Judged:
    if not found:
        return []
    everyone = {follow.id: follow for follow in follows.of(tx, destination)}
    recognizer = Recognizer(tx, list(everyone.values()), {match.follow_id for match in found})
    stored = papers.versions_of(tx, (match.change.paper_id for match in found))
    return [
        (match, recognizer.verdict(everyone[match.follow_id], list(versions.values())[::-1]))
        for match in found
        if match.follow_id in everyone and (versions := stored.get(match.change.paper_id))
    ]


def _apply(tx: Tx, destination: str, judged: _Judged) -> AnswerEffect:
    """Queue the matches that would now be posted, and hold the others back."""
    effect, settled = AnswerEffect(set(), set()), []
    for match, verdict in judged:
        if verdict.posted:
            effect.released.add(match.change.paper_id)
            settled.append(Match(match.follow_id, match.change, Outcome.WAITING, verdict.reason))
            continue
        outcome = _HOLDS_BACK[verdict.decision]
        if outcome is Outcome.SKIPPED and match.outcome is Outcome.UNASKED:
            effect.ruled_out.add(match.change.paper_id)
        settled.append(replace(match, outcome=outcome, reason=verdict.reason))
    matches.settle(tx, destination, settled)
    return effect


def still_open(tx: Tx, found: Sequence[Match]) -> list[Match]:
    """Drop the matches whose paper is known to be, or not to be, by the person followed."""
    evidence = follows.evidence_of(tx, {match.follow_id for match in found})
    return [m for m in found if evidence[m.follow_id].get(m.change.paper_id) in _GUESSES]


def _unanswered(tx: Tx, destination: str) -> list[Match]:
    """Return questions, then skipped namesakes, newest first."""
    held = matches.with_outcome(tx, destination, Outcome.ASKED, *HELD_BACK)
    found = still_open(tx, _still_in_doubt(tx, destination) + held)
    received = {
        r.change for r in digests.receipts_for(tx, destination, {m.change.paper_id for m in found})
    }
    return sorted(
        (m for m in found if m.outcome is Outcome.ASKED or m.change not in received),
        key=lambda match: (match.outcome is Outcome.SKIPPED, -match.change.day.toordinal()),
    )


def queued_again(tx: Tx, destination: str) -> list[Match]:
    """Return the matches that were held back, and that new evidence has queued for a digest."""
    # Only a match that has been judged before has a reason.
    return [m for m in matches.with_outcome(tx, destination, Outcome.WAITING) if m.reason]


def hold_back_again(tx: Tx, destination: str) -> None:
    """Take out of the queue what was queued again and would still not be posted."""
    _apply(tx, destination, _judged(tx, destination, queued_again(tx, destination)))


def _still_in_doubt(tx: Tx, destination: str) -> list[Match]:
    """Return the held-back papers that were queued again and are still doubtful."""
    return [
        replace(
            m, outcome=Outcome.ASKED if v.probable else _HOLDS_BACK[v.decision], reason=v.reason
        )
        for m, v in _judged(tx, destination, queued_again(tx, destination))
        if v.decision is not Decision.SURE
    ]
