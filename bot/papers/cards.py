"""The parts of a paper's card that digests and look-ups share."""

from collections.abc import Iterable, Sequence

from bot.authors.likeness import likest
from bot.authors.lines import parse_authors
from bot.authors.names import Name
from bot.messages import Button, Call, Card, Line, Span, Tone, line
from bot.papers.gist import gist
from bot.registry import features
from bot.text.folding import clip, words
from bot.text.tex import readable
from storage import paper_ids
from storage.records import Paper

MAX_TITLE = 240
MAX_AUTHOR = 80
MAX_SENTENCE = 320
LEADING_AUTHORS = 3
MOST_SURNAMES = 4


def title_of(paper: Paper, limit: int = MAX_TITLE) -> str:
    """Return the title to show. A retraction is said in it, and so wherever the paper is named."""
    title = readable(paper.title) or paper.id
    is_unmarked = paper.retracted and not title.lower().startswith("retracted")
    return clip("Retracted: " * is_unmarked + title, limit)


def paper_card(
    paper: Paper,
    lines: Iterable[Line],
    buttons: Iterable[Button] = (),
    *,
    detail: str = "",
    tone: Tone = Tone.PLAIN,
) -> Card:
    return Card(
        title=title_of(paper),
        url=paper.url,
        tag=" · ".join(
            [paper_ids.shown(paper.id), *([detail] if detail else paper.categories[:1])]
        ),
        lines=tuple(row for row in lines if row),
        buttons=tuple(buttons),
        tone=tone,
        papers=(paper.id,),
    )


def link_to(paper: Paper) -> Span:
    return Span(paper.id, url=paper.url)


def positions(authors: Sequence[Name], name: Name) -> list[int]:
    """Return the positions in an author list that match the name best."""
    return likest(name, authors)[1]


def names_on(paper: Paper) -> list[Name]:
    return [author.name for author in parse_authors(paper.author_line)]


def byline(authors: Sequence[Name], marked: Iterable[int] = (), *, whole_up_to: int = 6) -> Line:
    """List the authors, with the marked ones in bold. A long list leaves out unmarked names."""
    bold = set(marked)
    lead = len(authors) if len(authors) <= whole_up_to else max(LEADING_AUTHORS, whole_up_to // 2)
    shown = sorted(bold.union(range(lead)))
    spans: list[Span] = []
    for previous, position in zip([-1, *shown], shown, strict=False):
        if spans:
            spans.append(Span(", " if position == previous + 1 else " … "))
        spans.append(Span(clip(authors[position].display, MAX_AUTHOR), bold=position in bold))
    if hidden := len(authors) - len(shown):
        spans.append(Span(f" and {hidden:,} more"))
    return tuple(spans)


def surnames(authors: Sequence[Name]) -> str:
    """List up to four surnames. A longer list keeps its last, who often leads the group."""
    if len(authors) > MOST_SURNAMES:
        return f"{surnames(authors[: MOST_SURNAMES - 1])} … {surnames(authors[-1:])}"
    return ", ".join(clip(_surname(name), MAX_AUTHOR) for name in authors)


def _surname(name: Name) -> str:
    """Return the surname as it is printed, since a Name holds it only folded."""
    printed, wanted = name.display.split(), "".join(words(name.surname))
    for start in reversed(range(len(printed)) if name.given else ()):
        if "".join(words(rest := " ".join(printed[start:]))).startswith(wanted):
            return rest
    return name.display


def joined(parts: Iterable[Line | str], separator: str = " · ") -> Line:
    spans: list[Span] = []
    for part in filter(None, parts):
        if spans:
            spans.append(Span(separator))
        spans.extend([Span(part)] if isinstance(part, str) else part)
    return tuple(spans)


def gist_line(paper: Paper) -> Line:
    return line(clip(gist(paper.abstract, paper.title), MAX_SENTENCE))


def summary_line(summary: str) -> Line:
    return line(summary, " ", Span("(AI summary)", italic=True)) if summary else ()


def ask_button(paper: Paper) -> Button:
    return Button("Ask a question", Call.of("ask", id=paper.id))


def reading_buttons(paper: Paper) -> list[Button]:
    if paper_ids.is_link(paper.id):
        return []
    abstract = Button("Abstract", Call.of("paper", id=paper.id))
    return [abstract, *pdf_buttons(paper), bibtex_button(paper)]


def menu(paper: Paper) -> list[Button]:
    """Return a paper's menu: the features' buttons, then Abstract, PDF and BibTeX."""
    return [*feature_buttons(paper), *reading_buttons(paper)]


def feature_buttons(paper: Paper) -> list[Button]:
    if paper_ids.is_link(paper.id):
        return []
    return [button for f in features() for button in f.buttons(paper.id)]


def first_feature_buttons(paper: Paper) -> list[Button]:
    """Return each feature's first button, for a menu that several papers share."""
    return [button for f in features() for button in [*f.buttons(paper.id)][:1]]


def pdf_buttons(paper: Paper) -> list[Button]:
    """Return the PDF button, or none for a withdrawn version, which has no PDF."""
    return [Button("PDF", url=paper.pdf_url)] if paper.pdf_url else []


def bibtex_button(paper: Paper) -> Button:
    return Button("BibTeX", Call.of("bibtex", id=paper.id))


def diff_button(paper: Paper, old: int | None = None) -> Button:
    return Button("What changed", Call.of("diff", id=paper.id, old=old, new=paper.version))


def answer_buttons(name: str, paper: Paper) -> list[Button]:
    return [
        Button("Yes", Call.of("confirm", name=name, id=paper.id), primary=True),
        Button("Someone else", Call.of("reject", name=name, id=paper.id), primary=True),
    ]
