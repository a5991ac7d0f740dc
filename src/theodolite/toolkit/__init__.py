"""The commands: arguments in, a reading out."""
