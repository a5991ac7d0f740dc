"""The scene memory: what is known about one place, and its storage."""
