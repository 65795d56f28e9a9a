"""Deciding whether a paper is by the person followed, and learning from answers."""
