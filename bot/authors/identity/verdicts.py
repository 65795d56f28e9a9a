"""Sure, ask or skip: the model's probability, held within rules that it cannot override."""

from bot.authors.identity.census import Census
from bot.authors.identity.evidence import Evidence, gather
from bot.authors.identity.model import Model, shipped
from bot.authors.identity.rarity import RARE
from bot.authors.identity.records import Decision, Profile, Verdict, Work
from bot.authors.identity.topics import Distance
from bot.text.folding import plural

_SOME_TIE = 0.3  # one co-author, unless very commonly named or lost in a long author list
_FIRM_TIE = 0.9  # one rarely named co-author, or several others


def judge(profile: Profile, work: Work, census: Census, model: Model | None = None) -> Verdict:
    """Decide whether a work is the followed person's. One that lacks the name is skipped."""
    if any(each.id == work.id for each in profile.rejected):
        return Verdict(Decision.SKIP, 0.0, "marked as someone else's")
    if any(each.id == work.id for each in profile.known):
        return Verdict(Decision.SURE, 1.0, "known to be theirs")
    if profile.name.collective:
        return Verdict(Decision.SURE, 1.0, "a collaboration has no namesakes")
    signature = work.signature(profile.name)
    if signature is None:
        return Verdict(Decision.SKIP, 0.0, "no author of that name")
    return decide(gather(profile, work, signature, census), model or shipped())


def decide(evidence: Evidence, model: Model) -> Verdict:
    probability = model.probability(evidence)
    if _is_sure(evidence, probability, model):
        return Verdict(Decision.SURE, probability, _reason_for(evidence) or "an uncommon name")
    if _is_skipped(evidence, probability < model.skip_below):
        return Verdict(Decision.SKIP, probability, _reason_against(evidence))
    reasons = [_reason_for(evidence), _reason_against(evidence)]
    probable = probability >= model.probable_from and (_supported(evidence) or evidence.known > 0)
    return Verdict(Decision.ASK, probability, ", but ".join(filter(None, reasons)), probable)


def _supported(evidence: Evidence) -> bool:
    return evidence.affiliation or max(evidence.direct, evidence.indirect.strength) >= _SOME_TIE


def _is_sure(evidence: Evidence, probability: float, model: Model) -> bool:
    if _supported(evidence) and probability >= model.sure_from:
        return True
    if evidence.vague or evidence.other_spelling or evidence.namesakes or evidence.second_team:
        return False
    # A middle name that they are known to use makes a common name their own.
    if evidence.common and not (evidence.distinctive and evidence.known):
        return False
    if not evidence.known:
        return True
    if evidence.commonness < RARE:
        return evidence.distance is not Distance.OTHER_FIELD
    return probability >= model.sure_alone_from


def _is_skipped(evidence: Evidence, unlikely: bool) -> bool:
    if _supported(evidence):
        return unlikely and evidence.rejected.strength > evidence.direct
    if evidence.rejected.strength >= _SOME_TIE:
        return unlikely or evidence.rejected.strength >= _FIRM_TIE
    if evidence.other_spelling and evidence.distance is Distance.OTHER_FIELD:
        return True
    if not evidence.known or evidence.presumed.strength >= _SOME_TIE:
        return False
    return unlikely


def _reason_for(evidence: Evidence) -> str:
    if evidence.coauthors.people:
        return f"{plural(evidence.coauthors.people, 'co-author')} in common"
    if evidence.stated.people:
        return f"{plural(evidence.stated.people, 'co-author')} from their profile"
    if evidence.colleagues.people:
        return f"with {plural(evidence.colleagues.people, 'other author')} followed here"
    if evidence.indirect.people:
        return f"{plural(evidence.indirect.people, 'co-author')} from papers posted earlier"
    return "same affiliation" if evidence.affiliation else ""


def _reason_against(evidence: Evidence) -> str:
    if evidence.rejected.people:
        return f"{plural(evidence.rejected.people, 'co-author')} from a rejected paper"
    if evidence.other_spelling:
        return "the name differs from that on their papers"
    if evidence.known and not _reason_for(evidence):
        elsewhere = evidence.distance is Distance.OTHER_FIELD
        return "another field, no co-author in common" if elsewhere else "no co-author in common"
    if evidence.vague:
        return "only part of the name matches"
    if evidence.namesakes:
        return "someone else has this name too"
    return "a common name" if evidence.common else "little else in common"
