"""How a digest is chosen, how it reads and how it is delivered."""
