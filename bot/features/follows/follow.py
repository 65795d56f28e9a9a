"""`follow`: it takes effect at once, and any question about namesakes comes afterwards."""

import re
from collections.abc import Container, Sequence
from dataclasses import replace

from bot.authors.names import parse_name
from bot.authors.typed import speaker_and_group
from bot.commands.arguments import Unclear, categories_in, names_in, with_value
from bot.commands.context import Context
from bot.commands.naming import refs_named
from bot.errors import BadInput, BylineError, Failure
from bot.features.channel.roles import Ping
from bot.features.follows.adding import VERBS, add_typed
from bot.features.follows.name_advice import (
    name_to_follow,
    nothing_found,
    several_names,
    what_was_meant,
)
from bot.features.questions import choosing
from bot.follows.drafts import ResultKind
from bot.follows.watchlists.cells import OPENALEX_AUTHOR, ORCID, read_orcid
from bot.identity.learning import learn
from bot.messages import Button, Call, Card, Reply, Tone, note
from bot.papers import cards, index
from bot.text.tex import readable
from storage.database import Tx
from storage.follows import follows
from storage.papers import papers
from storage.records import Evidence, Follow, Wish

INTRODUCED = 3  # with more names than this, arXiv is asked in the background

_AUTHOR_PAGE = re.compile(r"\S*arxiv\.org/a/\S+|[a-z_]+_[a-z]_\d+")


async def follow(context: Context) -> Reply:
    call = context.call
    names = [name for typed in names_in(call) for name in speaker_and_group(typed)]
    if len(names) > 1 and any(map(call.flag, ("as", "paper", "this-is-me"))):
        raise BadInput("The options as, paper and this-is-me are about one person. Give one name.")
    certain = len(names) > 1 or any(map(call.flag, ("paper", "anyone", "reset")))
    if not certain and (offer := await what_was_meant(context, names[0])):
        return Reply((offer,), exit_status=BadInput.exit_status)
    ping = await Ping.asked(context)
    theirs = await refs_named(context, "paper", changes=True)
    template = Wish(
        name="",
        label=call.text("as"),
        group=call.text("group"),
        categories=categories_in(call),
        anyone=call.flag("anyone"),
        member=context.request.user if call.flag("this-is-me") else "",
        known=tuple([await context.finder.own_id(ref) for ref in theirs]),
    )
    wishes = [await _wish(context, template, name) for name in names]
    offered = await choosing.were_offered(context)
    results = await add_typed(context, wishes, ping)
    people = [person for _, person in results]
    summary = [
        f"{verb} {'; '.join(_described(g.follow) for g in results if g.result is result)}."
        for result, verb in VERBS.items()
        if any(g.result is result for g in results)
    ]
    if not (_is_choice(context) and template.known):  # many answers would fill the channel
        context.announcements += [text for text in summary if not text.startswith("Already")]
    if ping:
        summary.append(ping.announce(context, people))
    undo = []
    if template.known and results[0].result is ResultKind.CHANGED:
        summary.append(
            f"I take them to be the author of {', '.join(template.known)}. To follow a namesake "
            f"as well, use {context.dialect.option('as', 'LABEL')}."
        )
        again = Call.of("follow", name=people[0].title, reset=True)
        undo.append(Button("Choose again", again, primary=True))
    if template.member:
        summary.append("I will mention you when a new paper of yours is posted.")
    reply = [note(*summary, buttons=undo), *await context.posting_warnings()]

    trouble = ""
    for result, person in results if len(results) <= INTRODUCED else ():
        if result is not ResultKind.ALREADY or person.history_total is None:
            trouble = trouble or await choosing.fetch_history(context, person)
        reply += await _introduce(context, person, template.known, trouble, offered)
    if len(results) > INTRODUCED:
        reply += await _single_word_warnings(context, people)
        reply += await choosing.learn_many(context, people)
    else:
        await choosing.learn_groups(context, people)
        if _is_choice(context):
            reply += await choosing.next_name(context)
    if trouble:
        reply.append(note(f"I could not fetch their history. {trouble}", tone=Tone.WARNING))
    catch_up = Button("Catch up on 14 days", Call.of("digest", since="14d"), primary=True)
    return Reply((*reply, note(context.next_digest(), buttons=[catch_up])))


def _are_several(call: Call, typed: str, several: Sequence[str]) -> Unclear:
    apart = "; ".join(several)
    everyone = "; ".join(apart if name == typed else name for name in names_in(call))
    told = f"Put semicolons between names: {apart}"
    button = Button("Follow each of them", with_value(call, "name", everyone), primary=True)
    return Unclear(told, [note(told, buttons=[button])])


async def _wish(context: Context, template: Wish, typed: str) -> Wish:
    """Turn a typed name, ORCID, author page or profile into a wish with the template's options."""
    if OPENALEX_AUTHOR.fullmatch(typed) and (found := await _by_profile(context, template, typed)):
        return found
    if not (ORCID.fullmatch(typed) or _AUTHOR_PAGE.fullmatch(typed)):
        if orcid := ORCID.search(typed):
            template = replace(template, orcid=read_orcid(orcid[0]))
            typed = ORCID.sub("", typed).strip()
        # One comma may be that of "Garcia Lopez, Juan Carlos".
        if (several := several_names(typed)) and (len(several) > 2 or "," not in typed):
            raise _are_several(context.call, typed, several)
        return replace(template, name=await name_to_follow(context, typed))
    page = read_orcid(typed)
    try:
        name, listed = await context.resources.arxiv.author_page(page, asker=context.request.user)
    except BylineError as error:  # most ORCIDs are not linked to an arXiv account
        try:
            found = await _by_profile(context, template, typed)
        except Failure as failure:
            advice = "Try again later, or put their name before the ORCID."
            raise Failure(f"{error} {failure} {advice}") from None
        if found:
            return found
        raise
    await index.store(context.database, listed, context.now)
    known = template.known + tuple(paper.id for paper in listed)
    return replace(template, name=readable(name), orcid=page, known=known)


async def _by_profile(context: Context, template: Wish, typed: str) -> Wish | None:
    """Find the person by a profile's address or an ORCID. The client is loaded only for that."""
    from bot.features.journals.commands import wish_for_profile

    return await wish_for_profile(context, template, typed)


async def _single_word_warnings(context: Context, people: Sequence[Follow]) -> list[Card]:
    """Warn of one-word names that the index lacks, since most are surnames alone."""
    names = ((person, parse_name(person.wish.name)) for person in people)
    single = [(person, name) for person, name in names if not (name.given or name.collective)]
    return [
        await nothing_found(context, person, "in my index")
        for person, name in single[:INTRODUCED]
        if not await context.database.read(index.papers_by, name, 1)
    ]


def _described(person: Follow) -> str:
    wish = person.wish
    details = [
        *([wish.name] if wish.label else []),
        *([f"in {', '.join(wish.categories)}"] if wish.categories else []),
        *(["anyone of that name"] if wish.anyone else []),
        *([f"group {wish.group}"] if wish.group else []),
    ]
    return f"{person.title} ({', '.join(details)})" if details else person.title


async def _introduce(
    context: Context, person: Follow, given: Sequence[str], trouble: str, offered: Container[int]
) -> list[Card]:
    """Show the person's latest papers, or ask which namesake is meant."""
    name = parse_name(person.wish.name)

    def without_the_name(tx: Tx) -> list[str]:
        stored = papers.latest(tx, given).values()
        return [paper.id for paper in stored if not cards.positions(cards.names_on(paper), name)]

    if not_theirs := await context.database.read(without_the_name) if given else []:
        await context.database.write(follows.drop_evidence, person.id, [Evidence.KNOWN], not_theirs)
    if theirs := [paper for paper in given if paper not in not_theirs]:
        await choosing.remember(context, person, theirs, offered=person.id in offered)
    found = await learn(context.database, person.id)
    reply = [
        note(f"{paper} does not list {name.display}, so I left it out.", tone=Tone.WARNING)
        for paper in not_theirs
    ]
    if found.choices:
        return reply + await choosing.question(context, person, found.choices)
    if found.papers:
        await choosing.queue_pages(context, person)
        others = found.others if given and _is_choice(context) else ()
        further = await choosing.further_choices(context, person, others)
        return [*reply, choosing.latest(person, found), *further]
    return [*reply, await nothing_found(context, person, "in my index" if trouble else "on arXiv")]


def _is_choice(context: Context) -> bool:
    """Whether the call answers "which one do you mean?"."""
    call = context.call
    chosen = call.flag("paper") or call.flag("anyone")
    return chosen and (context.request.pressed or call.flag("reset"))
