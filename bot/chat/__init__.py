"""Adapters that translate, render and send for each platform."""
