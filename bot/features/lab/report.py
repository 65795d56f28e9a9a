"""`report`: a person's or a group's publication list."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from bot.authors.names import parse_name
from bot.base.computing import compute
from bot.commands.arguments import number_in
from bot.commands.context import Context
from bot.errors import BadInput
from bot.features.journals.careers import publication_lists
from bot.features.lab import LAB, formats
from bot.features.lab.our_papers import members_of
from bot.features.lab.publications import (
    MOST_PAPERS,
    Publication,
    PublicationList,
    ReportedPerson,
    publications_of,
    stored_list,
    with_profile,
)
from bot.follows import following
from bot.follows.following import groups_of
from bot.identity.learning import PAPERS_PER_NAME
from bot.messages import Call, File, Reply, note
from bot.papers.bibtex import keys
from bot.papers.citation_counts import figures_of
from bot.text.folding import clip, first_of, fold, plural, words
from storage.follows import follows
from storage.records import Follow, FollowKind, HistoryDue

MOST_PEOPLE = 200
FIRST_YEAR = 1900
MOST_NAMED = 10
LONGEST_SHOWN = 1900  # characters; a longer report comes as a file in chat

_SUFFIXES = {"markdown": "md", "csv": "csv", "bibtex": "bib"}
_YEAR = re.compile("[0-9]{4}")
_OURS = ("lab", "our lab", "the lab", "us")


async def report(context: Context) -> Reply:
    everyone = await context.database.read(follows.of, context.address)
    context.request = replace(context.request, call=_with_options(context.call, everyone))
    year = number_in(context.call, "year")
    if year and not FIRST_YEAR <= year <= context.now.year + 1:
        raise BadInput(f"Give the year in full, from {FIRST_YEAR} to {context.now.year + 1}.")
    subject, people = _meant(context, everyone)
    gaps = await _fetch_missing(context, people)
    # A transaction each, so that other commands get their turn.
    outputs = [await context.database.read(stored_list, person, everyone) for person in people]
    subjects = [output.subject for output in outputs]
    lists, lacking = await publication_lists(context.resources, subjects, context.request.user)
    outputs = [await compute(with_profile, *pair) for pair in zip(outputs, lists, strict=True)]
    found = await context.database.read(publications_of, outputs, year)
    rows, credit = await _with_figures(context, [row for row in found if not row.paper.withdrawn])

    when = f" that first appeared in {year}" if year else ""
    remarks = [f"{plural(len(rows), 'paper')} by {subject}{when}.", *gaps]
    remarks += _caveats(context, outputs, found, year)
    if not rows and not people[0].follow and (groups := groups_of(everyone)):
        remarks.append(f"If you meant a group, those here are: {_some(groups)}.")
    unlinked = [person.title for person, its in zip(people, lists, strict=True) if not its]
    if unlinked and not lacking:
        lacking = f"No OpenAlex profile with papers is known for {_some(unlinked)}."
    if lacking:
        remarks.append(f"Papers that are not on arXiv may be missing. {lacking}")
    remarks += [credit.removesuffix(f" {lacking}")] if rows else []
    title = f"Publications of {subject}" + (f", {year}" if year else "")
    return await _reply(context, title, rows, remarks)


def _with_options(call: Call, everyone: Sequence[Follow]) -> Call:
    """Read the last words of `report Tide Lab 2026 csv` as options, unless they end a name."""
    *first, last = (typed := call.text("name")).split()
    option = "format" if last.lower() in _SUFFIXES else "year" if _YEAR.fullmatch(last) else ""
    is_known = members_of(everyone, typed) or following.find(everyone, typed)
    if not (first and option) or call.flag(option) or is_known:
        return call
    values = {**call.values, "name": (" ".join(first),), option: (last.lower(),)}
    return _with_options(Call(call.command, values), everyone)


def _meant(context: Context, everyone: Sequence[Follow]) -> tuple[str, list[ReportedPerson]]:
    """Read the name as a group, or else a person followed here, or else anyone."""
    typed = context.call.text("name")
    lab = LAB.of(context.destination) if typed.lower() in _OURS else ""
    if members := members_of(everyone, typed) or members_of(everyone, lab):
        if len(members) > MOST_PEOPLE:
            raise BadInput(f"A report covers at most {MOST_PEOPLE} people, not {len(members):,}.")
        return members[0].wish.group, [ReportedPerson(parse_name(f.wish.name), f) for f in members]
    people = [follow for follow in everyone if follow.wish.kind is FollowKind.AUTHOR]
    found = following.find(people, typed)
    if typed.lower() == "me" and context.in_chat:
        found = found or [each for each in people if each.wish.member == context.request.user]
    if found:
        if len(found) > 1:
            raise context.not_one_follow(typed, found, people)
        return found[0].title, [ReportedPerson(parse_name(found[0].wish.name), found[0])]
    name = parse_name(typed)
    if (not name.given and not name.collective) or typed.lower() in _OURS:
        groups = groups_of(everyone)
        known = f"The groups are: {_some(groups)}." if groups else "There are no groups yet."
        if alike := [each.title for each in people if words(typed)[:1] == words(each.title)[-1:]]:
            known = f"Did you mean {_some(alike)}?"
        if typed.lower() == "me":
            how = f"{context.spelt('follow Ada Quill')} {context.dialect.option('this-is-me')}"
            raise BadInput(f"I do not know who you are yet. Give your name, as in: {how}")
        raise BadInput(f"“{typed}” is neither a full name nor a group here. {known}")
    return name.display, [ReportedPerson(name)]


async def _fetch_missing(context: Context, people: Sequence[ReportedPerson]) -> list[str]:
    """Fetch the papers that may not be stored yet. Return remarks on any gaps."""
    gaps: list[str] = []
    for person in people:
        if len(people) > 1 and _is_complete(person.follow):
            continue
        ids, trouble = await context.finder.fetch_by_author(person.name, MOST_PAPERS)
        if trouble:
            return [*gaps, f"This is from stored papers only, so some may be missing. {trouble}"]
        if len(ids) >= MOST_PAPERS:
            gaps.append(f"Only the newest {MOST_PAPERS:,} papers under {person.title} were read.")
    return gaps


def _is_complete(follow: Follow | None) -> bool:
    """Whether following them fetched all their earlier papers. The harvest has brought the rest."""
    if follow is None or follow.history_due is not HistoryDue.NO or follow.history_total is None:
        return False
    return follow.history_total < PAPERS_PER_NAME


async def _with_figures(
    context: Context, rows: Sequence[Publication]
) -> tuple[list[Publication], str]:
    """Add venues and citations to the rows, and return a remark on their source."""
    papers = [row.paper for row in rows if not row.figures]
    figures, lacking = await figures_of(context.resources, papers, context.request.user)
    figures |= {row.paper.id: row.figures for row in rows if row.figures}
    credit = "Venues are those that the authors told arXiv of, and no citations are known."
    if sources := sorted({each.source for each in figures.values()}):
        counted = sum(each.citations is not None for each in figures.values())
        credit = f"Citations, for {counted:,} of them, and some venues are from {_some(sources)}."
    rows = [replace(row, figures=figures.get(row.paper.id)) for row in rows]
    return rows, f"{credit} {lacking}".strip()


def _caveats(
    context: Context,
    outputs: Sequence[PublicationList],
    found: Sequence[Publication],
    year: int | None,
) -> Iterator[str]:
    """Say what was left out of the report, and what in it may be a namesake's."""
    listed = {row.paper.id for row in found}
    doubtful: dict[str, str] = {}
    probable: dict[str, str] = {}
    skipped: set[str] = set()
    undecided, by_name, without = [], [], []
    for person, judged, _ in outputs:
        unsure = [paper.id for paper in judged.doubtful if year in (None, paper.year)]
        probable |= {paper.id: person.title for paper in judged.probable if paper.id in listed}
        skipped |= {p.id for p in judged.excluded if year in (None, p.year)} - {*unsure, *listed}
        has_papers = any(year in (None, paper.year) for paper in judged.theirs)
        if has_papers and judged.by_name_alone:
            by_name.append(person.title)
        elif not has_papers and unsure:
            undecided.append(person.title)
        elif not has_papers:
            without.append(person.title)
        # One choice settles a name of which nothing is known, so its papers are no list of chores.
        if judged.theirs or not person.follow or len(unsure) <= MOST_NAMED:
            doubtful |= {id: person.title for id in unsure if id not in listed}
    if probable:
        named = _some(f"{paper_id} ({title})" for paper_id, title in probable.items())
        yield f"Included, as probably theirs: {named}. {context.spelt('reject')} takes one out."
    if doubtful:
        named = _some(f"{paper_id} ({title})" for paper_id, title in doubtful.items())
        followed = bool(outputs[0].person.follow)
        fix = context.spelt("confirm" if followed else "follow")
        advice = "adds one, given the name and the id" if followed else "settles who is meant"
        yield f"Left out, as perhaps a namesake's: {named}. {fix} {advice}."
    if skipped:
        yield f"Left out, as probably by namesakes: {plural(len(skipped), 'paper')}."
    if undecided and outputs[0].person.follow:
        how = f"{context.spelt('review --names')} settles who is meant by {_some(undecided)}."
        yield f"Papers that may be a namesake's are left out. {how}"
    if by_name:
        yield f"Found by name alone, so a namesake's papers may be included: {_some(by_name)}."
    if withdrawn := [row.paper.id for row in found if row.paper.withdrawn]:
        yield f"Left out, as withdrawn: {_some(withdrawn)}."
    if without and len(outputs) > 1:
        yield f"No paper was found for: {_some(without)}."


def _some(items: Iterable[str]) -> str:
    return first_of([clip(item, 100) for item in items], MOST_NAMED, ", ")


async def _reply(
    context: Context, title: str, rows: Sequence[Publication], remarks: Sequence[str]
) -> Reply:
    kind = context.call.text("format") or "markdown"
    reply = Reply((note(*remarks),))
    if kind == "csv":
        text = await compute(formats.as_csv, rows)
    elif not rows:
        return reply
    elif kind == "bibtex":
        numbers = await keys.numbers(context.database, [row.paper for row in rows])
        text = await compute(formats.as_bibtex, rows, numbers)
    else:
        text = await compute(formats.as_markdown, title, rows, remarks)
    if not context.in_chat or (kind != "csv" and len(text) <= LONGEST_SHOWN):
        return Reply(() if kind == "markdown" else reply.cards, verbatim=text)
    name = "-".join(re.findall("[a-z0-9]+", fold(title)))[:80]
    # Without the byte order mark, Excel garbles accents.
    content = text.encode("utf-8-sig" if kind == "csv" else "utf-8")
    return replace(reply, file=File(f"{name}.{_SUFFIXES[kind]}", content))
