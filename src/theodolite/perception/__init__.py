"""Pixels to geometry and objects. The only layer that uses torch."""
