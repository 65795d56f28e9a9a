"""The byline command: entry point and wiring."""
