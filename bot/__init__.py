"""Byline follows researchers on arXiv for a Slack or Discord channel."""
