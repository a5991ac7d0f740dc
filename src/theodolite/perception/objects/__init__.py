"""Masks to objects in 3D."""
