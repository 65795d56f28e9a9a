"""A destination's list of people and topics, and the files that fill it."""
