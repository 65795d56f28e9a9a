"""The tables of single features."""
