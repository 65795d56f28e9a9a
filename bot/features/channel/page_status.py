"""How the reading of pages is doing, for `status`, `doctor` and the operator's alarm."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from bot.base.computing import compute
from bot.commands.context import Context
from bot.errors import Failure
from bot.papers.pages.fetching import page_html
from bot.sources.arxiv.pages import NoPage, PageClient, PagesStopped
from bot.sources.resources import Resources
from bot.text.folding import plural
from storage.database import Tx
from storage.follows import matches
from storage.paper_ids import id_order
from storage.papers import pages
from storage.papers.pages import ABSENT, Urgency
from storage.records import Outcome, Paper
from storage.upkeep import faults
from storage.upkeep.faults import Failing, Work

COUNTED = 200  # the last pages, of which `status` gives the share
WATCHED = 50  # the last pages, in which a jump is looked for
FIRST_YEAR = 2024  # of papers that mostly have a page
PROBE = Paper("1706.03762", 7, "Attention Is All You Need", "Ashish Vaswani, Noam Shazeer")
PROBE_SECONDS = 90


async def status(context: Context) -> tuple[list[str], dict[str, Any]]:
    if not (client := context.resources.pages):
        return [], {"pages": None}
    read = context.database.read
    latest = await read(pages.latest_problems, COUNTED)
    waiting = await read(pages.count_waiting, context.address)
    unmatched = await read(matches.with_outcome, context.address, Outcome.UNREAD)
    candidates = len({match.change.paper_id for match in unmatched})
    today = await read(client.availability)
    unread = sum(bool(problem) for _, problem in latest)
    share = unread / len(latest) if latest else None
    row = f"Papers' pages: {today.spent:,} of {client.per_day:,} fetched today"
    row += f", {waiting:,} waiting." if waiting else "."
    if candidates:
        row += f" Not yet checked for aff: topics: {plural(candidates, 'paper')}."
    if latest:
        row += f" Of the last {len(latest)}, {share:.0%} could not be read."
    stopped = today.stopped
    if waiting and not stopped and (await read(client.availability, Urgency.SCAN)).stopped:
        stopped = "The rest of today's budget is kept for followed papers and commands."
    data = {
        "today": today.spent,
        "per_day": client.per_day,
        "waiting": waiting,
        "unchecked": candidates,
        "unreadable": share,
        "stopped": stopped or None,
    }
    return [f"{row} {stopped}".rstrip()], {"pages": data}


async def watch(resources: Resources) -> None:
    """Record a stop or a jump in unreadable pages, for the operator to hear of. Clears it after."""

    def diagnose(tx: Tx, client: PageClient) -> tuple[str, Failing | None]:
        now = client.availability(tx)
        reason = jump(pages.latest_problems(tx, COUNTED))
        if now.alarming:
            reason = now.stopped or "arXiv is not serving pages."
        return reason, faults.get(tx, Work.UNREAD_PAGES)

    if not resources.pages:
        return
    reason, known = await resources.database.read(diagnose, resources.pages)
    if reason:
        now = resources.clock.now()
        failing = Failing(
            Work.UNREAD_PAGES, None, f"{reason} Digests go on without them.", now, now
        )
        if not known or known.reason != failing.reason:
            await resources.database.write(faults.record, failing)
    elif known:
        await resources.database.write(faults.clear, Work.UNREAD_PAGES)


def jump(latest: Sequence[tuple[str, str]]) -> str:
    """Describe a rise in unreadable pages that chance does not explain, or return "".

    About one new paper in eight has no page. A missing page is news only for a recent paper, and
    only where pages have been read before.
    """
    any_read = any(not problem for _, problem in latest)
    problems = [
        problem
        for paper_id, problem in latest
        if problem != ABSENT or (any_read and id_order(paper_id)[0] >= FIRST_YEAR)
    ][:WATCHED]
    causes = Counter(filter(None, problems))
    if causes.total() < 7 + len(problems) / 4:
        return ""
    cause = causes.most_common(1)[0][0]
    return (
        f"{causes.total()} of the last {plural(len(problems), 'page')} could not be read. "
        f"The commonest cause: {'arXiv has no page.' if cause == ABSENT else cause}"
    )


async def check(resources: Resources) -> tuple[bool, str]:
    """Fetch and read one real page, which shows whether arXiv's markup is still understood."""
    from bot.papers.pages.reader import read_page

    if not (client := resources.pages):
        return True, "Papers' pages: not read, as BYLINE_PAGES_PER_DAY is 0."
    try:
        html = await page_html(resources, PROBE, "", PROBE_SECONDS)
        outline = await compute(read_page, html, PROBE)
    except NoPage:
        return True, f"Papers' pages: arXiv answers, but has no page for {PROBE.id} to try."
    except Failure as error:
        spent = (await resources.database.read(client.availability)).spent >= client.per_day
        return spent and isinstance(error, PagesStopped), f"Papers' pages: {error}"
    found = {
        "section": outline.sections,
        "institution": outline.institutions,
        "reference": outline.references,
    }
    counts = ", ".join(plural(len(parts), name) for name, parts in found.items())
    return bool(outline.sections and outline.references), (
        f"Papers' pages: that of {PROBE.id} gave {counts}."
    )
