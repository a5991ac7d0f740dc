"""Checks an answer against the readings in the journal."""
