"""Invented authors: two who share a common name, and any number who do not."""

from itertools import islice, product

VISION = {
    "authors": "Wei Wang, Ines Ortolan, Tom Reedling",
    "categories": ("cs.CV",),
    "title": "Segmenting images with sparse masks",
    "abstract": "We segment images with a vision transformer.",
}
PHYSICS = {
    "authors": "Oskar Vint, Wei Wang, Mara Ulland",
    "categories": ("cond-mat.mes-hall",),
    "title": "Phonon drag in thin films",
    "abstract": "We measure phonon transport at low temperature.",
}


def made_up_names(count):
    syllables = ["".join(pair) for pair in product("bdfgklmnprstvwz", "aeiou")]
    names = (f"Kim {a.title()}{b}ski" for a, b in product(syllables, repeat=2))
    return list(islice(names, count))
