"""Text as arXiv writes it, made readable and comparable."""
