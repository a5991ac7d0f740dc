"""The `theo` command: a small client, and the resident process that does its work."""
