"""Which listed papers are news. Ids and versions decide, so a late listing loses nothing."""

from collections.abc import Iterable
from datetime import date, timedelta
from zlib import crc32

from bot.sources.arxiv.listing import Sighting
from storage.paper_ids import id_order
from storage.records import Baseline, Change, ChangeKind, Paper, Source

FIRST_HARVEST = timedelta(days=7)
JUST_REPLACED = timedelta(days=30)  # moderation can hold a new version for weeks
USUAL_WAIT = timedelta(days=5)  # from submitting a new version to its announcement
CROSS_LIST_LAG = timedelta(days=4)  # the first feed of a month still carries last month's ids


def compare(
    known: Baseline | None, sighting: Sighting, floor: str | None, began: date | None = None
) -> tuple[Baseline, Change | None]:
    """Return the paper's new baseline, and the change to report, if any.

    `began` is the first day that was harvested.
    """
    paper = sighting.paper
    listed = Baseline(paper.version, paper.withdrawn, is_published(paper), _fingerprint(paper))
    if known is None:
        kind = first_sight(sighting, floor, began)
        before = paper.version - 1
    elif paper.version < known.version:
        return known, None
    elif paper.version > known.version:
        kind = None if known.withdrawn and paper.withdrawn else ChangeKind.REVISED
        before = known.version
        listed = listed._replace(published=listed.published or known.published)
    else:
        kind = _same_version(known, listed)
        before = paper.version - 1
        # A feed omits withdrawals and journals, which does not undo them.
        listed = listed._replace(
            withdrawn=listed.withdrawn or known.withdrawn,
            published=listed.published or known.published,
        )

    if kind is None:
        return listed, None
    if paper.withdrawn and kind is not ChangeKind.PUBLISHED:
        kind = ChangeKind.WITHDRAWN
    compared = kind in (ChangeKind.REVISED, ChangeKind.WITHDRAWN) and before > 0
    return listed, Change(paper.id, paper.version, kind, before if compared else None, sighting.day)


def _same_version(known: Baseline, listed: Baseline) -> ChangeKind | None:
    if listed.withdrawn and not known.withdrawn:
        return ChangeKind.WITHDRAWN
    if listed.published and not known.published:
        return ChangeKind.PUBLISHED
    return None


def first_sight(sighting: Sighting, floor: str | None, began: date | None) -> ChangeKind | None:
    """Return the kind of change, if any, of a record whose paper is not in the baseline."""
    paper = sighting.paper
    if paper.source is Source.FEED:
        return _first_sight_in_feed(sighting)
    if reaches(paper.id, floor):
        return ChangeKind.NEW
    if _replaced_since(paper, sighting.day - JUST_REPLACED) and not in_doubt(sighting, began):
        return ChangeKind.REVISED
    return None


def in_doubt(sighting: Sighting, began: date | None) -> bool:
    """Whether a recent version may have been announced before the first day that was harvested.

    Then the record was either only stamped anew, or held in moderation for unusually long. It does
    not say which, but the day's feed does.
    """
    if began is None or sighting.day < began:
        return False
    paper, certain = sighting.paper, min(began, sighting.day - USUAL_WAIT)
    recent = _replaced_since(paper, sighting.day - JUST_REPLACED)
    return recent and not _replaced_since(paper, certain)


def _replaced_since(paper: Paper, day: date) -> bool:
    return any(version > 1 and at.date() >= day for version, at in paper.submitted.items())


def _first_sight_in_feed(sighting: Sighting) -> ChangeKind | None:
    if sighting.announce_type in ("replace", "replace-cross"):
        return ChangeKind.REVISED
    months = {(day.year, day.month) for day in (sighting.day, sighting.day - CROSS_LIST_LAG)}
    if sighting.announce_type == "new" or id_order(sighting.paper.id)[:2] in months:
        return ChangeKind.NEW
    return None


def reaches(paper_id: str, floor: str | None) -> bool:
    return floor is not None and id_order(paper_id) >= id_order(floor)


def lowest_first_submitted(
    sightings: Iterable[Sighting], since: date, so_far: str | None = None
) -> str | None:
    """Return the floor: the lowest id that was first submitted on or after `since`.

    Ids are given out on announcement, so every paper at or above the floor is new.
    """
    ids = [
        sighting.paper.id
        for sighting in sightings
        if (first := sighting.paper.submitted.get(1)) and first.date() >= since
    ]
    return min([*ids, so_far] if so_far else ids, key=id_order, default=None)


def is_published(paper: Paper) -> bool:
    # Every paper has a DOI under arXiv's own prefix.
    return bool(paper.journal_ref) or bool(paper.doi and "10.48550/" not in paper.doi)


def _fingerprint(paper: Paper) -> int:
    texts = (paper.title, paper.author_line, paper.abstract, paper.comments, paper.journal_ref)
    rest = f"{paper.version} {paper.source} {paper.withdrawn} {paper.doi} {paper.categories}"
    return crc32("\n".join((*texts, rest)).encode())
