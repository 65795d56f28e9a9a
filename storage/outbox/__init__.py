"""What is to be posted, and what has been."""
