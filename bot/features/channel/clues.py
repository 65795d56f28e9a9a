"""What free text names: commands, values, and the people, papers and subjects that are stored."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from bot.base.declarations import Command, Right
from bot.base.schedules import parse_schedule, parse_zone
from bot.commands.catalog import COMMANDS, SETTINGS
from bot.commands.context import Context
from bot.commands.parsing import command_like
from bot.errors import BadInput
from bot.features.channel.help import is_about_byline
from bot.features.reading_group.finding import titled
from bot.follows import following
from bot.messages import Call
from bot.papers import titles
from bot.papers.name_suggestions import is_subject, listed_as, titles_with
from bot.query.parser import plain_words
from bot.text.categories import parse_category
from bot.text.dois import find_ids
from bot.text.fillers import FILLERS, bare, readings, trimmed
from bot.text.folding import words
from storage.database import Tx
from storage.features import reading_groups
from storage.follows import follows
from storage.records import Paper

MOST_WORDS = 10  # of a request, in which a name is looked for
_HOUR = re.compile(r"\b\d\d?(?::\d\d(?: ?[ap]m)?| ?[ap]m)\b")
_DAILY_NUMBER = re.compile(r"\b(\d+) (?:\w+ )?(?:a|per|each) (?:day|digest)\b")
_WEEKLY = re.compile(r"\bonce (?:a|per) week\b|\bweekly$")
PERIOD = re.compile(r"(?i)\b(?:(?:this|last|past) (week|month)|yesterday)(?:['’]?s)?\b")
_REQUEST = re.compile(r"^(?:\S+ ){1,3}(?:me|us)\b ?")
PAPERS_ON = re.compile(r" papers? (?:on|about) ")
FOR_A_PAPER = ("bibtex", "diff", "similar", "why", "like", "queue", "vote", "present", "read")


class Known(NamedTuple):
    """A paper or a person, with the command that shows it."""

    command: str
    value: str


def commands_in(said: Sequence[str], *, slips: bool) -> dict[int, Command]:
    """Return the commands that the words name, by position. Only the first word may have a slip."""
    found: dict[int, Command] = {}
    content = [at for at, word in enumerate(said) if word not in FILLERS]
    for at in content:
        command = command_like(said[at], slips=slips and at == content[0])
        if said[at] == "like" and "i" not in said:  # "papers like this one"
            command = COMMANDS["similar"]
        if said[at] == "read" and "as" not in said:  # "let's read it", and not "mark it as read"
            command = COMMANDS["queue"]
        if command and command.name == "follow" and at and said[at - 1] == "stop":
            found[at - 1] = command = COMMANDS["unfollow"]
        if command := command or (COMMANDS["settings"] if said[at] in SETTINGS else None):
            found[at] = command
    return found


def by_value(tx: Tx, context: Context, text: str, named: Sequence[Command]) -> Call | None:
    """Return the command that a time of day, a daily number or a period calls for."""
    has_value = any(each.search(text) for each in (_HOUR, _WEEKLY, _DAILY_NUMBER, PERIOD))
    if not has_value or context.right < Right.READ or subject_within(tx, text):
        return None
    now = context.destination.schedule
    if hour := _HOUR.search(text):
        at = f"{hour[0]} {_zone_opening(text[hour.end() :])}".strip()
        if any(command.section == COMMANDS["meeting"].section for command in named):
            rhythm = ["every other"] * ("every other " in text)
            return call_with(COMMANDS["meeting"], " ".join([*rhythm, *_days_in(text), at]))
        days = _days_in(text) or _days_in(now)
        return Call.of("schedule", when=" ".join([*days, at]))
    if _WEEKLY.search(text) and COMMANDS["meeting"] not in named:
        return Call.of("schedule", when=" ".join(["weekly", *_HOUR.findall(now)]))
    if number := _DAILY_NUMBER.search(text):
        return Call.of("settings", picks=number[1])
    is_ours = {"i", "we"}.intersection(text.split()) or not trimmed(PERIOD.sub("", text))
    if (period := PERIOD.search(text)) and not named and is_ours:
        return Call.of("history", since={"week": "7d", "month": "30d", None: "2d"}[period[1]])
    return None


def _days_in(text: str) -> list[str]:
    """Return the words that are days of a schedule, such as "weekdays" or "mon to thu"."""
    days: list[str] = []
    said = text.split()
    for at, word in enumerate(said):
        with suppress(BadInput):
            parse_schedule(word, "UTC")  # a schedule by itself,
            parse_schedule(f"{word} 9:01", "UTC")  # and no time of day
            if days and said[at - 2] == days[-1] and _is_range(*said[at - 2 : at + 1]):
                days.append(said[at - 1])
            days.append(word)
    return days


def _is_range(*said: str) -> bool:
    with suppress(BadInput):
        return len(parse_schedule(" ".join(said), "UTC").days) > 2
    return False


def _zone_opening(text: str) -> str:
    """Return the time zone that the text opens with, so that an hour is not read in another."""
    said = text.removeprefix(" in ").split()
    for typed in (" ".join(said[:2]), " ".join(said[:1])) if said else ():
        try:
            return parse_zone(typed)
        except BadInput as error:
            # "PST" and "UTC+2" are kept for the command to refuse, with its advice.
            if "Did you mean" in str(error) or (" " not in typed and "offset" in str(error)):
                return typed
    return ""


def category_in(text: str) -> str:
    with suppress(BadInput):
        return "" if text.isalpha() else parse_category(text)  # "math" is also a word
    return ""


def subject_within(tx: Tx, text: str) -> str:
    """Return the longest run of two to four words that several stored titles have."""
    said = [bare(word) for word in text.split()][: 2 * MOST_WORDS]
    runs = (said[at : at + size] for size in (4, 3, 2) for at in range(len(said) - size + 1))
    phrases = (" ".join(run) for run in runs if FILLERS.isdisjoint(run))
    return next((phrase for phrase in phrases if is_subject(tx, phrase)), "")


def followed_in(tx: Tx, context: Context, text: str) -> str:
    """Return the longest name or topic on the list that the text holds."""
    everyone = follows.of(tx, context.address) if context.right >= Right.READ else []
    said = f" {' '.join(words(text))} "
    held = (each.title for each in everyone if f" {' '.join(words(each.title))} " in said)
    return max(held, key=len, default="")


def stopped_subject(tx: Tx, text: str) -> str:
    """Return the subject that is to stop. Empty if the text may be about the digests themselves."""
    subject = trimmed(after_request(text))
    return subject if not is_about_byline(subject) and is_subject(tx, subject) else ""


def asked_for(tx: Tx, text: str) -> str:
    """Reduce "… papers on X" to X and the words before it that no title has, such as names."""
    head, *tail = PAPERS_ON.split(text, maxsplit=1)
    if not (tail and trimmed(tail[0])):
        return text
    said = map(trimmed, after_request(head).split()[:MOST_WORDS])
    return " ".join(
        [*(word for word in said if word and not titles_with(tx, word)), trimmed(tail[0])]
    )


def after_request(text: str) -> str:
    """Drop the opening up to "me" or "us": "ping me" and "showing us" name nothing."""
    return _REQUEST.sub("", text)


def known_as(tx: Tx, context: Context, text: str) -> Known | None:
    """Return the person or the stored paper that the whole text names."""
    undated = PERIOD.sub("", text)
    if (core := trimmed(undated)) and context.right >= Right.READ:
        if ours := following.called(follows.of(tx, context.address), core):
            return Known("author", ours[0].title if len(ours) == 1 else core)
        # "Bo An" ends in a filler.
        short = (each for each in readings(undated) if each == core or len(each.split()) == 2)
        if name := next(filter(None, (listed_as(tx, each) for each in short)), ""):
            return Known("author", name)
    found = titles.stored_as(tx, text)
    return Known("paper", found[0].id) if len(found) == 1 else None


def queued_as(tx: Tx, context: Context, text: str, named: Sequence[Command]) -> Known | None:
    """Return the one queued paper with these words in its title, if a command for it is named."""
    if context.right < Right.READ or not any(each.name in FOR_A_PAPER for each in named):
        return None
    found = titled(reading_groups.queue_of(tx, context.address), text)
    is_paper = len(found) == 1 and find_ids(found[0].paper.id)
    return Known("paper", found[0].paper.id) if is_paper else None


def known_within(tx: Tx, context: Context, text: str) -> Known | None:
    """Return the one paper or person that two words in a row name, or else one word."""
    said = [trimmed(word) or word for word in text.split()]
    for size in (2, 1) if len(said) <= MOST_WORDS else ():
        runs = (" ".join(said[at : at + size]) for at in range(len(said) - size + 1))
        rare = (run for run in runs if run == trimmed(run) and not is_subject(tx, run))
        if len(found := {known for run in rare if (known := known_as(tx, context, run))}) == 1:
            return found.pop()
    return None


def is_personal(said: Sequence[str]) -> bool:
    """Whether the sentence is about the asker, and asks for no paper."""
    return not {"i", "we"}.isdisjoint(said) and {"paper", "papers"}.isdisjoint(said)


def misspelt(text: str, nearest: Sequence[Paper]) -> Known | None:
    """Return the one paper whose title or name is the text, but for a slip."""
    names = [replace(paper, title=paper.title.partition(":")[0]) for paper in nearest]
    meant = titles.meant_by(text, plain_words(text), [*nearest, *names], exact=False)
    return Known("paper", meant[0].id) if len({paper.id for paper in meant}) == 1 else None


def call_with(command: Command, value: str) -> Call:
    return Call.of(command.name, **{argument.name: value for argument in command.arguments[:1]})
