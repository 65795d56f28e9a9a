"""Reading the HTML page that arXiv makes of a paper."""
