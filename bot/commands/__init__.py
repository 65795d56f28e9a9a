"""Commands, written once: a Request goes in and a Reply comes out."""
