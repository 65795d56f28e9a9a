"""`vote` and `present`, for which nobody has to be an editor."""

from dataclasses import replace

from bot.base.declarations import Right
from bot.commands.context import Context
from bot.errors import BadInput
from bot.features.reading_group import views
from bot.features.reading_group.club import JournalClub, in_club
from bot.features.reading_group.finding import meant, one_meant, queued
from bot.features.reading_group.meetings import show_presenter
from bot.messages import Button, Call, Card, Reply, line, note
from bot.papers.cards import MAX_AUTHOR
from bot.text.folding import clip, one_line, plural
from storage.features import reading_groups


async def vote(context: Context) -> Reply:
    ids, user, giving = await meant(context), context.request.user, not context.call.flag("undo")

    def cast(club: JournalClub, paper_id: str) -> str:
        found = queued(context, club, paper_id)
        title = views.quoted(found.paper)
        if (user in found.voters) == giving:
            return f"You had {'already' if giving else 'not'} voted for {title}."
        reading_groups.set_vote(club.tx, club.address, paper_id, user, giving)
        club.update_likes(paper_id, user)
        done = "You voted for" if giving else "You took back your vote for"
        return f"{done} {title}. It has {plural(len(found.voters ^ {user}), 'vote')}."

    def write(club: JournalClub) -> list[str]:
        said = [cast(club, paper_id) for paper_id in ids]
        club.show()
        return said

    undo = [Button("Take back vote", Call.of("vote", id=ids, undo=True))] if giving else []
    return Reply((note(*await in_club(context, write), buttons=undo),))


async def present(context: Context) -> Reply:
    paper_id, user, undo = await one_meant(context), context.request.user, context.call.flag("undo")
    if not (user or undo):
        raise BadInput("A presenter offers in Slack or Discord, where I can mention them.")
    if not undo:
        context.require(Right.POST)

    def write(club: JournalClub) -> Card:
        found = queued(context, club, paper_id)
        title, holder = views.quoted(found.paper), found.presenter
        if holder not in (None, user) and not undo:
            return note(
                line(views.presenter_of(found), f" has already offered to present {title}.")
            )
        if holder not in (None, user):
            context.require_admin("take back someone else's offer")
        presenter = None if undo else user
        name = "" if undo else clip(one_line(context.request.user_name), MAX_AUTHOR)
        reading_groups.change(
            club.tx, club.address, paper_id, presenter=presenter, presenter_name=name
        )
        if member := presenter or holder:
            club.update_likes(paper_id, member)
        if paper_id == club.group.paper_id:
            show_presenter(club, replace(found, presenter=presenter, presenter_name=name))
        club.show()
        if undo:
            return note(f"Nobody presents {title} now.")
        when = "at the next meeting" if paper_id == club.group.paper_id else "when it is chosen"
        back = Button("Take back offer", Call.of("present", id=paper_id, undo=True))
        return note(f"You present {title} {when}.", buttons=[back])

    return Reply((await in_club(context, write),))
