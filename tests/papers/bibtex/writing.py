from bot.papers.bibtex.entries import bibtex


def entries_for(papers, imprints=None):
    """Write the papers' entries, numbered by position so that their keys differ."""
    return bibtex(papers, {paper.id: n for n, paper in enumerate(papers, 1)}, imprints or {})
