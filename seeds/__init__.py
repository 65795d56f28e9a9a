"""The starter watchlist and the demo's sample listings."""
