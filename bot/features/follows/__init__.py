"""Managing a list: `follow`, `topic`, `unfollow`, `list`, `import` and `export`."""
