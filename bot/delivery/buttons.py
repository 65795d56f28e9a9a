"""Buttons whose call is too long for a platform: the call is stored, and the button names it."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from hashlib import sha256

from bot.messages import MAX_ACTION, Button, Call, Card

SAVED = "saved"


def map_calls(cards: Iterable[Card], change: Callable[[Call], Call]) -> tuple[Card, ...]:
    def changed(buttons: Iterable[Button]) -> tuple[Button, ...]:
        return tuple(replace(b, call=b.call and change(b.call)) for b in buttons)

    return tuple(replace(c, buttons=changed(c.buttons), more=changed(c.more)) for c in cards)


def shorten(cards: Iterable[Card], destination: str) -> tuple[tuple[Card, ...], dict[str, str]]:
    """Replace each long call with a token. Returns the cards, and the calls to store by token."""
    stored = {}

    def short(call: Call) -> Call:
        if len(action := call.encode()) <= MAX_ACTION:
            return call
        token = sha256(f"{destination} {action}".encode()).hexdigest()[:32]
        stored[token] = action
        # The adapter has to see `me` before the call is looked up.
        return Call.of(SAVED, token=token, me=call.flag("me"))

    return map_calls(cards, short), stored
