"""Where papers come from. Each folder declares one source, as SOURCE in its `__init__.py`."""
