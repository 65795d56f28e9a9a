"""Is this paper by the person followed, or by a namesake? See docs/matching.md."""

from bot.authors.identity.census import Census, MemoryCensus
from bot.authors.identity.people import Person, is_rare, likely_people
from bot.authors.identity.records import Decision, Profile, Verdict, Work, work_of
from bot.authors.identity.verdicts import judge

__all__ = [
    "Census",
    "Decision",
    "MemoryCensus",
    "Person",
    "Profile",
    "Verdict",
    "Work",
    "is_rare",
    "judge",
    "likely_people",
    "work_of",
]
