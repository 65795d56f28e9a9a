"""Cards of the usual size for a digest, and text that tries to be more than text."""

from dataclasses import replace

from bot.messages import Button, Call, Card, Span, Tone, line, note

HOSTILE = [
    "<!channel> <@U123> <@123> <@&5> @everyone @here @channel @all @**all**",
    "[click](https://evil.example/a) <https://evil.example|click> www.evil.example",
    "*bold* **bold** _slant_ ~gone~ ~~gone~~ `code` :smile: &amp; $x$",
    "> quote",
    "# heading",
    "1. item",
]
ACTIONS = {
    "More like this": ("like", {}),
    "Less": ("like", {"less": True}),
    "Queue": ("queue", {}),
    "Abstract": ("paper", {}),
    "BibTeX": ("bibtex", {}),
}


def full(number, **changes):
    id = f"2611.{number:05}"
    more = [Button(label, Call.of(name, id=id, **more)) for label, (name, more) in ACTIONS.items()]
    card = Card(
        f"Sparse Probes for Lévy Walks Recover the Step Law From Few Samples, Part {number}",
        f"https://arxiv.org/abs/{id}",
        f"{id} · cs.LG",
        (
            line("Ann Lee, ", Span("Zoë Marén", bold=True), ", Bo Fenn and 4 more"),
            line("We recover the step law of a stable walk from two moments. " * 2 + "Exactly."),
        ),
        tone=Tone.NEW,
        papers=(id,),
        more=(*more, Button("PDF", url=f"https://arxiv.org/pdf/{id}v1")),
    )
    return replace(card, **changes)


def one_screen(papers):
    """Two sections, a probable match with its button, two one-line papers and a closing line."""
    cards = [full(number) for number in range(1, papers + 1)]
    doubt = Button("Someone else", Call.of("reject", name="Zoë Marén", id="2611.00001"))
    cards[0] = replace(cards[0], heading="PEOPLE YOU FOLLOW", buttons=(doubt,))
    cards[3] = replace(cards[3], heading="PICKS")
    brief = [full(number, lines=(), more=()) for number in (98, 99)]
    return [*cards, *brief, note("15 more picks follow.")]
