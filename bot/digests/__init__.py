"""What changed, how it reads, when it is due and how it is delivered."""
