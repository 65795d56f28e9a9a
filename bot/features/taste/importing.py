"""`import FILE --likes`."""

from collections.abc import Sequence
from hashlib import sha256

from bot.base.computing import compute
from bot.base.ratelimit.fairness import Priority
from bot.commands.context import Context
from bot.commands.task_context import TaskContext
from bot.errors import BadInput, Failure
from bot.features.follows.import_export import given_file
from bot.features.follows.import_replies import refusal_cards
from bot.features.taste.examples import MOST_LIKES
from bot.features.taste.liking import nothing_to_rank, store
from bot.follows.watchlists.bibliographies import Reference
from bot.follows.watchlists.library import read_library
from bot.messages import Reply, note
from bot.papers.finder import PaperFinder
from bot.sources.arxiv.listing import ArxivError
from bot.text.folding import first_of, plural, words
from storage.database import Database
from storage.features import likes
from storage.features.likes import Like
from storage.paper_ids import id_order, is_arxiv
from storage.papers import papers

SOURCE = "library"
MOST_TITLE, MOST_TEXT = 500, 3000  # characters kept of an entry's title, abstract and authors
BATCH = 100  # one request's worth
_ADVICE = "Give a library's file: BibTeX, RIS, Zotero's CSV or CSL JSON."


async def import_likes(context: Context) -> Reply:
    for name in ("anyone", "coauthors", "group", "name"):
        if context.call.flag(name):
            raise BadInput(f"“{name}” is for following people, and likes follow nobody.")
    library = await compute(read_library, given_file(context, _ADVICE))
    wanted = await compute(_newest, context.request.user, library.entries)
    stored = await context.database.read(papers.latest, wanted)
    wanted |= {id: Like(context.request.user, id) for id in stored}
    refused, preview = list(library.refused), context.call.flag("preview")
    dois = {id for id, like in wanted.items() if not (like.title or is_arxiv(id) or id in stored)}
    if dois and not preview:
        found, why = await _look_up(context, sorted(dois))
        refused += [(0, id, why) for id in sorted(dois) if id not in found]
        kept = (found.get(id) if id in dois else like for id, like in wanted.items())
        wanted = {like.paper_id: like for like in kept if like}
    new = list(wanted.values())

    lines = [f"{'Would like' if preview else 'Liked'} {plural(len(new), 'paper')}."]
    if len(library.entries) > likes.MOST_PER_MEMBER:
        lines.append(f"They are the newest of the file's {len(library.entries):,}.")
    if len(new) > MOST_LIKES:
        lines.append(f"Picks are ranked by the newest {MOST_LIKES} at most.")
    if preview:
        lines.append("Nothing was changed.")
    elif new:
        await store(context, new, SOURCE)
        bare = [like.paper_id for like in new if is_arxiv(like.paper_id) and not like.abstract]
        lines.append(await _fetch(context, [id for id in reversed(bare) if id not in stored]))
        lines.append(await nothing_to_rank(context))
        show, clear = context.spelt("taste"), context.spelt("taste --clear")
        lines.append(f"{show} shows what I learnt. {clear} takes back all your likes.")
    return Reply((note(*lines), *refusal_cards(context, refused)), exit_status=0 if new else 2)


async def _look_up(context: Context, dois: Sequence[str]) -> tuple[dict[str, Like], str]:
    """Return a like in OpenAlex's words for each DOI that it knows, and why others have none."""
    from bot.sources.openalex.catalogue import catalogue

    if not (ask := catalogue(context.resources, asker=context.request.user)):
        return {}, "a DOI alone says too little; export titles with it"
    try:
        works = await ask.of_papers(dois)
    except Failure as error:
        return {}, f"{error} Import the file again later."
    found = {}
    for id, (work, *_) in works.items():
        entry = Reference(work.paper.title, "", (work.paper.author_line,), abstract=work.abstract)
        found[id] = _like(context.request.user, entry)._replace(paper_id=(*work.arxiv_ids, id)[0])
    return found, "OpenAlex does not know this DOI"


def _newest(member: str, entries: Sequence[Reference]) -> dict[str, Like]:
    by_age = sorted(entries, key=lambda it: id_order(it.paper) if it.paper else (it.year or 0,))
    newest = (_like(member, entry) for entry in by_age[-likes.MOST_PER_MEMBER :])
    return {like.paper_id: like for like in newest}


def _like(member: str, entry: Reference) -> Like:
    by_title = "title:" + sha256(" ".join(words(entry.title)).encode()).hexdigest()[:16]
    return Like(
        member,
        entry.paper or (f"doi:{entry.doi}" if 0 < len(entry.doi) < MOST_TITLE else by_title),
        title=entry.title[:MOST_TITLE],
        abstract=entry.abstract[:MOST_TEXT],
        author_line=", ".join(entry.authors)[:MOST_TEXT],
    )


async def _fetch(context: Context, ids: list[str]) -> str:
    """Fetch the first abstracts now and leave the rest to the service. Return a remark on it."""
    await context.database.write(likes.mark_due, context.address, ids)
    now, later = ids[:MOST_LIKES], ids[MOST_LIKES:]
    try:
        found = await _fetch_liked(context.finder, context.database, now)
    except ArxivError as error:
        return f"Still to be fetched: {plural(len(ids), 'abstract')}. {error}"
    missing = [paper_id for paper_id in now if paper_id not in found]
    said = [f"Not found on arXiv: {first_of(missing)}."] if missing else []
    if later:
        said.append(f"The abstracts of {plural(len(later), 'older paper')} will be fetched later.")
    return " ".join(said)


async def _fetch_liked(finder: PaperFinder, database: Database, ids: Sequence[str]) -> set[str]:
    """Fetch the papers, and return those that arXiv has. After an ArxivError they stay due."""
    found = await finder.fetch_by_ids(ids)
    if ids:
        await database.write(likes.mark_fetched, ids)
    return found


async def fetch_due(context: TaskContext) -> None:
    """Fetch one batch of the abstracts that imports left for later."""
    if context.resources.contacts("arxiv"):
        finder = PaperFinder(context.resources, turn=Priority.BACKGROUND)
        await _fetch_liked(finder, context.database, await context.database.read(likes.due, BATCH))
