"""Is this paper by the person followed, or by a namesake? See docs/decisions.md."""

from bot.authors.namesakes.frequencies import NameFrequencies
from bot.authors.namesakes.people import Namesake, is_rare, likely_people
from bot.authors.namesakes.records import (
    AuthoredPaper,
    Colleague,
    Decision,
    KnownPerson,
    Verdict,
    work_of,
)
from bot.authors.namesakes.verdicts import Judge, judge

__all__ = [
    "AuthoredPaper",
    "Colleague",
    "Decision",
    "Judge",
    "KnownPerson",
    "NameFrequencies",
    "Namesake",
    "Verdict",
    "is_rare",
    "judge",
    "likely_people",
    "work_of",
]
