"""Offering the categories that a field's name means, and saying how much a category brings."""

from collections.abc import Sequence

from bot.commands.context import Context
from bot.digests.preferences import DEFAULT_PICKS, PICKS
from bot.messages import Button, Call, Card, note
from bot.text.categories import subject
from bot.text.folding import clip, in_series, plural

FEW = 5  # picks: as many as a channel shows without a thread


def named(categories: Sequence[str]) -> str:
    return in_series(f"{name} ({subject(name)})" for name in categories)


def offer(typed: str, categories: Sequence[str], phrase: str = "") -> Card:
    """Offer each category, whole or for a phrase, and all together if there are several."""
    choices = {name: [name] for name in categories[:4]}
    choices |= {"them all": list(categories)} if len(categories) > 1 else {}
    buttons = [
        Button(f"Follow {label}", Call.of("topic", phrase=phrase, in_=names), primary=True)
        for label, names in choices.items()
    ]
    return note(f"On arXiv, “{clip(typed, 60)}” is {named(categories)}.", buttons=buttons)


def all_or_the_best(context: Context, found: int, days: int) -> Card:
    """Say how many papers a day a whole category brings, and offer all or the best few."""
    picks, daily = PICKS.of(context.destination), round(found / max(days, 1))
    rate = "I cannot say yet how many papers a day that brings: nothing has been polled."
    if days:
        about = f"about {plural(daily, 'paper')}" if daily else "less than one paper"
        rate = f"That brings {about} a day ({found:,} in {plural(days, 'day')} of listings)."
    if days and daily <= FEW and (picks == "all" or int(picks) >= DEFAULT_PICKS):
        return note(rate)
    choices = {"all": "All of them", str(FEW): "The best few"}
    return note(
        rate,
        f"A digest takes {'them all' if picks == 'all' else f'the best {picks}'}. "
        "Your likes and the people you follow decide which are best.",
        buttons=[
            Button(label, Call.of("settings", picks=value), primary=True)
            for value, label in choices.items()
            if value != picks
        ],
    )
