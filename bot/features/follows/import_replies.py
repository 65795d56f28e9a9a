"""What `import` says: who was added, who is offered, and what was left out."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bot.base.addresses import platform_of
from bot.commands.context import Context
from bot.follows.drafts import ResultKind
from bot.follows.watchlists.export import write_export
from bot.follows.watchlists.watchlist import FileFormat, Refusal
from bot.messages import Button, Call, Card, Tone, note
from bot.text.folding import clip, first_of
from storage.records import FollowKind, Wish

REFUSALS_IN_CHAT = 20
REFUSALS_IN_FULL = 10  # of more than twenty; the others are grouped by reason


def with_options(context: Context, wish: Wish) -> Wish:
    """Apply the command's options to a wish, and drop a member whom the user may not name."""
    call = context.call
    # A file must not let a member have someone else mentioned.
    may_mention = context.is_admin or wish.member == context.request.user
    return replace(
        wish,
        anyone=wish.anyone or (call.flag("anyone") and wish.kind is FollowKind.AUTHOR),
        group=call.text("group") or wish.group,
        member=wish.member if may_mention and not _is_foreign(context, wish) else "",
    )


def _is_foreign(context: Context, wish: Wish) -> bool:
    """Whether the wish's member id is another platform's. User ids look like channel ids."""
    platform = platform_of(context.address)
    if not platform.token or wish.member in ("", context.request.user):
        return False
    return not re.fullmatch(platform.channel_pattern, wish.member)


def foreign_members_cards(context: Context, wishes: Sequence[Wish]) -> Iterator[Card]:
    if names := [wish.name for wish in wishes if _is_foreign(context, wish)]:
        yield note(
            f"Left out the member ids of another platform, for {first_of(names, 10)}.",
            f"They can say who they are with {context.dialect.option('this-is-me')}.",
        )


def summary_card(context: Context, titles: Mapping[ResultKind, Sequence[str]]) -> Card:
    preview = context.call.flag("preview")
    verbs = ("Would add", "Would update") if preview else ("Added", "Updated")
    shown = 10 if not preview else 100 if context.in_chat else sys.maxsize
    lines = [
        f"{verb} {len(titles[kind]):,}: {first_of(titles[kind], shown)}."
        for kind, verb in zip(ResultKind, (*verbs, "Already followed"), strict=True)
        if titles[kind]
    ]
    if preview:
        again = f"Nothing was changed. To go ahead, leave out {context.dialect.option('preview')}."
        return note(*lines or ["Nobody would be added."], again)
    return note(*lines, context.next_digest()) if lines else note("Nobody was added.")


def offer_card(context: Context, offered: Sequence[Wish], form: FileFormat) -> Card:
    who = "Its most frequent authors" if form is FileFormat.BIBLIOGRAPHY else "Frequent co-authors"
    listed = f"{who}: {first_of([wish.name for wish in offered], 25)}."
    if not context.in_chat:
        return note(listed, "Import again with --coauthors to follow them.")
    return note(listed, buttons=[_button(context, "Follow them", offered)])


def doubts_card(context: Context, wishes: Sequence[Wish]) -> Card:
    names = first_of([wish.name for wish in wishes], 25 if context.in_chat else sys.maxsize)
    return note(
        f"Left out {len(wishes):,} that may not be people: {names}.",
        f"{context.spelt('follow')} takes any that are.",
        buttons=[_button(context, "Follow these too", wishes)] if context.in_chat else [],
        tone=Tone.WARNING,
    )


def _button(context: Context, label: str, wishes: Sequence[Wish]) -> Button:
    source = write_export([with_options(context, wish) for wish in wishes]).decode("utf-8-sig")
    return Button(label, Call.of("import", source=source))


def refusal_cards(context: Context, refused: list[Refusal]) -> Iterator[Card]:
    in_full = REFUSALS_IN_FULL if len(refused) > REFUSALS_IN_CHAT else len(refused)
    if context.call.flag("preview") and not context.in_chat:
        in_full = len(refused)
    refused = sorted(refused)
    lines_by_reason: dict[str, list[str]] = {}
    for number, text, why in refused[in_full:]:
        lines_by_reason.setdefault(why, []).append(str(number or clip(text, 30)))
    grouped = [
        f"{'lines' if len(lines) > 1 else 'line'} {first_of(lines, 20, ', ')}: {why}"
        for why, lines in sorted(lines_by_reason.items(), key=lambda item: -len(item[1]))
    ]
    grouped[REFUSALS_IN_FULL:] = ["and others"] if len(grouped) > REFUSALS_IN_FULL else []
    whole = [f"{f'line {n}: ' * bool(n)}{clip(it, 60)}: {why}" for n, it, why in refused[:in_full]]
    if refused:
        yield note(f"Refused {len(refused):,}:", *whole, *grouped, tone=Tone.WARNING)
