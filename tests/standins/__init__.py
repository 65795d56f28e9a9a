"""Loopback servers that refuse what arXiv, Slack and Discord refuse."""
