"""Deciding sure, ask or skip, from the model's probability and rules that override it."""

from dataclasses import replace

from bot.authors.namesakes.evidence import Signals, gather_in_steps
from bot.authors.namesakes.frequencies import NameFrequencies
from bot.authors.namesakes.model import LogisticModel, shipped
from bot.authors.namesakes.rarity import RARE
from bot.authors.namesakes.records import AuthoredPaper, Decision, KnownPerson, Verdict
from bot.authors.namesakes.ties import SOME_TIE, Tie
from bot.authors.namesakes.topics import Distance
from bot.text.folding import plural

_FIRM_TIE = 0.9  # one rarely named co-author, or several others
_COLLABORATION = Verdict(Decision.SURE, 1.0, "a collaboration has no namesakes")


def judge(profile: KnownPerson, work: AuthoredPaper, frequencies: NameFrequencies) -> Verdict:
    """Decide whether a work is the followed person's. One that lacks the name is skipped."""
    if any(each.id == work.id for each in profile.rejected):
        return Verdict(Decision.SKIP, 0.0, "marked as someone else's")
    if any(each.id == work.id for each in profile.known):
        return Verdict(Decision.SURE, 1.0, "known to be theirs")
    if profile.name.collective:
        return _COLLABORATION
    signature = work.signature(profile.name)
    if signature is None:
        return Verdict(Decision.SKIP, 0.0, "no author of that name")
    if signature.author.name.collective:  # followed as "Belle II", which could have been a person
        return _COLLABORATION
    for evidence in gather_in_steps(profile, work, signature, frequencies):
        verdict = decide(evidence, shipped())
        if verdict.decision is Decision.SURE:
            break
    return verdict


def decide(evidence: Signals, model: LogisticModel) -> Verdict:
    probability = model.probability(evidence)
    if _is_sure(evidence, model):
        return Verdict(Decision.SURE, probability, _reason_for(evidence) or "an uncommon name")
    if _is_skipped(evidence, probability < model.skip_below):
        return Verdict(Decision.SKIP, probability, _reason_against(evidence))
    reasons = [_reason_for(evidence), _reason_against(evidence)]
    probable = probability >= model.probable_from and (evidence.known > 0 or _supported(evidence))
    return Verdict(Decision.ASK, probability, ", but ".join(filter(None, reasons)), probable)


def _supported(evidence: Signals) -> bool:
    return evidence.affiliation or max(evidence.direct, evidence.indirect.strength) >= SOME_TIE


def _is_sure(evidence: Signals, model: LogisticModel) -> bool:
    if evidence.vague:
        # The other follows may be initials too, and two guesses do not confirm each other.
        evidence = replace(evidence, colleagues=Tie(0, 0.0))
    probability = model.probability(evidence)
    if _supported(evidence) and probability >= model.sure_from:
        return True
    if evidence.other_spelling:
        return False
    if evidence.familiar and evidence.rejected.strength < evidence.direct:
        return True
    # What is left is a rare name, printed in full, with no sign of a second bearer.
    if evidence.vague or evidence.common or evidence.second_team:
        return False
    if not evidence.known:
        return True
    enough = model.probable_from if evidence.commonness < RARE else model.sure_alone_from
    return probability >= enough and evidence.distance is not Distance.OTHER_FIELD


def _is_skipped(evidence: Signals, unlikely: bool) -> bool:
    if evidence.rejected.strength >= _FIRM_TIE and not _supported(evidence):
        return True
    if evidence.other_spelling and evidence.distance is Distance.OTHER_FIELD:
        return unlikely or not _supported(evidence)
    if evidence.distance is Distance.SAME_CATEGORY and not evidence.namesakes:
        return False  # worth a question, until an answer has shown a namesake
    return unlikely and (evidence.known > 0 or evidence.rejected.strength >= SOME_TIE)


def _reason_for(evidence: Signals) -> str:
    if evidence.coauthors.people:
        return f"{plural(evidence.coauthors.people, 'co-author')} in common"
    if evidence.stated.people:
        return f"{plural(evidence.stated.people, 'co-author')} from their profile"
    if evidence.colleagues.people:
        return f"with {plural(evidence.colleagues.people, 'other author')} followed here"
    if evidence.indirect.people:
        return f"{plural(evidence.indirect.people, 'co-author')} from papers posted earlier"
    return "same affiliation" if evidence.affiliation else ""


def _reason_against(evidence: Signals) -> str:
    if evidence.rejected.people:
        return f"{plural(evidence.rejected.people, 'co-author')} from a rejected paper"
    if evidence.other_spelling:
        return "the name differs from that on their papers"
    if evidence.known and not _reason_for(evidence):
        elsewhere = evidence.distance is Distance.OTHER_FIELD
        return "another field, no co-author in common" if elsewhere else "no co-author in common"
    if evidence.vague:
        return "the name as printed fits others too"
    if evidence.namesakes:
        return "someone else has this name too"
    return "a common name" if evidence.common else "little else in common"
