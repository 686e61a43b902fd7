"""Deciding what to say and when, and handing it to speech."""
