"""What share of authors bear a surname or a given name, before the index can tell.

These are orders of magnitude from general knowledge. The index overrules them as it grows.
"""

import re

from bot.text.folding import words

UNLISTED = 1e-5
INITIAL = 0.05


def _shares(tiers: dict[float, str]) -> dict[str, float]:
    return {name: share for share, names in tiers.items() for name in names.split()}


_INDIAN_SURNAMES = _shares(
    {2.5e-3: "singh kumar gupta", 8e-4: "sharma jain patel shah das agarwal ghosh roy"}
)
_SURNAMES = _INDIAN_SURNAMES | _shares(
    {
        1.5e-2: "wang li zhang chen liu",
        6e-3: "yang wu huang xu zhao zhou zhu lin yu sun kim lee",
        2.5e-3: """hu jiang he lu ma gao guo zheng song han luo tang shi cheng xie cao shen liang
            wei yan feng ding jin yuan xiao dong du chang fu tan ye peng cai fan zeng yao deng pan
            ren park choi nguyen""",
        8e-4: """smith johnson williams brown jones miller davis wilson taylor anderson thomas
            martin white garcia rodriguez martinez lopez gonzalez fernandez perez sanchez silva
            santos muller mueller schmidt cohen khan ahmed ali islam rahman tran le pham wong chan
            ng ho hsu sato suzuki takahashi tanaka watanabe ito yamamoto nakamura kobayashi""",
    }
)
_GIVEN_NAMES = _shares(
    {
        3e-3: "david michael daniel john thomas alexander andrew james peter robert christopher",
        1e-3: """paul mark matthew william richard joseph jonathan benjamin samuel kevin eric jason
            brian ryan adam alex chris martin christian stefan andreas jan marco andrea maria anna
            sarah laura jose juan carlos luis pedro ali mohammad mohammed muhammad mohamed ahmed
            amit rahul abhishek aditya ankit""",
        2e-4: "hiroshi takashi satoshi yuki",
    }
)
# Chinese names draw on some 400 syllables, so their romanised forms collide far more than most.
_SYLLABLE = (
    "(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])"
    "(?:iang|iong|uang|ang|eng|ing|ong|ian|iao|uai|uan|a[ino]?|e[in]?|i[aenu]?|ou?|u[aeino]?)"
)
_ONE_SYLLABLE = re.compile(_SYLLABLE)
_TWO_SYLLABLES = re.compile(_SYLLABLE * 2)
# Korean given names pair a few dozen syllables, and go with a few dozen surnames.
_KOREAN_SURNAMES = frozenset(
    words("""kim lee park choi jung jeong chung kang cho jo yoon yun jang lim han oh seo shin
    kwon hwang ahn song yoo ryu jeon hong ko moon son bae baek nam""")
)
_KOREAN_GIVEN = re.compile(
    """(?:beom|bo|bum|byeong|byung|chan|chang|chul|dae|do|dong|eun|geon|gun|gyu|ha|hae|han|hee
    |ho|hoon|hun|hwan|hye|hyeon|hyo|hyuk|hyun|hyung|in|jae|jeong|ji|jin|jong|joo|joon|ju|jun
    |jung|ki|kwang|kyu|kyung|min|sang|se|seo|seok|seon|seong|seung|si|so|soo|su|suk|sun|sung
    |tae|won|woo|wook|ye|yeon|yeong|yong|yoon|young|yu|yun){1,2}""",
    re.VERBOSE,
)


def surname_share(surname: str) -> float:
    few = surname in _KOREAN_SURNAMES or _ONE_SYLLABLE.fullmatch(surname)
    return _SURNAMES.get(surname, 8e-4 if few else UNLISTED)


def affinity(surname: str, given: str, in_company: bool) -> float:
    """How often the two parts meet, against chance: seldom in Peter Liu, often in Jiwon Shin.

    Korean names are few on arXiv as a whole, but collide within one country's teams and firms.
    Kim, Lee and Park collide anywhere, since nearly half of that country bears them.
    """
    if surname in _INDIAN_SURNAMES:
        return 5  # they take their given names from one country's stock
    if surname in _KOREAN_SURNAMES and _KOREAN_GIVEN.fullmatch(given):
        chinese = _ONE_SYLLABLE.fullmatch(given) or _TWO_SYLLABLES.fullmatch(given)
        collides = in_company or surname in ("kim", "lee", "park")
        return 8 if collides and not (chinese and _ONE_SYLLABLE.fullmatch(surname)) else 1
    return 0.15 if _ONE_SYLLABLE.fullmatch(surname) and _GIVEN_NAMES.get(given, 0) >= 1e-3 else 1


def given_share(given: str) -> float:
    if given in _GIVEN_NAMES:
        return _GIVEN_NAMES[given]
    if _ONE_SYLLABLE.fullmatch(given):
        return 8e-4
    return 1e-4 if _TWO_SYLLABLES.fullmatch(given) or _KOREAN_GIVEN.fullmatch(given) else UNLISTED
