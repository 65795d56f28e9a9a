"""Asking whether a paper is by the person followed: `confirm`, `reject`, `review` and `why`."""
