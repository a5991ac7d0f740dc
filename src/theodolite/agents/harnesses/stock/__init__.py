"""The harnesses that run an unmodified coding agent. Each says only how its program is started."""
