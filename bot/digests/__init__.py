"""Selecting a digest's papers, laying them out, and handing the result to the outbox."""
