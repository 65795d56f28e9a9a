"""Watchlists in and out."""
