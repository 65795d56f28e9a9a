"""A rate limiter for any source of papers, shared by all processes."""
