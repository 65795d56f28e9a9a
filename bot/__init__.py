"""Byline: digests of researchers' arXiv papers, in chat or the terminal."""
