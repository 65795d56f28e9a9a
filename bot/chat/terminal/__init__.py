"""The terminal, through Rich."""
