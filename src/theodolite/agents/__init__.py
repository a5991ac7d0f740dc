"""Answering a question in words: an episode, the harnesses that drive it, and the record that it leaves."""
