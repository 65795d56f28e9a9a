"""Retired from the service."""

from datetime import timedelta

STALLED = timedelta(minutes=4)  # now `Arxiv.longest_silence`, which follows a setting
