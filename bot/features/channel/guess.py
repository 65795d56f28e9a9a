"""The likely thing for text that is no command.

It may hold a command's name, an id, a person, a title or a subject, and the stored papers tell
which. A guess only looks things up, for the one who asked. Anything else is offered as a button.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial
from heapq import nlargest

from bot.base.declarations import JSON, Command, Right
from bot.commands.arguments import NO_LINKS, checked, is_link, limited
from bot.commands.catalog import COMMANDS
from bot.commands.context import Context
from bot.commands.desk import load_handler
from bot.commands.rights import ADDS, just_for_me
from bot.features.channel import clues
from bot.features.channel.clues import Known
from bot.features.channel.help import commands_about, examples, is_about_byline
from bot.features.follows import described
from bot.features.follows.name_advice import EVERYONE, several_names
from bot.features.lookup.paper import RESULTS_PER_PAGE, results
from bot.messages import Button, Call, Card, Reply, line, note
from bot.papers.name_suggestions import is_subject, listed_as, nearly_listed_as, titles_with
from bot.papers.paper_cards import brief_card
from bot.query import parse_query
from bot.text.dois import find_ids
from bot.text.fillers import FILLERS, bare, trimmed
from bot.text.folding import clip, words
from storage.database import Tx
from storage.features import reading_groups
from storage.follows import follows
from storage.outbox import digests
from storage.records import Paper

_QUERY = re.compile(r"(?:^| )(?:-\w|(?:au|ti|abs|cat):\S)| OR ")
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
_FOR_A_PERSON = ("unfollow", "follow", "citations", "report", "link")
_UNDONE_BY = {"queue": "remove", "vote": "undo", "present": "undo"}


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
        return replace(card, lines=(*card.lines, *[why] * first.primary), buttons=(own, *others))
    return replace(card, buttons=(first, own, *others))


async def _likeliest(context: Context) -> Reply:
    text = context.call.text("text")
    core, said = trimmed(text), [bare(word) for word in text.split()]
    if not core or (len(core) == 1 and core.isascii() and core.isalpha()):  # "u" is no subject
        return await (_news(context) if _NEWS.intersection(said) else _run(context, Call("help")))
    if refs := find_ids(text):
        known = Known("paper", " ".join(map(str, refs)))
        return await _about(context, known, list(clues.commands_in(said, slips=True).values()))
    if any(map(is_link, said)):
        told = f"That link names no paper. {NO_LINKS}"
        return Reply((note(told, buttons=[Button("Queue it", Call.of("queue", id=core))]),))
    if _QUERY.search(text) or context.call.flag("page"):
        return await _run(context, Call.of("search", words=text, page=context.call.text("page")))
    limited(text)

    read = context.database.read
    named = clues.commands_in(said, slips=not await read(is_subject, core.split()[0]))
    others = " ".join(word for at, word in enumerate(text.split()) if at not in named)
    rest = trimmed(others)
    # "Papers on X" asks for several, even if X is the title of one. "I work on X" asks for a feed.
    has_subject = not {"on", "in", "about", "into", "study"}.isdisjoint(said)
    several = has_subject and "papers" in said
    is_feed = has_subject and not several and len(said) - 1 not in named
    if is_feed and (feed := described.offer(context, text)):
        return Reply((feed,))
    if not several and (whole := await read(clues.known_as, context, text)):
        return await _about(context, whole, [])
    if named and rest and (part := await read(clues.known_as, context, others)):
        return await _about(context, part, list(named.values()))
    if rest and (queued := await read(clues.queued_as, context, rest, list(named.values()))):
        return await _about(context, queued, list(named.values()))
    if not rest:
        if [*named.values()] == [COMMANDS["digest"]] and _NEWS.intersection(said):
            return await _news(context)
        return await _about_byline(context, said, list(named.values()))
    for subject in (text, core):
        if await read(is_subject, subject):
            return await _find(context, text, subject, several)
    if call := await read(clues.by_value, context, " ".join(said), list(named.values())):
        if call.command in _LOOK_UP:
            return await _run(context, call)
        picks = call.text("picks")
        return Reply((_offer_call(call, picks and f"At most {picks} picks a digest"),))
    start = min(at for at, word in enumerate(said) if word and word not in FILLERS)
    is_value = clues.category_in(rest) or rest.lower() in EVERYONE or not is_about_byline(rest)
    is_how_to = "how" in said and {"i", "we"}.intersection(said)
    opening = named.get(start)
    if opening and opening.name in ("follow", "unfollow"):
        # "Add" and "remove" are for the queue too, and a question about the list is no order.
        if other := next((each for each in named.values() if each.name == "queue"), None):
            if said[start] == "add":  # and not "subscribe to queue theory"
                return await _with_rest(context, other, rest)
        elif said[0] in ("who", "what", "which"):
            return await _run(context, Call("list"))
    if opening and opening.name != "help" and is_value and not is_how_to:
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


async def _about(context: Context, known: Known, named: Sequence[Command]) -> Reply:
    """Show a paper or a person, by the command that was named if it is one for them."""
    suited = clues.FOR_A_PAPER if known.command == "paper" else _FOR_A_PERSON
    if known.command == "author":  # to stop a person is to unfollow them
        named = [COMMANDS["unfollow"] if each.name == "pause" else each for each in named]
    command = next((each for each in named if each.name in suited), COMMANDS[known.command])
    here = await context.database.read(_already_here, context, known, named)
    if command.name in _LOOK_UP:
        shown = await _run(context, clues.call_with(command, known.value))
        is_card = command.name == known.command
        return replace(shown, cards=(*shown.cards, here)) if here and is_card else shown
    shown = await _run(context, clues.call_with(COMMANDS[known.command], known.value))
    if here and command.name in ADDS:
        offer = here
    elif COMMANDS["unfollow"] in named and (flag := _UNDONE_BY.get(command.name)):
        undo = Call(command.name, {"id": (known.value,), flag: ("1",)})
        offer = _offer_call(undo, "Take it out" if flag == "remove" else "Take it back")
    else:
        offer = _offer(command, known.value)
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
    if command.name in clues.FOR_A_PAPER and (found := await context.finder.by_title(rest)).exact:
        return await _about(context, Known("paper", found.papers[0].id), [command])
    whole, rest = rest, trimmed(rest)
    if command.name in _LOOK_UP and command.name != "why":  # which also opens a question
        return await _run(context, clues.call_with(command, rest))
    read = context.database.read
    if command.name in ("pause", "unfollow") and (
        title := await read(clues.followed_in, context, rest)
    ):
        return Reply((_offer(COMMANDS["unfollow"], title),))
    if command.name == "unfollow" and rest.lower() in EVERYONE:
        return Reply((_offer_call(Call("forget"), "Delete this list"),))
    if command.name == "follow" and (category := clues.category_in(rest)):
        return Reply((_offer_call(Call.of("topic", in_=category), f"Follow {category}"),))
    if command.name == "follow" and await read(is_subject, rest):
        command = COMMANDS["topic"]
    elif len(rest.split()) > 2 and (people := several_names(rest) or several_names(whole)):
        rest = "; ".join([await read(listed_as, name) or name for name in people])
    elif command.name == "pause" or (command.name in _FOR_A_PERSON and len(rest.split()) > 2):
        known = await read(clues.known_within, context, rest)
        if known and known.command == "author":
            return await _about(context, known, [command])
    if command.name == "follow" and whole.istitle() and whole.startswith(rest) and ";" not in rest:
        rest = whole.rstrip("?!,")  # "Jack Good" ends in a filler
    text = context.call.text("text")
    if command.name == "pause" and (subject := await read(clues.stopped_subject, rest)):
        return await _find(context, text, subject, several=True, unwanted=True)
    if command.name in (*_SHOW, *clues.FOR_A_PAPER):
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
    subject = (
        trimmed(clues.PERIOD.sub("", subject)) or subject
    )  # no paper has the words "last week"
    about = trimmed(clues.PERIOD.sub("", "".join(clues.PAPERS_ON.split(text, maxsplit=1)[1:])))
    topic = Button("Follow this topic", Call.of("topic", phrase=about or subject))
    first, _, after = subject.partition(" ")
    # "No more robotics" is a wish, and "no free lunch" is in a title.
    is_negated = first.lower() in _NEGATIONS and trimmed(after)
    if is_negated and not await read(titles_with, subject):
        subject, unwanted = trimmed(after), True
    if category := clues.category_in(subject):
        subject, several = f"cat:{category}", True
        topic = Button(f"Follow {category}", Call.of("topic", in_=category))
    search = Call.of("search", words=subject)
    instead = Button("Search instead", search)
    paper, trouble = (None, "") if several else await context.finder.titled(text)
    if paper:
        return _or_else(await _about(context, Known("paper", paper.id), ()), instead)
    query, named = parse_query(subject), list(clues.commands_in(said, slips=False).values())
    found = await context.finder.matching(query, trouble)
    if not found.exact and (shorter := await read(clues.asked_for, subject)) != subject:
        return await _find(context, text, shorter, several=True, unwanted=unwanted)
    # No paper has all the words: they may be a name with a slip, or some of them a name.
    may_name = not (several or found.exact)
    if may_name and (name := await read(nearly_listed_as, subject)):
        return _or_else(await _about(context, Known("author", name), named), instead)
    if may_name and (
        known := await read(clues.known_within, context, clues.after_request(subject))
    ):
        return _or_else(await _about(context, known, named), instead)
    # In a sentence, capitals are not typed with the care that they are in a search.
    found = await context.finder.or_nearest(parse_query(subject.lower()), found)
    if may_name and (known := clues.misspelt(subject, found.papers)):
        return _or_else(await _about(context, known, named), instead)
    buttons = [topic]
    if not found.exact:
        if within := await read(clues.subject_within, subject):
            if not found.papers and within != subject.lower():
                return await _find(context, text, within, several=True, unwanted=unwanted)
            buttons = [Button(f"Follow “{clip(within, 60)}”", Call.of("topic", phrase=within))]
        elif not {"today", "todays"}.isdisjoint(said) and "?" not in text and not named:
            return await _news(context)
        elif clues.is_personal(said) and commands_about(said, named):
            return await _about_byline(context, said, named)
        else:  # it may not be about papers at all
            asked = [Button("Status", Call("status")), Button("Help", Call("help"))]
            buttons = _views(named) or asked * ("?" in text)
    elif unwanted:
        ids = " ".join(paper.id for paper in found.papers[:DISLIKED])
        buttons = [Button("Fewer like these", Call.of("like", id=ids, less=True))]
    summary, *shown = results(search, found).cards
    is_recent = clues.PERIOD.search(" ".join(said)) or (
        _NEWS.intersection(said).difference(words(subject)) and "paper" not in said
    )
    if is_recent and found.exact and len(found.papers) > RESULTS_PER_PAGE and not unwanted:
        newest = nlargest(RESULTS_PER_PAGE, found.papers, key=partial(_recency, subject))
        summary = note(f"The newest of {len(found.papers)} matches for “{subject}”.")
        shown = [*map(brief_card, newest), note(buttons=[Button("All matches", search)])]
    return Reply((replace(summary, buttons=tuple(buttons)), *shown))


def _recency(subject: str, paper: Paper) -> tuple[object, ...]:
    """Order by date, but within a month put the titles with the subject before passing mentions."""
    title = " ".join(words(paper.title))
    return paper.order[:2], all(w.removesuffix("s") in title for w in words(subject)), paper.order


def _or_else(shown: Reply, *readings: Button) -> Reply:
    """Follow the best guess with buttons for the other things that may have been meant."""
    others = note("Did you mean something else?", buttons=readings)
    return replace(shown, cards=(*shown.cards, others)) if readings else shown


def _offer(command: Command, value: str, *others: Button) -> Card:
    return _offer_call(clues.call_with(command, value), "", *others)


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
