"""Deciding sure, ask or skip, from the model's probability and rules that override it."""

from collections.abc import Sequence
from dataclasses import replace

from bot.authors.namesakes.evidence import Gatherer, Signals
from bot.authors.namesakes.frequencies import NameFrequencies
from bot.authors.namesakes.model import LogisticModel, shipped
from bot.authors.namesakes.rarity import CROWDED
from bot.authors.namesakes.records import AuthoredPaper, Colleague, Decision, KnownPerson, Verdict
from bot.authors.namesakes.ties import NO_TIE, SOME_TIE, TEAM, Tie
from bot.authors.namesakes.topics import Distance
from bot.text.folding import plural

_SURE, _PROBABLE, _DOUBTFUL = 0.88, 0.5, 0.15  # the least probability of each verdict
_SURE_ALONE = 0.75  # for a rare name with no co-author to show
_RIVALS = 3  # untied papers that show others of the name at work in a category
_CROWD = 30  # the same, where at most one of the person's papers is known
_FAINT_TIE = 0.15  # one co-author of any name, in a list of ordinary length
_UNCOMMON_TIE = 0.6  # one co-author whose name is not common
_LONG_LIST = 4  # the most by which a long author list raises the tie that is needed
_FIRM_BRIDGE = Tie(1, 1.0)
_COLLABORATION = Verdict(Decision.SURE, 1.0, "a collaboration has no namesakes")


class Judge:
    """Decides which papers are one person's. Reuse it, since setting it up costs the most."""

    def __init__(self, profile: KnownPerson, frequencies: NameFrequencies) -> None:
        self.profile = profile
        self._gatherer = Gatherer(profile, frequencies)

    def verdict(self, work: AuthoredPaper, colleagues: Sequence[Colleague] = ()) -> Verdict:
        """Decide whether a work is the person's. One that lacks the name is skipped."""
        profile = self.profile
        if any(each.id == work.id for each in profile.rejected):
            return Verdict(Decision.SKIP, 0.0, "marked as someone else's")
        if any(each.id == work.id for each in profile.known):
            return Verdict(Decision.SURE, 1.0, "known to be theirs")
        if profile.name.collective:
            return _COLLABORATION
        signature = work.signature(profile.name)
        if signature is None:
            return Verdict(Decision.SKIP, 0.0, "no author of that name")
        if signature.author.name.collective:  # followed as "Belle II", which could be a person
            return _COLLABORATION
        gatherer, model = self._gatherer, shipped()
        evidence = gatherer.signals(work, signature, colleagues)
        if (verdict := decide(evidence, model)).decision is Decision.SURE:
            return verdict  # the costly signals cannot lower it
        evidence = replace(evidence, subject=gatherer.subject(work))
        verdict = decide(evidence, model)
        if verdict.posted or not decide(replace(evidence, bridged=_FIRM_BRIDGE), model).posted:
            return verdict  # which spares a search of the index
        return decide(replace(evidence, bridged=gatherer.bridged(work)), model)


def judge(profile: KnownPerson, work: AuthoredPaper, frequencies: NameFrequencies) -> Verdict:
    """Decide about a single paper."""
    return Judge(profile, frequencies).verdict(work)


def decide(evidence: Signals, model: LogisticModel) -> Verdict:
    probability = model.probability(evidence)
    if _is_sure(evidence, model, probability):
        return Verdict(Decision.SURE, probability, _reason_for(evidence) or "an uncommon name")
    # Where initials are printed the co-authors' are too, and the model makes too little of them.
    against = evidence.rejected.people or evidence.other_spelling
    vouched = evidence.vouched and evidence.direct >= SOME_TIE and not against
    if probability < _DOUBTFUL and _knows_enough(evidence) and not vouched:
        return Verdict(Decision.SKIP, probability, _reason_against(evidence))
    # Everyone in a field has a like subject, so that never posts a name with many bearers.
    telling = not evidence.unchosen and (evidence.distinctive or evidence.commonness < CROWDED)
    enough = _is_tied(evidence) or (evidence.known > 0 and telling)
    reason = ", but ".join(filter(None, [_reason_for(evidence), _reason_against(evidence)]))
    return Verdict(
        Decision.ASK, probability, reason, vouched or (enough and probability >= _PROBABLE)
    )


def _knows_enough(evidence: Signals) -> bool:
    """Whether more than a guess at the name's commonness speaks for a namesake."""
    # Under a less common name, an option that was not chosen is often the person's other team.
    unchosen = evidence.unchosen and evidence.commonness >= CROWDED
    if unchosen or evidence.rejected.strength >= SOME_TIE:
        return True
    if evidence.distance is Distance.SAME_CATEGORY and not evidence.other_spelling:
        # Against a single paper, a prolific person's own other teams look like rivals.
        least = _RIVALS if evidence.theirs > 1 else _CROWD
        return evidence.namesakes > 0 or evidence.rivals >= least
    return evidence.known > 0


def _is_tied(evidence: Signals) -> bool:
    tie = max(evidence.direct, evidence.circle.strength, evidence.bridged.strength)
    return tie >= _FAINT_TIE or evidence.affiliation.ordinary + evidence.affiliation.giant > 0


def _is_sure(evidence: Signals, model: LogisticModel, probability: float) -> bool:
    if evidence.vague:
        # The other follows may be initials too, and two guesses do not confirm each other.
        evidence = replace(evidence, colleagues=NO_TIE)
        probability = model.probability(evidence)
    # A company's report lists so many that it will name a few of anyone's co-authors.
    firm = SOME_TIE * min(max(1, evidence.authors / TEAM), _LONG_LIST)
    tied = max(evidence.direct, evidence.anchored.strength) >= firm
    if probability >= _SURE and (tied or evidence.affiliation.ordinary):
        return True
    if evidence.other_spelling:
        return False
    astray = evidence.common and evidence.distance is Distance.OTHER_FIELD
    if evidence.group.strength >= max(firm, evidence.rejected.strength, astray * _UNCOMMON_TIE):
        return True
    if evidence.familiar and evidence.rejected.strength < evidence.direct:
        return True
    # What is left is a rare name, printed in full, with no sign of a second bearer.
    if evidence.vague or evidence.common or evidence.distance is Distance.OTHER_FIELD:
        return False
    return not evidence.known or probability >= _SURE_ALONE


def _reason_for(evidence: Signals) -> str:
    if evidence.coauthors.people:
        return f"{plural(evidence.coauthors.people, 'co-author')} in common"
    if evidence.stated.people:
        return f"{plural(evidence.stated.people, 'co-author')} from their profile"
    if evidence.colleagues.people:
        return f"with {plural(evidence.colleagues.people, 'other author')} followed here"
    if evidence.circle.people:
        return f"{plural(evidence.circle.people, 'co-author')} from their team's other papers"
    if evidence.affiliation.ordinary or evidence.affiliation.giant:
        return "same affiliation"
    if evidence.bridged.people:
        return f"with {plural(evidence.bridged.people, 'co-author')} of their co-authors"
    return ""


def _reason_against(evidence: Signals) -> str:
    if evidence.rejected.people:
        return f"{plural(evidence.rejected.people, 'co-author')} from a rejected paper"
    if evidence.unchosen:
        return "by someone who was offered and not chosen"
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
