"""What sources have said of papers, shared by all destinations."""
