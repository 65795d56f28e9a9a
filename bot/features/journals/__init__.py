"""Followed people's papers outside arXiv, from their profiles at OpenAlex."""
