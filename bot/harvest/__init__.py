"""Reading arXiv's listings, finding what changed, and queueing it for the matching follows."""
