"""The command framework: a Request goes in and a Reply comes out. Handlers are in features."""
