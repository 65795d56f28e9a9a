"""The other ways in which a name may be printed: cut short, in full, swapped, after an initial."""

from bot.authors.name import read_name
from bot.authors.names import Name, likeness, lookup_keys
from bot.authors.namesakes import work_of
from bot.authors.namesakes.people import expects_namesakes
from bot.authors.namesakes.rarity import has_rare_surname, is_initial
from bot.authors.readings import initials_first
from bot.authors.short_forms import full_forms
from bot.papers.index import newest_first, papers_by
from bot.papers.name_frequencies import IndexFrequencies
from storage.database import Tx
from storage.papers import names, papers, search
from storage.records import Paper

_RELATIVES = 300  # the most published names with the same surname


def to_search(name: Name) -> list[str]:
    """Return the spellings to ask arXiv for, which does not find Christopher for Chris."""
    found = [each.display for each in (name, initials_first(name)) if each]
    if name.given and not expects_namesakes(name):
        rest = name.display.partition(" ")[2]
        found += [f"{given} {rest}" for given in full_forms(name.given[0])]
    return found


def papers_like(tx: Tx, name: Name, limit: int) -> list[Paper]:
    """Return stored papers under a compatible name or another spelling of it, newest first."""
    found = {paper.id: paper for paper in papers_by(tx, name, limit)}
    if name.given and not is_initial(name):
        keys = sorted(_other_keys(tx, name) - set(lookup_keys(name)))
        more = papers.latest(tx, set(search.by_authors(tx, keys, limit)) - found.keys())
        found |= {key: paper for key, paper in more.items() if work_of(paper).signature(name)}
    return newest_first(found.values())


def _other_keys(tx: Tx, name: Name) -> set[str]:
    parts = name.parts
    swapped = (read_name(" ".join(parts[n:] + parts[:n]).title()) for n in range(1, len(parts)))
    keys = {each.key for each in swapped if each}
    # J. Zico Kolter is filed under his initial, where another spelling may be the one on record.
    rare = has_rare_surname(name, IndexFrequencies(tx))
    for relative in names.starting(tx, f"{name.key.partition(' ')[0]} ", _RELATIVES):
        other = read_name(relative.display)
        if other and (likeness(name, other) or (rare and other.key == other.block)):
            keys.add(relative.key)
    return keys
