"""Saving new follows, for `follow`, `topic` and `import`."""

from collections.abc import Sequence

from bot.base.computing import compute
from bot.commands.context import Context
from bot.errors import BadInput
from bot.features.channel.roles import Ping
from bot.follows.drafts import FollowResult, ListDraft, ResultKind
from storage.database import Tx
from storage.records import Wish

VERBS = {
    ResultKind.ADDED: "Following",
    ResultKind.CHANGED: "Updated the follow of",
    ResultKind.ALREADY: "Already following",
}


async def add_typed(
    context: Context, wishes: Sequence[Wish], ping: Ping | None
) -> list[FollowResult]:
    """Add all the wishes, or raise BadInput and add none."""

    def write(tx: Tx) -> list[FollowResult]:
        draft, results = _locked_draft(tx, context), []
        resets = [context.call.flag("reset") and draft.reset(wish, context.owns) for wish in wishes]
        for wish, was_reset in zip(wishes, resets, strict=True):
            added = draft.add(wish, context.request.user, context.owns)
            results.append(added._replace(result=ResultKind.CHANGED) if was_reset else added)
        draft.save(tx)
        results = list(map(draft.saved, results))
        if ping:
            ping.store(tx, context.address, [follow for _, follow in results])
        return results

    return await context.database.write(write)


async def add_imported(context: Context, wishes: Sequence[Wish]) -> list[FollowResult | BadInput]:
    """Add the wishes that can be added, and return each one's result or refusal.

    A reader drafts them, since on SQLite every other command waits for a writer. If the list has
    changed before the draft is saved, it is drafted again.
    """

    def plan(tx: Tx) -> tuple[ListDraft, list[FollowResult | BadInput]]:
        draft = ListDraft(tx, context.address, context.most_follows)
        return draft, draft.add_rows(wishes, context.request.user, context.owns)

    def write(tx: Tx) -> bool:
        if unchanged := draft.has_same_follows(_locked_draft(tx, context)):
            draft.save(tx)
        return unchanged

    def saved() -> list[FollowResult | BadInput]:
        return [each if isinstance(each, BadInput) else draft.saved(each) for each in outcomes]

    while True:
        draft, outcomes = await context.database.read(plan)
        if context.call.flag("preview"):
            return outcomes
        if await context.database.write(write):
            return await compute(saved)


def _locked_draft(tx: Tx, context: Context) -> ListDraft:
    context.establish(tx)  # which takes the destination's lock
    return ListDraft(tx, context.address, context.most_follows)
