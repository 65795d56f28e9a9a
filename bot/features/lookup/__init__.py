"""Looking things up: `paper`, `author`, `search`, `bibtex` and `diff`."""
