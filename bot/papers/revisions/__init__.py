"""What changed between two versions of a paper, and where it was accepted."""
