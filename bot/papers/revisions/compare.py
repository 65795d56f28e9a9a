"""What changed between two versions of a paper. The rules are in docs/decisions.md."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from bot.papers.pages.outline import REPOSITORY, Outline
from bot.papers.revisions.authorship import author_changes
from bot.papers.revisions.body import BodyChange, compare_bodies
from bot.papers.revisions.journals import same_venue
from bot.papers.revisions.notes import Weight, revision_note, weigh
from bot.papers.revisions.venues import accepted_at, distinction
from bot.papers.revisions.wording import same_wording, share_kept
from bot.text.folding import clip, first_of, in_series
from bot.text.tex import readable
from storage.records import Paper, Source

REWRITTEN_BELOW = 0.5  # the share of words kept
MAX_LINK = 200
_NAMES_SHOWN = 3

_LINK = re.compile(
    r"(?i)(?:https?://|(?<![\w./@])(?=(?:www\.)?git(?:hub|lab)\.com/))[\w.-]+\.[a-z]{2,}"
    r"(?:/[\w./~%+=?&#-]*)?"
)
_REPOSITORY = re.compile(REPOSITORY)
_SPEAKS_OF_CODE = re.compile(
    r"(?i)\b(?:codes?|codebase|implementation|software)\b(?:(?!\. |;|://|project (?:page|web)).)*$"
)


@dataclass(frozen=True, slots=True)
class Revision:
    """How a version differs from an earlier one."""

    from_version: int
    old_title: str | None = None  # None unless retitled
    authors_added: tuple[str, ...] = ()
    authors_removed: tuple[str, ...] = ()
    abstract_changed: bool = False
    abstract_rewritten: bool = False
    venue: str | None = None
    code_link: str | None = None
    # What is new in the authors' comment. Revisions are equal if the paper changed alike.
    note: str | None = field(default=None, compare=False)
    distinction: str | None = None  # "oral" or "spotlight"
    authors_renamed: tuple[tuple[str, str], ...] = ()  # old and new
    body: BodyChange | None = None  # None unless both versions' pages could be compared

    @property
    def _note_weight(self) -> Weight:
        return weigh(self.note) if self.note else Weight.SLIGHT

    @property
    def quiet(self) -> bool:
        noted = self._note_weight > Weight.SLIGHT
        edited = self.abstract_changed or self.authors_renamed
        return not (self.major or edited or self.distinction or noted)

    @property
    def major(self) -> bool:
        return self.old_title is not None or bool(
            self.authors_added
            or self.authors_removed
            or self.abstract_rewritten
            or self.venue
            or self.code_link
            or self._note_weight is Weight.MAJOR
            or (self.body and self.body.substantial)
        )

    def account(self) -> list[str]:
        """Describe the changes in short phrases, biggest first. A quiet revision has none."""
        phrases = []
        if self.venue:
            honour = f" ({self.distinction})" if self.distinction else ""
            phrases.append(f"accepted at {self.venue}{honour}")
        elif self.distinction:
            phrases.append(f"chosen for {self.distinction} presentation")
        if self._note_weight is Weight.MAJOR:
            phrases.append(f"“{self.note}”")
        if self.body and self.body.substantial:
            phrases += self.body.account()
        if self.old_title is not None:
            phrases.append(f"retitled (was “{clip(self.old_title, 200)}”)")
        if self.authors_added:
            phrases.append(f"added {_some(self.authors_added)}")
        if self.authors_removed:
            phrases.append(f"removed {_some(self.authors_removed)}")
        if self.authors_renamed:
            pairs = [f"{new} (was {old})" for old, new in self.authors_renamed]
            phrases.append(f"now lists {_some(pairs, 100)}")
        if self.abstract_rewritten:
            phrases.append("abstract rewritten")
        elif self.abstract_changed:
            phrases.append("abstract edited")
        if self.code_link:
            phrases.append("code link added")
        if self.note and not self.quiet and self._note_weight is not Weight.MAJOR:
            phrases.append(f"“{self.note}”")
        return phrases

    def summary(self) -> list[str]:
        """Return the account, or what little there is to say of a quiet revision."""
        slight = [f"“{self.note}”"] if self.note else []
        if self.body and not self.body.substantial:
            return [*(self.account() or slight), *self.body.account()]
        return self.account() or ["same title, authors and abstract", *slight]

    def as_json(self) -> dict[str, Any]:
        renamed = [{"old": old, "new": new} for old, new in self.authors_renamed]
        return {
            "from_version": self.from_version,
            "old_title": self.old_title,
            "authors_added": list(self.authors_added),
            "authors_removed": list(self.authors_removed),
            "abstract_changed": self.abstract_changed,
            "venue": self.venue,
            "note": self.note,
            "body": self.body and self.body.as_json(),
            **({"distinction": self.distinction} if self.distinction else {}),
            **({"authors_renamed": renamed} if renamed else {}),
        }


def _some(names: Sequence[str], longest: int = 50) -> str:
    shown = [clip(name, longest) for name in names]
    # "And 1 more" would be no shorter than the name.
    return first_of(shown, _NAMES_SHOWN, ", ") if shown[_NAMES_SHOWN + 1 :] else in_series(shown)


def compare_versions(
    old: Paper, new: Paper, outlines: Mapping[tuple[str, int], Outline] | None = None
) -> Revision:
    """Compare the metadata, and the bodies if `outlines` has both, by id and version."""
    before, after = ((outlines or {}).get((paper.id, paper.version)) for paper in (old, new))
    body, in_body = None, ""
    if before and after and (body := compare_bodies(before, after)):
        in_body = (after.code or "") if body.same_converter and not before.code else ""
    added, removed, renamed = author_changes(old.author_line, new.author_line)
    edited = _differ(old.abstract, new.abstract)
    venue = _new_venue(old, new)
    honour = distinction(new.comments)
    maybe_old = old.source is Source.FEED or honour == distinction(old.comments)
    return Revision(
        from_version=old.version,
        old_title=readable(old.title) if _differ(old.title, new.title) else None,
        authors_added=added,
        authors_removed=removed,
        authors_renamed=renamed,
        abstract_changed=edited,
        abstract_rewritten=edited and share_kept(old.abstract, new.abstract) < REWRITTEN_BELOW,
        venue=venue,
        code_link=_new_code_link(old, new, in_body),
        note=revision_note(old, new),
        distinction=honour if venue or not maybe_old else None,
        body=body,
    )


def _differ(old: str, new: str) -> bool:
    """Whether the wording changed. An empty text is unknown, since arXiv requires one."""
    return bool(old and new) and not same_wording(old, new)


def _new_venue(old: Paper, new: Paper) -> str | None:
    known = [accepted_at(old.comments), accepted_at("", old.journal_ref)]
    comments = new.comments if new.comments != old.comments else ""
    reference = new.journal_ref if new.journal_ref != old.journal_ref else ""
    venue = accepted_at(comments, reference)
    if not venue or any(earlier and same_venue(earlier, venue) for earlier in known):
        return None
    # A feed hides the old comments. Old news beats a missed acceptance, unless dates prove it old.
    if old.source is Source.FEED and (submitted := new.submitted.get(old.version)):
        year = re.search(r"\b(?:19|20)\d\d\b", venue)
        if year and int(year[0]) < submitted.year:
            return None
    return venue


def _new_code_link(old: Paper, new: Paper, in_body: str) -> str | None:
    # Most links in comments are there from v1, so they count only if the old ones are known.
    text = new.abstract if old.abstract else ""
    if old.source is not Source.FEED:
        text += f"; {new.comments}"
    text = _unescaped(f"{text}; code: {in_body}")
    known = [
        _canonical(link) for link in _LINK.findall(_unescaped(f"{old.abstract} {old.comments}"))
    ]
    for found in _LINK.finditer(text):
        link, place = found[0].rstrip(".?"), _canonical(found[0])
        if len(link) > MAX_LINK or any(f"{place}/".startswith(f"{seen}/") for seen in known):
            continue
        if _REPOSITORY.match(place) or _SPEAKS_OF_CODE.search(text[: found.start()][-100:]):
            return _with_scheme(link)
    return None


def listed_code(paper: Paper) -> str:
    """Return the first repository that the abstract or the comments name, or ""."""
    links = _LINK.findall(_unescaped(f"{paper.abstract} {paper.comments}"))
    found = (
        link for link in links if len(link) <= MAX_LINK and _REPOSITORY.match(_canonical(link))
    )
    return next(map(_with_scheme, found), "")


def _with_scheme(link: str) -> str:
    return (link if "://" in link else f"https://{link}").rstrip(".?")


def _unescaped(text: str) -> str:
    return re.sub(r"\\(?=[_%&#~])", "", text)


def _canonical(link: str) -> str:
    """Normalise a link, so that all spellings and all pages of a repository are equal."""
    place = re.sub(r"^(?:https?://)?(?:www\.)?|[#?].*", "", link.lower()).rstrip("./")
    if place.startswith("github.com/"):
        place = "/".join(place.split("/")[:3])
    return place.removesuffix(".git")


def withdrawal_reason(paper: Paper) -> str:
    """Return the comments without page counts. arXiv asks for the reason to be given there."""
    counts = r"(?i)^(?:\d+ (?:pages?|figures?|tables?)(?:[,.;] ?|$))+"
    return clip(re.sub(counts, "", readable(paper.comments)), 300)


def publication(paper: Paper) -> str:
    """Return any journal reference and DOI: "Phys. Rev. D 110, 012345 · doi:10.1103/x"."""
    parts = [clip(readable(paper.journal_ref), 200)]
    parts += [f"doi:{clip(doi, 100)}" for doi in paper.doi.split()[:1]]
    return " · ".join(filter(None, parts))
