"""Everything that talks to arXiv or reads its replies."""
