"""A folder for each feature. The core reaches one only through bot/registry.py."""
