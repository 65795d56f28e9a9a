"""Where the sentences of an abstract or a comment end."""

import re

from bot.text.folding import one_line

# The shortened words of journals' names. They keep their full stop, and end no sentence.
JOURNAL_WORD = (
    r"(?:Proc|Int|Conf|Symp|Trans|Phys|Rev|Lett|Math|Astron|Astrophys|Nucl|Chem|Mod|Appl|Comput"
    r"|Sci|Commun|Comm|Nat|Ann|Adv|Stat|Mech|Res|Eur|Am|Amer|Soc|Mon|Not|Opt|Mater|Theor|Class"
    r"|Quant|Grav|Anal|Syst|Eng|Biol|Natl|Acad|Inst|Instrum|Geom|Probab|Inf|Intell|Mach|Learn|Rep"
    r"|Technol|Numer|Comb|Funct|Differ|Diff|Equ|Lond|Bull|Geophys|Condens|Cond|Meth|Autom|Prog"
    r"|Worksh|Internat|Statist|Combin|Alg|Topol|Mol|Med|Sov|Jpn|Jap|Philos|Phil|Publ|Gen|Rel|Relat"
    r"|Suppl|Ser|Astropart|Europhys|Magn|Supercond|Nachr|Astr|Cosmol|Mat|Matt|Roy|Chin|Ap|Exp"
    r"|Theo|Ast|Annu|Pol|Polon|Rept|Semicond|Spectrosc|Atmos|Comp|Dyn|Geo|Jour|Journ|Sol|Czech"
    r"|Part|Atom)"
)
_MATHS_OR_STOP = re.compile(
    r"\\\$|\$(?!\d[^$\\^_=]*\s\$\d)[^$]{1,200}\$(?<!\s\$)|\\\(.{1,200}?\\\)"
    r"|(?P<stop>[.?!]['\"”’)}]*) (?=\S)"
)
_ABBREVIATION = re.compile(
    r"(?:(?i:\b(?:e\. ?g|i\. ?e|et\.? al|cf|vs|viz|resp|approx|ca|figs?|eqn?s?|refs?|secs?|sect|thm"
    r"|prop|cor|vol|pp|dr|prof|mr|mrs|st|inc|incl|eds?|ph\.d))"
    rf"|\bNo|\b{JOURNAL_WORD}|\b\w\.\w(?<!\d))$"
)
_INITIAL = re.compile(r"(?:^|[ (\[~-])[A-Z]$")
_OPENER = re.compile(
    r"(?:We|Our|The|This|These|In|It|Its|Here|However|To|An?|For|As|Then|If|Using|By|With|When"
    r"|From|Both|At|On|Moreover|Furthermore|Finally|Thus|They|Such|While|Although)\b(?!\.)"
)
_INTRODUCES = re.compile(r"(?i)\b(?:e\. ?g|i\. ?e|cf|vs)$")
_LOWER_CASE_WORD = re.compile(r"[a-z]+\b")


def sentences(text: str, lower_case_starts: bool = False) -> list[str]:
    """Split text into sentences. Give it with its TeX, which shows where the formulas are."""
    text = one_line(text)
    found, start = [], 0
    for mark in _MATHS_OR_STOP.finditer(text):
        after = text[mark.end() : mark.end() + 40]
        if not mark["stop"] or (_LOWER_CASE_WORD.match(after) and not lower_case_starts):
            continue
        if _ends(text[start : mark.start()], mark["stop"], after):
            found.append(text[start : mark.end() - 1])
            start = mark.end()
    return [*found, text[start:]] if text else []


def _ends(before: str, stop: str, after: str) -> bool:
    if before.count("{") > before.count("}") + stop.count("}"):
        return False
    tail = before[-12:]
    if stop == "." and (_ABBREVIATION.search(tail) or _INITIAL.search(tail)):
        return not _INTRODUCES.search(tail) and bool(_OPENER.match(after))
    return True
