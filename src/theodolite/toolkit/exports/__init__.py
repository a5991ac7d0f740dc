"""The scene in forms that other programs read."""
