"""The words with which people ask for something, and which are no part of what they ask for."""

FILLERS = frozenset(
    """a about all am an and any anything are article articles arxiv by called can could did do
    does find for from get give has have hello hey hi how i in is it latest look lookup me more
    my need new now of on one our paper papers please pls preprint recent see show some someone
    tell that the there this those to today up us want was we what whats when where which who
    whos with you
    """.split()  # noqa: SIM905
)


def bare(word: str) -> str:
    """Return a word in lower case, without the punctuation around it or a possessive."""
    return word.lower().replace("’", "'").strip("?!.,:;").removesuffix("'s")


def trimmed(text: str) -> str:
    """Remove the fillers from both ends: "any new papers by Ada Quill?" gives "Ada Quill"."""
    words = text.split()
    kept = [at for at, word in enumerate(words) if bare(word) and bare(word) not in FILLERS]
    core = " ".join(words[kept[0] : kept[-1] + 1]) if kept else ""
    return core.rstrip("?!,").removesuffix("'s").removesuffix("’s")
