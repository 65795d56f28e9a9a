"""Follows, and the comparison of listings with the baseline."""
