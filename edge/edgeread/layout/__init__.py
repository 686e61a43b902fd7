"""Putting lines in reading order."""
