"""Finding papers, and showing them as cards."""
