"""What a page links to: the paper's own code, and its first figure."""

import re
from itertools import pairwise
from typing import cast
from urllib.parse import unquote

from bot.papers.pages.markup import Element, classes, text_of
from bot.papers.pages.outline import CODE_HOSTS, REPOSITORY, Figure
from bot.papers.pages.references import sentences
from bot.text.folding import clip, one_line
from bot.text.tex import readable

LONGEST_CAPTION = 200
LONGEST_ADDRESS = 300
MOST_PLACES = 50  # that name a repository
MOST_ELEMENTS = 20_000  # in their paragraphs together

_REPOSITORY = re.compile(rf"(?:https?://|(?<![\w./-]))(?:www\.)?({REPOSITORY})", re.ASCII)
_NAMES_A_HOST = " or ".join(f"contains(., '{host}')" for host in CODE_HOSTS)
_OFFERED = re.compile(
    r"\b(?:our (?:\w+ ){0,2}(?:code|implementation|software|package|repo)"
    r"|we (?:\w+ ){0,2}(?:release|open.source|publish|share)"
    r"|(?:codes?|scripts|the (?:implementation|software))\b.{0,100}"
    r"\b(?:available|released|found|access)|^code\W+http)",
    re.IGNORECASE,
)
_BORROWED = re.compile(
    r"\b(?:official|original|their|baselines?|based on|adapted|built (?:up)?on|provided by"
    r"|we (?:\w+ )?(?:use|adopt|follow|employ|utili[sz]e)d?)\b",
    re.IGNORECASE,
)
_RASTER = re.compile(r"[\w./%+-]+\.(?:png|jpe?g|gif|webp)", re.IGNORECASE | re.ASCII)
_ELSEWHERE = re.compile(r"^/|\.\.")  # outside the page's folder, where its licence does not hold
_PANELS = "descendant::*[self::img or self::object or self::svg][not(ancestor::figcaption)]"


def code_link(article: Element) -> str | None:
    """Return the repository that the paper offers as its own, if any.

    That is one in the front matter, or in a sentence that offers code and borrows none.
    """
    places = [link for link in article.iter("a") if _REPOSITORY.match(link.get("href", ""))]
    places += cast(list[Element], article.xpath(f".//text()[{_NAMES_A_HOST}]/.."))
    offered, read = [], 0.0
    for place in places[:MOST_PLACES]:
        around = [place, *place.iterancestors()]
        # Links that share a huge paragraph would each read it again.
        block = next((one for one in around if one.tag == "p"), place)
        if (read := read + cast(float, block.xpath("count(.//*)"))) > MOST_ELEMENTS:
            break
        names = {name for one in around for name in classes(one)}
        text = text_of(place)
        found = _REPOSITORY.match(place.get("href", "")) or _REPOSITORY.search(text)
        if not found or "ltx_bibliography" in names:
            continue
        in_front = "ltx_abstract" in names or all(one.tag != "section" for one in around)
        said = _sentence_with(found[1] if found[1] in text else text, around)
        if _OFFERED.search(said) and (in_front or not _BORROWED.search(said)):
            offered.append((not in_front, found[1]))
        elif in_front and not _BORROWED.search(said):
            offered.append((False, found[1]))
    best = min(offered, key=lambda one: one[0], default=None)
    return best and f"https://{best[1].removesuffix('.git')}"


def _sentence_with(link: str, around: list[Element]) -> str:
    """Return the sentence that has the link. In a footnote, that includes the one that it ends."""
    said = ""
    for one, parent in pairwise(around):
        if "ltx_note_content" in classes(one):
            said = text_of(one)
        elif "ltx_note" in classes(one):
            earlier = reversed(list(one.itersiblings(preceding=True)))
            before = "".join(text_of(each) + (each.tail or "") for each in earlier)
            before = one_line((parent.text or "") + before)
            return f"{sentences(before[-LONGEST_ADDRESS:])[-1]} {said}"
        elif one.tag == "p":
            return next(
                (each for each in sentences(text_of(one, ["ltx_note"])) if link in each), ""
            )
    return ""


def first_figure(article: Element, url: str) -> Figure | None:
    """Return the first figure that is one picture of a kind that chat apps show.

    `url` is the page's address. A picture from elsewhere is never taken.
    """
    for figure in article.iter("figure"):
        is_panel = next(figure.iterancestors("figure"), None) is not None
        if is_panel or "ltx_figure" not in classes(figure):
            continue
        # A vector panel is an `object`, and a caption may hold icons.
        panels = cast(list[Element], figure.xpath(_PANELS))
        sources, caption = [panel.get("src", "") for panel in panels], figure.find("figcaption")
        if len(sources) != 1 or caption is None or len(source := sources[0]) > LONGEST_ADDRESS:
            continue
        if _RASTER.fullmatch(source) and not _ELSEWHERE.search(unquote(source)):
            # Current pages begin the address with the page's folder, and older ones leave it out.
            address = f"{url}/{source.removeprefix(url.rpartition('/')[2] + '/')}"
            start = readable(text_of(caption, ["ltx_note"])[: 3 * LONGEST_CAPTION])
            return Figure(address, clip(start, LONGEST_CAPTION))
    return None
