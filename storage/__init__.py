"""Records, tables, queries and migrations."""
