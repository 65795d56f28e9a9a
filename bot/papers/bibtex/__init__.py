"""BibTeX for papers."""
