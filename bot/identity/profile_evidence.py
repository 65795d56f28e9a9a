"""A linked profile as evidence of identity. It is never proof: profiles merge people too."""

from collections.abc import Sequence
from dataclasses import replace

from bot.authors.lines import parse_authors
from bot.authors.namesakes import AuthoredPaper, Decision, KnownPerson, Verdict
from bot.authors.namesakes.frequencies import NameFrequencies
from bot.authors.namesakes.ties import SOME_TIE, CoauthorCircle
from bot.text.folding import plural
from storage.features.profiles import ProfilePaper
from storage.paper_ids import is_arxiv

_SKIPPED, _DOUBTFUL, _PROBABLE, _SURE = range(4)


def weigh(
    verdict: Verdict,
    profile: KnownPerson,
    work: AuthoredPaper,
    listed: Sequence[ProfilePaper],
    frequencies: NameFrequencies,
) -> Verdict:
    """Raise a verdict by a step if the paper is on the profile, and one for shared co-authors.

    A paper becomes sure only if the rest of the evidence had made it probable, or if it is on the
    profile and bears the ORCID that the follow was given.
    """
    if not listed:
        return verdict
    circle = CoauthorCircle(profile.name, work, frequencies)
    if circle.tie(profile.rejected).strength >= SOME_TIE:
        return verdict
    its = [row for row in listed if row.paper_id == work.id or work.id in row.keys.split()]
    own = {work.id, *(row.paper_id for row in its)}
    left_out = own | {rejected.id for rejected in profile.rejected}
    others = (row for row in listed if row.paper_id not in left_out)
    tie = circle.tie(
        AuthoredPaper(row.paper_id, "", "", parse_authors(row.author_line)) for row in others
    )
    reasons = ["on their OpenAlex profile"] * bool(its)
    if tie.strength >= SOME_TIE:
        reasons.append(f"{plural(tie.people, 'co-author')} from their OpenAlex profile")
    if any(row.by_orcid for row in its):
        return Verdict(Decision.SURE, max(verdict.probability, 0.99), "it bears their ORCID")
    if not reasons:
        return verdict

    was = _SKIPPED if verdict.decision is Decision.SKIP else _DOUBTFUL + verdict.probable
    step = min(was + len(reasons), _SURE if was == _PROBABLE and its else _PROBABLE)
    if its and not is_arxiv(work.id):  # it has no category or abstract to speak for it
        step = max(step, _PROBABLE)
    decision = Decision.SURE if step == _SURE else Decision.ASK
    return replace(
        verdict, decision=decision, probable=step == _PROBABLE, reason=", ".join(reasons)
    )
