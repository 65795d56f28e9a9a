"""Destinations, their follows, and the changes that are queued for those."""
