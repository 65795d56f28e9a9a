"""Author lines, name compatibility and identity."""
