"""The words with which people ask for something, and which are no part of what they ask for."""

from itertools import dropwhile

from bot.text.folding import words

FILLERS = frozenset(
    """a about all also am an and any anyone anything are article articles arxiv be been by called
    can could did didnt do does doesnt done dont find for from get give good had has hasnt have
    havent hello hey hi how i in is isnt it latest let lets look lookup me more my need new now of
    on one our paper papers please pls preprint recent recently see should show some someone
    something stuff tell that the there theres thing this those to today todays too up us want was
    we were what whats when where which who whos with work working would you
    """.split()  # noqa: SIM905
)


def bare(word: str) -> str:
    """Return a word in lower case, without the punctuation around it or a possessive."""
    word = word.lower().replace("’", "'")
    return word.strip("?!.,:;").removesuffix("'s").replace("n't", "nt")


def trimmed(text: str) -> str:
    """Remove the fillers from both ends: "any new papers by Ada Quill?" gives "Ada Quill"."""
    said = text.split()
    kept = [at for at, word in enumerate(said) if bare(word) and bare(word) not in FILLERS]
    core = " ".join(said[kept[0] : kept[-1] + 1]) if kept else ""
    return core.rstrip("?!,").removesuffix("'s").removesuffix("’s")


def readings(text: str) -> list[str]:
    """Return the titles that the text may hold, longest first: a title may end in fillers."""
    opened = " ".join(dropwhile(lambda word: bare(word) in FILLERS, text.split()))
    return [each for each in dict.fromkeys((text, opened, trimmed(text))) if words(each)]
