"""`search`, and finding a paper by its title."""

from bot.commands.arguments import page_of
from bot.commands.context import Context
from bot.commands.paper_cards import brief_card
from bot.messages import Reply, note
from bot.query import parse_query
from bot.text.folding import plural

RESULTS_PER_PAGE = 5


async def search(context: Context) -> Reply:
    typed = context.call.text("words")
    query = parse_query(typed)
    found, trouble = await context.library.matching(query)
    if found:
        order = ", best first" if len(found) > 1 else ""
        told = f"{plural(len(found), 'match', 'matches')} for “{typed}”{order}."
    elif found := await context.library.nearest(query):
        told = f"No paper has every word of “{typed}”. The nearest:"
    else:
        told = f"Nothing found for “{typed}”."
    page, turner = page_of(found, context.call, RESULTS_PER_PAGE)
    summary = note(told, trouble and f"This is from my own index only. {trouble}")
    return Reply((summary, *map(brief_card, page), *turner))
