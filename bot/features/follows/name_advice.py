"""What `follow` says to something that is no name, or to a name that nobody on arXiv has."""

import re
from contextlib import suppress

from bot.authors.names import Name, name_in, parse_name
from bot.authors.typed import ADDRESS, EMAIL, bare, clean_name, name_parts
from bot.authors.vocabulary import ALSO_NAMES, COLLECTIVES, HEADINGS, PROSE, SUBJECTS
from bot.commands.context import Context
from bot.commands.dialect import Phrasing
from bot.errors import BadInput
from bot.features.follows import fields
from bot.messages import Button, Call, Card, note
from bot.papers.index import papers_by
from bot.papers.name_suggestions import close_spellings, is_subject, listed_as, people_named
from bot.text.categories import categories_named, parse_category
from bot.text.folding import clip, fold, words
from bot.text.ids import find_refs
from storage.database import Tx
from storage.follows import follows
from storage.records import Follow

_SELF = frozenset({"me", "myself", "self", "i", "mine", "my papers", "my own papers"})
EVERYONE = frozenset({"all", "everyone", "everybody", "everything", "us", "my lab", "our lab"})
_MENTION = re.compile(r"<?[@#][^@]*|<!\w+.*")
_SITE = re.compile(
    r"\S*\w\.[a-z]{2,}/\S*|\S+\.(?:com|org|net|edu|gov|io|dev|social|(?:ac|edu)\.\w\w)",
    re.IGNORECASE,
)
_FILE = re.compile(r".+\.(?:txt|csv|tsv|xlsx?|bib|ris|ya?ml|md|json|pdf)")
# Those of Google Scholar, OpenAlex, INSPIRE, Web of Science, and of sites that only number people.
_PROFILE_ID = re.compile(
    r"[\w-]{7}AAAAJ|(?:A|INSPIRE-)\d{8,}|[A-Z]{1,3}-\d{4}-\d{4}|(?:\D* )?\d{5,}"
)
_DOI = re.compile(r"(?i)(?:doi: ?)?10\.\d{4,9}/\S+")
_SCHOOLS = frozenset({"university", "college", "department", "school"})
_NOT_IN_NAMES = re.compile(r"[:=!?@#%<>|*]|(?<!\S)\d{3,}(?!\S)|\w['’]s(?= |$)")
_SOMEONES_LAB = re.compile(r".*(?:['’]s (?i:lab|group|team)|(?<!working) (?:lab|group))")
_BAR = re.compile(r" [/|+] ")
_DUTCH_IN = re.compile(r" in (?:['’]t|het|de[nr]?) ")  # Anna in 't Veld
_SMALL_WORDS = frozenset({"by", "at", "on", "in", "or", "papers", "paper", "preprints"})


async def name_to_follow(context: Context, typed: str) -> str:
    """Return the name to store. Raises BadInput, with advice, if it could never match."""
    # "Ada Quill, Bo Fenn" stays as typed, so that the reply can ask whether they are two.
    name = bare(typed) if several_names(typed) else clean_name(typed)
    advice = _advice(context.dialect, typed, name)
    if name == typed and not advice:
        # A name typed in a hurry gets its capitals from its papers.
        listed = await context.database.read(listed_as, name) if name.islower() else ""
        return listed if listed.lower() == name else name

    def check(tx: Tx) -> str:
        # A label may be any text, and so may a name that arXiv is seen to print.
        if any(fold(f.title) == fold(typed) for f in follows.of(tx, context.address)):
            return typed
        parsed = parse_name(name or typed) if not advice or name[:1].isalpha() else None
        if advice and not (parsed and papers_by(tx, parsed, 1)):
            raise BadInput(f"“{clip(typed, 60)}” {advice}")
        return name

    return await context.database.read(check)


async def what_was_meant(context: Context, typed: str) -> Card | None:
    """Offer a field's categories, or in chat a surname's people or a topic, and follow nobody."""
    is_code = re.fullmatch(r"\S+[.-]\S+", typed)  # which `_advice` answers
    categories, name = [] if is_code else categories_named(typed), name_in(typed)
    # A button has settled the question, and a script could not answer it.
    asks = context.in_chat and not context.request.pressed
    single = name if asks and name and not (name.given or name.collective) else None

    def offer(tx: Tx) -> Card | None:
        followed = any(fold(f.title) == fold(typed) for f in follows.of(tx, context.address))
        if followed or (name and papers_by(tx, name, 1)):
            return None
        if categories:
            return fields.offer(typed, categories)
        people = people_named(tx, single, 4) if single else []
        if asks and not people and is_subject(tx, typed):
            topic = Button("Follow the topic", Call.of("topic", phrase=typed), primary=True)
            told = f"“{typed}” is in papers' titles, and is no author's name that I know."
            return note(told, buttons=[topic, Button("It is a name", context.call)])
        if not people:
            return None
        options = {k: v for k, v in context.call.values.items() if k != "name"}
        buttons = [
            Button(label, Call("follow", {"name": (person,), **options}), primary=person != typed)
            for label, person in (*((f"Follow {p}", p) for p in people), (f"Just “{typed}”", typed))
        ]
        return note(
            f"Which {typed} do you mean? For anyone else, give the full name.", buttons=buttons
        )

    return await context.database.read(offer) if categories or asks else None


def several_names(typed: str) -> list[str]:
    """Split text that holds several full names. Empty if it is one name."""
    listed = ", ".join(name_parts(bare(_BAR.sub(" & ", typed))))
    parts = re.split(r",? (?:and|&|or|OR|AND) |, ", listed)
    several = len(parts) > 1 and all(" " in part for part in parts)
    return parts if several and not parse_name(typed).collective else []


def _advice(say: Phrasing, typed: str, name: str) -> str:
    """Say why the text cannot be a name, and what to write instead. Empty if it can be one."""
    example = say.command("follow Ada Quill")
    plain = " ".join(words(name))
    if plain in _SELF:
        return (
            f"is no name. Give yours as your papers print it: {example} {say.option('this-is-me')}"
        )
    if plain in EVERYONE or _FILE.fullmatch(typed):
        return f"is no name. To follow a list of people, give it to {say.command('import')}"
    if _MENTION.fullmatch(typed):
        return f"is a chat name. Give the name that their papers print: {example}"
    if (refs := find_refs(typed)) or _DOI.fullmatch(typed):
        paper = say.option("paper", refs[0].id if refs else "ID")
        return f"names a paper. To follow one of its authors: {example} {paper}"
    addressed = not name and (ADDRESS.search(typed) or EMAIL.search(typed))
    if addressed or _SITE.fullmatch(name) or _PROFILE_ID.fullmatch(name):
        return (
            "is an address or id that I cannot look up. Give the name that their papers print, or "
            f"their ORCID: {example}"
        )
    if re.search(r"\w[.-]\w", name):
        with suppress(BadInput):
            return (
                f"is a category. To follow it: {say.command(f'topic --in {parse_category(name)}')}"
            )
    parsed = parse_name(name or typed)
    return _advice_on_words(say, name, parsed) or ("" if name else f"is no name. Try {example}")


def _advice_on_words(say: Phrasing, name: str, parsed: Name) -> str:
    lower = {word for word in _DUTCH_IN.sub(" ", name).split() if word.islower()}
    if _SOMEONES_LAB.fullmatch(name):
        return f"is a group of people. Give their names to {say.command('import')}"
    if parsed.collective:
        if _SCHOOLS.isdisjoint(parsed.parts) or not COLLECTIVES.isdisjoint(parsed.parts):
            return ""
        return "is an institution, and only authors can be followed. Import a list of its people."
    # If everything is in lower case, a small word proves nothing: "bo in" may be Bo In.
    small = lower & _SMALL_WORDS and (len(name.split()) > 2 or not name.islower())
    asking = lower & {"papers", "paper", "preprints"}
    subject = lower & SUBJECTS or len(lower & ALSO_NAMES) > 1
    others = set(parsed.parts) - SUBJECTS
    only_subjects = bool(parsed.given) and others <= ALSO_NAMES and len(others) < len(parsed.parts)
    if only_subjects or (subject and len(name.split()) - len(lower) < 2):
        return f"looks like a subject. To follow it: {_topic_command(say, name)}"
    prose = lower & (PROSE | HEADINGS) - {"the", "and"}
    if small or asking or prose or _NOT_IN_NAMES.search(name) or len(name.split()) > 8:
        topic = f" For a subject: {_topic_command(say, name)}" if name.islower() else ""
        return f"is more than a name. Give the name alone, as in “Ada Quill”.{topic}"
    if len(name_parts(name)) > 2:
        return "has several commas. Give one name, or put semicolons between names."
    if all(len(word) == 1 and word.isascii() for word in parsed.parts) and len(parsed.parts) < 4:
        return f"has only initials. Give the surname too: {say.command('follow A. Quill')}"
    return ""


def _topic_command(say: Phrasing, phrase: str) -> str:
    return say.command(f"topic {' '.join(words(phrase))}")


async def nothing_found(context: Context, person: Follow, where: str) -> Card:
    """Says that no paper has the name, and offers what was probably meant."""
    typed = person.wish.name
    name = parse_name(typed)
    single = not (name.given or name.collective)

    def search(tx: Tx) -> tuple[list[str], bool]:
        meant = people_named(tx, name) if single else []
        return meant or close_spellings(tx, name), is_subject(tx, typed)

    spellings, subject = await context.database.read(search)
    buttons = [Button(f"Follow {s}", Call.of("follow", name=s), primary=True) for s in spellings]
    advice = [f"Did you mean {' or '.join(spellings)}?"] if spellings else []
    if several := several_names(typed):
        advice = [f"If these are two people, put a semicolon between them: {'; '.join(several)}"]
    elif not fold(typed).isascii() and not re.search("[a-z]", fold(typed)):
        advice.append("arXiv nearly always prints names in Latin letters, so follow that spelling.")
    elif single:
        advice.append(
            "One word matches only a collaboration, or an author who has no other name. For "
            "anyone else, give the full name."
        )
    if subject or not SUBJECTS.isdisjoint(name.parts):
        advice.append(f"If it is a subject: {_topic_command(context.dialect, typed)}")
    if advice:
        undo = Call.of("unfollow", name=person.title)
        buttons.append(Button(f"Unfollow {clip(person.title, 50)}", undo))
    return note(f"I found no papers by {typed} {where} yet.", *advice, buttons=buttons)
