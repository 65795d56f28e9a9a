"""Byline: digests of researchers' arXiv papers, in chat or the terminal."""

from bot import _aliases

_aliases.install()
