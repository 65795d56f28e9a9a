"""The different Latin spellings under which one person's name is printed.

Spellings that mark different people, such as Zhang and Chang or Li and Lee, are left apart.
"""

import re
from functools import cache
from itertools import product

# One name each, with alternatives in brackets. Y is the Cyrillic й, written y, i or j.
_FAMILIES = """
    (lyu|lv|lue) (nyu|nv|nue)

    serg(e|ue)Y andreY ale(x|ks)eY timofeY matveY ni(k|c)olaY dmitr(|i)Y (yu|iu|ju|you|iou)r(|i)Y
    (e|ye|ie)vg(e|ue)n(|i)Y va(s|ss)il(|i)Y vital(|i)Y anatol(|i)Y valer(|i)Y grigor(|i)Y
    georg(|i)Y ge(nn|n)ad(|i)Y arkad(|i)Y arsen(|i)Y ale(x|ks)and(er|r) ma(x|ks)im il(|i)Ya
    vi(k|c)tor mi(kh|h|ch)ail art(e|yo|io)m f(e|yo|io|eo)dor p(e|yo)tr sem(e|yo|io)n v(ya|ia)cheslav
    (ya|ia)roslav (e|ye)gor (e|ye)katerina (yu|iu)l(|i)Ya natal(|i)Ya tatYana dar(|i)Ya
    anastas(|i)Ya (ks|x)en(|i)Ya ole(ks|x)andr ole(ks|x)iY serhiY andriY
    f(e|yo|io)dorov sem(e|yo|io)nov solov(ie|ye|e|yo|io|jo)v zaY(ts|tz|c)ev mi(kh|h|ch)aYlov

    sato(|h|u) ito(|h|u) kato(|h|u) saito(|h|u) goto(|h|u) kondo(|h|u) endo(|h|u) ando(|h|u)
    kudo(|h|u) o(|h)ta o(|h)no o(|h)tani o(|h)kubo o(|h)nishi y(u|uu)ki y(u|uu)ta y(u|uu)ichi
    taro(|h|u) sho(|h|u)ta sho(|u)hei ko(|h|u)ji ko(|u)hei ko(|h|u)ichi

    hy(u|eo)n (jeong|jung) (seong|sung) (young|yeong) (kyung|gyeong|kyeong|kyoung)
    (byung|byeong|byoung) h(oo|u)n
"""
# These serve as given names and as surnames, and a few of them are shared by millions.
_ARABIC = """
    m(o|u)ha(mm|m)(a|e)d ahm(a|e)d mahm(ou|u|oo)d h(o|u)(ss|s)(ei|ai|ay)n y(u|ou)(s|ss)(u|e)f
    m(o|u|ou)stafa ha(ss|s)an abd(u|a)(ll|l)ah khal(i|e)d m(e|a)hdi mas(ou|oo|u)d sa(ee|ei|i)d
    se(y|yy)ed (i|e)brahim tar(i|e)(q|k)
"""
# The endings of Slavic surnames, which are too many to list.
_ENDINGS = (
    ("sky", "ski", "skii", "skiy", "skij", "skyi", "skyy"), ("skaya", "skaia", "skaja"),
    ("iev", "yev", "jev"), ("ieva", "yeva", "jeva"),
)  # fmt: skip
_ANY_ENDING = tuple(ending for family in _ENDINGS for ending in family)


def spellings(word: str) -> tuple[str, ...]:
    """Every spelling of a folded word, the usual one first."""
    if listed := _listed(_FAMILIES).get(word) or _listed(_ARABIC).get(word):
        return listed
    if word.endswith(_ANY_ENDING):
        for family in _ENDINGS:
            for ending in filter(word.endswith, family):
                return tuple(word.removesuffix(ending) + other for other in family)
    return (word,)


def is_arabic(word: str) -> bool:
    return word in _listed(_ARABIC)


def usual_spelling(word: str) -> str:
    return spellings(word)[0]


@cache
def _listed(families: str) -> dict[str, tuple[str, ...]]:
    listed: dict[str, tuple[str, ...]] = {}
    for pattern in families.replace("Y", "(y|i|j)").split():
        choices = [piece.split("|") for piece in re.split("[()]", pattern)]
        family = tuple(dict.fromkeys(map("".join, product(*choices))))
        listed |= dict.fromkeys(family, family)
    return listed
