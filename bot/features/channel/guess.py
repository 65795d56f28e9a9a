"""The likely thing for text that is no command.

It may hold a command's name, an id, a person, a title or a subject, and the stored papers tell
which. A guess only looks things up, for the one who asked. Anything else is offered as a button.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from heapq import nlargest
from typing import NamedTuple

from bot.base.declarations import JSON, Command, Right
from bot.base.schedules import parse_schedule
from bot.commands.arguments import NO_LINKS, checked, is_link, limited
from bot.commands.catalog import COMMANDS, SETTINGS
from bot.commands.context import Context
from bot.commands.desk import load_handler
from bot.commands.parsing import command_like
from bot.commands.rights import ADDS, just_for_me
from bot.errors import BadInput
from bot.features.channel.help import commands_about, examples, is_about_byline
from bot.features.follows import described
from bot.features.follows.name_advice import EVERYONE, several_names
from bot.features.lookup.paper import RESULTS_PER_PAGE, results
from bot.features.reading_group.finding import titled
from bot.follows import following
from bot.messages import Button, Call, Card, Reply, line, note
from bot.papers import titles
from bot.papers.name_suggestions import is_subject, listed_as, nearly_listed_as, titles_with
from bot.papers.paper_cards import brief_card
from bot.query import parse_query
from bot.query.parser import plain_words
from bot.text.categories import parse_category
from bot.text.dois import find_ids
from bot.text.fillers import FILLERS, bare, readings, trimmed
from bot.text.folding import clip, words
from storage.database import Tx
from storage.features import reading_groups
from storage.follows import follows
from storage.outbox import digests
from storage.records import Paper

MOST_WORDS = 10  # of a request, in which a name is looked for
_QUERY = re.compile(r"(?:^| )(?:-\w|(?:au|ti|abs|cat):\S)| OR ")
_HOUR = re.compile(r"\b\d\d?(?::\d\d(?: ?[ap]m)?| ?[ap]m)\b")
_DAILY_NUMBER = re.compile(r"\b(\d+) (?:\w+ )?(?:a|per|each) (?:day|digest)\b")
_WEEKLY = re.compile(r"\bonce (?:a|per) week\b|\bweekly$")
_PERIOD = re.compile(r"\b(?:this|last|past) (week|month)(?:['’]?s)?\b")
_REQUEST = re.compile(r"^(?:\S+ ){1,3}(?:me|us)\b ?")
_PAPERS_ON = re.compile(r" papers? (?:on|about) ")
_NEWS = frozenset({"new", "latest", "recent", "today", "todays"})
_NEGATIONS = ("no", "less", "fewer")
DISLIKED = 3  # of the papers on an unwanted subject

# The commands that only show something: whatever they are given, or when they are given nothing.
_LOOK_UP = ("paper", "author", "search", "bibtex", "diff", "similar", "why", "history", "report")
_SHOW = ("list", "status", "queue", "settings", "schedule", "meeting", "taste", "review", "history")
_SHOWN_BY = {
    **{"follow": "list", "topic": "list", "unfollow": "list"},
    **{"present": "meeting", "vote": "queue", "why": "status"},
}
_FOR_A_PAPER = ("bibtex", "diff", "similar", "why", "like", "queue", "vote", "present", "read")
_FOR_A_PERSON = ("unfollow", "follow", "citations", "report", "link")


class Known(NamedTuple):
    """A paper or a person, with the command that shows it."""

    command: str
    value: str


async def guess(context: Context) -> Reply:
    reply = await _likeliest(context)
    is_shared = context.in_chat and not context.request.direct
    if not (reply.cards and is_shared and context.right >= Right.READ):
        return reply
    return replace(reply, cards=(_with_own_list(context, reply.cards[0]), *reply.cards[1:]))


def _with_own_list(context: Context, card: Card) -> Card:
    """Beside an offer to add to the channel's list, offer the same for the member's own.

    It takes the other's place for a member who may not change the channel's.
    """
    if not (card.buttons and (call := card.buttons[0].call)) or call.command not in ADDS:
        return card
    if call.flag("me") or call.flag("remove"):
        return card
    first, *others = card.buttons
    own = just_for_me(call)
    if context.right < COMMANDS[call.command].right:
        own = replace(first, label=f"{clip(first.label, 60)}, just for me", call=own.call)
        why = line("You may not change this channel's list, but you can keep your own.")
        return replace(card, lines=(*card.lines, why), buttons=(own, *others))
    return replace(card, buttons=(first, own, *others))


async def _likeliest(context: Context) -> Reply:
    text = context.call.text("text")
    core, said = trimmed(text), [bare(word) for word in text.split()]
    if not core or (len(core) == 1 and core.isascii() and core.isalpha()):  # "u" is no subject
        return await (_news(context) if _NEWS.intersection(said) else _run(context, Call("help")))
    if refs := find_ids(text):
        known = Known("paper", " ".join(map(str, refs)))
        return await _about(context, known, list(_commands_in(said, slips=True).values()))
    if any(map(is_link, said)):
        told = f"That link names no paper. {NO_LINKS}"
        return Reply((note(told, buttons=[Button("Queue it", Call.of("queue", id=core))]),))
    if _QUERY.search(text) or context.call.flag("page"):
        return await _run(context, Call.of("search", words=text, page=context.call.text("page")))
    limited(text)

    read = context.database.read
    named = _commands_in(said, slips=not await read(is_subject, core.split()[0]))
    others = " ".join(word for at, word in enumerate(text.split()) if at not in named)
    rest = trimmed(others)
    # "Papers on X" asks for several, even if X is the title of one. "I work on X" asks for a feed.
    has_subject = not {"on", "in", "about", "into", "study"}.isdisjoint(said)
    several = has_subject and "papers" in said
    is_feed = has_subject and not several and len(said) - 1 not in named
    if is_feed and (feed := described.offer(context, text)):
        return Reply((feed,))
    if not several and (whole := await read(_known, context, text)):
        return await _about(context, whole, [])
    if named and rest and (part := await read(_known, context, others)):
        return await _about(context, part, list(named.values()))
    if rest and (queued := await read(_queued_as, context, rest, list(named.values()))):
        return await _about(context, queued, list(named.values()))
    if not rest:
        if [*named.values()] == [COMMANDS["digest"]] and _NEWS.intersection(said):
            return await _news(context)
        return await _about_byline(context, said, list(named.values()))
    for subject in (text, core):
        if await read(is_subject, subject):
            return await _find(context, text, subject, several)
    if call := await read(_by_value, context, " ".join(said), list(named.values())):
        if call.command in _LOOK_UP:
            return await _run(context, call)
        picks = call.text("picks")
        return Reply((_offer_call(call, picks and f"At most {picks} picks a digest"),))
    start = min(at for at, word in enumerate(said) if word and word not in FILLERS)
    is_value = _category(rest) or rest.lower() in EVERYONE or not is_about_byline(rest)
    is_how_to = "how" in said and {"i", "we"}.intersection(said)
    if (opening := named.get(start)) and opening.name != "help" and is_value and not is_how_to:
        after = text.split()[start + 1 + (named.get(start + 1) == opening) :]
        return await _with_rest(context, opening, " ".join(after))
    is_ours = named or {"i", "we", "you", "my", "our"}.intersection(said)
    if not several and (is_how_to or (is_ours and is_about_byline(rest))):
        return await _about_byline(context, said, list(named.values()))
    return await _find(context, text, rest if opening else core, several)


async def _news(context: Context) -> Reply:
    """Show what is waiting for the next digest, or else what the last one had."""
    waiting = await _run(context, Call.of("digest", preview=True))
    if not (last := await context.database.read(digests.last, context.address)):
        return waiting
    posted = Call.of(
        "history", since=f"{max(0, (context.now - last[1]) // timedelta(hours=1)) + 1}h"
    )
    if (waiting.data and waiting.data["entries"]) or context.call.flag("json"):
        return _or_else(waiting, Button("Last digest", posted))
    shown = await _run(context, posted)
    return replace(shown, cards=(*shown.cards, *waiting.cards))


def _commands_in(said: Sequence[str], *, slips: bool) -> dict[int, Command]:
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


def _by_value(tx: Tx, context: Context, text: str, named: Sequence[Command]) -> Call | None:
    """Return the command that a time of day, a daily number or a period calls for."""
    has_value = any(each.search(text) for each in (_HOUR, _WEEKLY, _DAILY_NUMBER, _PERIOD))
    if not has_value or context.right < Right.READ or _subject_within(tx, text):
        return None
    now = context.destination.schedule
    if hour := _HOUR.search(text):
        if any(command.section == COMMANDS["meeting"].section for command in named):
            return _call(COMMANDS["meeting"], " ".join([*_days_in(text), hour[0]]))
        days = _days_in(text) or _days_in(now)
        return Call.of("schedule", when=" ".join([*days, hour[0]]))
    if _WEEKLY.search(text) and COMMANDS["meeting"] not in named:
        return Call.of("schedule", when=" ".join(["weekly", *_HOUR.findall(now)]))
    if number := _DAILY_NUMBER.search(text):
        return Call.of("settings", picks=number[1])
    is_ours = {"i", "we"}.intersection(text.split()) or not trimmed(_PERIOD.sub("", text))
    if (period := _PERIOD.search(text)) and not named and is_ours:
        return Call.of("history", since="7d" if period[1] == "week" else "30d")
    return None


def _days_in(text: str) -> list[str]:
    """Return the words that are days of a schedule, such as "weekdays" or "thu"."""
    days = []
    for word in text.split():
        with suppress(BadInput):
            parse_schedule(word, "UTC")  # a schedule by itself,
            parse_schedule(f"{word} 9:01", "UTC")  # and no time of day
            days.append(word)
    return days


def _category(text: str) -> str:
    with suppress(BadInput):
        return "" if text.isalpha() else parse_category(text)  # "math" is also a word
    return ""


def _subject_within(tx: Tx, text: str) -> str:
    """Return the longest run of two to four words that several stored titles have."""
    said = [bare(word) for word in text.split()][: 2 * MOST_WORDS]
    runs = (said[at : at + size] for size in (4, 3, 2) for at in range(len(said) - size + 1))
    phrases = (" ".join(run) for run in runs if FILLERS.isdisjoint(run))
    return next((phrase for phrase in phrases if is_subject(tx, phrase)), "")


def _followed_in(tx: Tx, context: Context, text: str) -> str:
    """Return the longest name or topic on the list that the text holds."""
    everyone = follows.of(tx, context.address) if context.right >= Right.READ else []
    said = f" {' '.join(words(text))} "
    held = (each.title for each in everyone if f" {' '.join(words(each.title))} " in said)
    return max(held, key=len, default="")


def _stopped_subject(tx: Tx, text: str) -> str:
    """Return the subject that is to stop. Empty if the text may be about the digests themselves."""
    subject = trimmed(_after_request(text))
    return subject if not is_about_byline(subject) and is_subject(tx, subject) else ""


def _asked_for(tx: Tx, text: str) -> str:
    """Reduce "… papers on X" to X and the words before it that no title has, such as names."""
    head, *tail = _PAPERS_ON.split(text, maxsplit=1)
    if not (tail and trimmed(tail[0])):
        return text
    said = map(trimmed, _after_request(head).split()[:MOST_WORDS])
    return " ".join(
        [*(word for word in said if word and not titles_with(tx, word)), trimmed(tail[0])]
    )


def _after_request(text: str) -> str:
    """Drop the opening up to "me" or "us": "ping me" and "showing us" name nothing."""
    return _REQUEST.sub("", text)


def _known(tx: Tx, context: Context, text: str) -> Known | None:
    """Return the person or the stored paper that the whole text names."""
    undated = _PERIOD.sub("", text)
    if (core := trimmed(undated)) and context.right >= Right.READ:
        if ours := following.called(follows.of(tx, context.address), core):
            return Known("author", ours[0].title if len(ours) == 1 else core)
        # "Bo An" ends in a filler.
        short = (each for each in readings(undated) if each == core or len(each.split()) == 2)
        if name := next(filter(None, (listed_as(tx, each) for each in short)), ""):
            return Known("author", name)
    found = titles.stored_as(tx, text)
    return Known("paper", found[0].id) if len(found) == 1 else None


def _queued_as(tx: Tx, context: Context, text: str, named: Sequence[Command]) -> Known | None:
    """Return the one queued paper with these words in its title, if a command for it is named."""
    if context.right < Right.READ or not any(each.name in _FOR_A_PAPER for each in named):
        return None
    found = titled(reading_groups.queue_of(tx, context.address), text)
    is_paper = len(found) == 1 and find_ids(found[0].paper.id)
    return Known("paper", found[0].paper.id) if is_paper else None


def _known_within(tx: Tx, context: Context, text: str) -> Known | None:
    """Return the one paper or person that two words in a row name, or else one word."""
    said = [trimmed(word) or word for word in text.split()]
    for size in (2, 1) if len(said) <= MOST_WORDS else ():
        runs = (" ".join(said[at : at + size]) for at in range(len(said) - size + 1))
        rare = (run for run in runs if run == trimmed(run) and not is_subject(tx, run))
        if len(found := {known for run in rare if (known := _known(tx, context, run))}) == 1:
            return found.pop()
    return None


async def _about(context: Context, known: Known, named: Sequence[Command]) -> Reply:
    """Show a paper or a person, by the command that was named if it is one for them."""
    suited = _FOR_A_PAPER if known.command == "paper" else _FOR_A_PERSON
    if known.command == "author":  # to stop a person is to unfollow them
        named = [COMMANDS["unfollow"] if each.name == "pause" else each for each in named]
    command = next((each for each in named if each.name in suited), COMMANDS[known.command])
    here = await context.database.read(_already_here, context, known, named)
    if command.name in _LOOK_UP:
        shown = await _run(context, _call(command, known.value))
        is_card = command.name == known.command
        return replace(shown, cards=(*shown.cards, here)) if here and is_card else shown
    shown = await _run(context, _call(COMMANDS[known.command], known.value))
    offer = here if here and command.name in ADDS else _offer(command, known.value)
    return replace(shown, cards=(offer, replace(shown.cards[0], buttons=())))


def _already_here(tx: Tx, context: Context, known: Known, named: Sequence[Command]) -> Card | None:
    """Say that a person is followed or a paper is queued, and offer what is left to do."""
    if context.right < Right.READ:
        return None
    value = known.value
    if known.command == "author":
        if all(each.title != value for each in follows.of(tx, context.address)):
            return None
        own = just_for_me(Call.of("follow", name=value))
        is_shared = context.in_chat and not context.request.direct
        buttons = [replace(own, label="Also by direct message")] * is_shared
        return note(f"{value} is on this list.", buttons=buttons)
    if not ((found := reading_groups.get(tx, context.address, value)) and found.queued):
        return None
    buttons = [
        Button("Vote", Call.of("vote", id=value)),
        Button("Mark as read", Call.of("read", id=value)),
        Button("Take it out", Call.of("queue", id=value, remove=True)),
    ]
    is_unwanted = COMMANDS["unfollow"] in named  # as "remove" and "delete" are read
    return note("It is in the queue.", buttons=buttons[::-1] if is_unwanted else buttons)


async def _with_rest(context: Context, command: Command, rest: str) -> Reply:
    """Answer text that opens with a command, where the rest is no known paper or person."""
    if command.name in _FOR_A_PAPER and (paper := (await context.finder.titled(rest)).known):
        return await _about(context, Known("paper", paper.id), [command])
    whole, rest = rest, trimmed(rest)
    if command.name in _LOOK_UP and command.name != "why":  # which also opens a question
        return await _run(context, _call(command, rest))
    read = context.database.read
    if command.name in ("pause", "unfollow") and (title := await read(_followed_in, context, rest)):
        return Reply((_offer(COMMANDS["unfollow"], title),))
    if command.name == "unfollow" and rest.lower() in EVERYONE:
        return Reply((_offer_call(Call("forget"), "Delete this list"),))
    if command.name == "follow" and (category := _category(rest)):
        return Reply((_offer_call(Call.of("topic", in_=category), f"Follow {category}"),))
    if command.name == "follow" and await read(is_subject, rest):
        command = COMMANDS["topic"]
    elif len(rest.split()) > 2 and (people := several_names(rest) or several_names(whole)):
        rest = "; ".join([await read(listed_as, name) or name for name in people])
    elif command.name == "pause" or (command.name in _FOR_A_PERSON and len(rest.split()) > 2):
        known = await read(_known_within, context, rest)
        if known and known.command == "author":
            return await _about(context, known, [command])
    text = context.call.text("text")
    if command.name == "pause" and (subject := await read(_stopped_subject, rest)):
        return await _find(context, text, subject, several=True, unwanted=True)
    if command.name in (*_SHOW, *_FOR_A_PAPER):
        return await _find(context, text, trimmed(text))
    search = Button("Search instead", Call.of("search", words=trimmed(text)))
    offer = _offer(command, rest, search)
    return Reply((offer, examples(context, "For example", [command])))


async def _about_byline(context: Context, said: Sequence[str], named: Sequence[Command]) -> Reply:
    """Show what a question about Byline asks for, or else the commands that would do it."""
    if not (likely := commands_about(said, named)):
        return await _run(context, Call("help"))
    best, views = likely[0], _views(likely)
    if "how" not in said:
        if (name := _SHOWN_BY.get(best.name, best.name)) in (*_SHOW, "help"):
            others = [view for view in views if view.call != Call(name)]
            return _or_else(await _run(context, Call(name)), *others)
        if not best.arguments:
            return Reply((_offer(best, ""), examples(context, "For example", likely)))
    return Reply((replace(examples(context, "Try one of these", likely), buttons=tuple(views)),))


def _views(commands: Sequence[Command]) -> list[Button]:
    """Return a button for each thing that these commands show or change."""
    names = dict.fromkeys(_SHOWN_BY.get(command.name, command.name) for command in commands)
    return [Button(name.capitalize(), Call(name)) for name in names if name in _SHOW]


async def _find(
    context: Context, text: str, subject: str, several: bool = False, unwanted: bool = False
) -> Reply:
    """Show the paper with this title, or else search for the subject."""
    read, said = context.database.read, [bare(word) for word in text.split()]
    subject = trimmed(_PERIOD.sub("", subject)) or subject  # no paper has the words "last week"
    about = trimmed(_PERIOD.sub("", "".join(_PAPERS_ON.split(text, maxsplit=1)[1:])))
    topic = Button("Follow this topic", Call.of("topic", phrase=about or subject))
    first, _, after = subject.partition(" ")
    # "No more robotics" is a wish, and "no free lunch" is in a title.
    is_negated = first.lower() in _NEGATIONS and trimmed(after)
    if is_negated and not await read(titles_with, subject):
        subject, unwanted = trimmed(after), True
    if category := _category(subject):
        subject, several = f"cat:{category}", True
        topic = Button(f"Follow {category}", Call.of("topic", in_=category))
    search = Call.of("search", words=subject)
    instead = Button("Search instead", search)
    paper, trouble = (None, "") if several else await context.finder.titled(text)
    if paper:
        return _or_else(await _about(context, Known("paper", paper.id), ()), instead)
    query, named = parse_query(subject), list(_commands_in(said, slips=False).values())
    found = await context.finder.matching(query, trouble)
    if not found.exact and (shorter := await read(_asked_for, subject)) != subject:
        return await _find(context, text, shorter, several=True, unwanted=unwanted)
    # No paper has all the words: they may be a name with a slip, or some of them a name.
    may_name = not (several or found.exact)
    if may_name and (name := await read(nearly_listed_as, subject)):
        return _or_else(await _about(context, Known("author", name), named), instead)
    if may_name and (known := await read(_known_within, context, _after_request(subject))):
        return _or_else(await _about(context, known, named), instead)
    found = await context.finder.or_nearest(query, found)
    if may_name and (known := _misspelt(subject, found.papers)):
        return _or_else(await _about(context, known, named), instead)
    buttons = [topic]
    if not found.exact:
        if within := await read(_subject_within, subject):
            buttons = [Button(f"Follow “{clip(within, 60)}”", Call.of("topic", phrase=within))]
        elif _is_personal(said) and commands_about(said, named):
            return await _about_byline(context, said, named)
        else:  # it may not be about papers at all
            asked = [Button("Status", Call("status")), Button("Help", Call("help"))]
            buttons = _views(named) or asked * ("?" in text)
    elif unwanted:
        ids = " ".join(paper.id for paper in found.papers[:DISLIKED])
        buttons = [Button("Fewer like these", Call.of("like", id=ids, less=True))]
    summary, *shown = results(search, found).cards
    is_recent = _PERIOD.search(" ".join(said)) or (
        _NEWS.intersection(said).difference(words(subject)) and "paper" not in said
    )
    if is_recent and found.exact and len(found.papers) > RESULTS_PER_PAGE and not unwanted:
        newest = nlargest(RESULTS_PER_PAGE, found.papers, key=partial(_recency, subject))
        summary = note(f"The newest of {len(found.papers)} matches for “{subject}”.")
        shown = [*map(brief_card, newest), note(buttons=[Button("All matches", search)])]
    return Reply((replace(summary, buttons=tuple(buttons)), *shown))


def _is_personal(said: Sequence[str]) -> bool:
    """Whether the sentence is about the asker, and asks for no paper."""
    return not {"i", "we"}.isdisjoint(said) and {"paper", "papers"}.isdisjoint(said)


def _recency(subject: str, paper: Paper) -> tuple[object, ...]:
    """Order by date, but within a month put the titles with the subject before passing mentions."""
    title = " ".join(words(paper.title))
    return paper.order[:2], all(w.removesuffix("s") in title for w in words(subject)), paper.order


def _misspelt(text: str, nearest: Sequence[Paper]) -> Known | None:
    """Return the one paper whose title or name is the text, but for a slip."""
    names = [replace(paper, title=paper.title.partition(":")[0]) for paper in nearest]
    meant = titles.meant_by(text, plain_words(text), [*nearest, *names], exact=False)
    return Known("paper", meant[0].id) if len({paper.id for paper in meant}) == 1 else None


def _or_else(shown: Reply, *readings: Button) -> Reply:
    """Follow the best guess with buttons for the other things that may have been meant."""
    return replace(shown, cards=(*shown.cards, note(buttons=readings))) if readings else shown


def _call(command: Command, value: str) -> Call:
    return Call.of(command.name, **{argument.name: value for argument in command.arguments[:1]})


def _offer(command: Command, value: str, *others: Button) -> Card:
    return _offer_call(_call(command, value), "", *others)


def _offer_call(call: Call, label: str, *others: Button) -> Card:
    label = label or " ".join([call.command.capitalize(), *map(call.text, call.values)])
    return note(
        f"Did you mean {call.command}? Nothing was changed yet.",
        buttons=[Button(clip(label, 70), call, primary=True), *others],
    )


async def _run(context: Context, call: Call) -> Reply:
    command = COMMANDS[call.command]
    context.require(command.right)
    if JSON in command.options and context.call.flag("json"):
        call = Call(call.command, {**call.values, "json": ("1",)})
    request = replace(context.request, call=checked(call, command))
    return await load_handler(command.handler)(replace(context, request=request))
