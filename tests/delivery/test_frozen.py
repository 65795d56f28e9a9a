import json
from dataclasses import replace

from bot.delivery import frozen
from bot.messages import Button, Call, Card, Span, Tone
from storage.records import FrozenPost

CARD = Card(
    "T",
    "https://arxiv.org/abs/2611.00001",
    "tag",
    ((Span("", mention="U1"), Span("2611.00002", code=True)),),
    (
        Button("Yes", Call.of("confirm", name="Zoë M", id="2611.00001"), primary=True),
        Button("PDF", url="https://arxiv.org/pdf/2611.00001v1"),
    ),
    "NEW",
    Tone.NEW,
)
# As the release with schema 0001 stored it.
RELEASED = {
    "title": "T",
    "url": "https://arxiv.org/abs/2611.00001",
    "tag": "tag",
    "heading": "NEW",
    "tone": "new",
    "lines": [[{"mention": "U1"}, {"text": "2611.00002", "code": True}]],
    "buttons": [
        {
            "label": "Yes",
            "call": "confirm?name=Zo%C3%AB+M&id=2611.00001",
            "url": "",
            "primary": True,
        },
        {
            "label": "PDF",
            "call": None,
            "url": "https://arxiv.org/pdf/2611.00001v1",
            "primary": False,
        },
    ],
}


def test_a_released_message_thaws_and_knows_its_papers():
    [card] = frozen.thaw(FrozenPost("key", 1, 0, "", [RELEASED])).cards
    assert (card, card.papers) == (CARD, ("2611.00001", "2611.00002"))


def test_a_card_comes_back_whole_and_no_link_adds_to_its_papers():
    like = Button("Like", Call.of("like", id="doi:10.1/x"))
    cards = (replace(CARD, more=(like,), papers=("doi:10.1/x",)), CARD)
    thawed = frozen.cards_of(json.loads(json.dumps(frozen.stored(cards))))
    assert (thawed, [card.papers for card in thawed]) == (cards, [("doi:10.1/x",), ()])
