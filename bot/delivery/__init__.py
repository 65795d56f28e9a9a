"""The outbox: posting stored messages once, through crashes and outages."""
