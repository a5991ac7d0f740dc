"""Theodolite answers spatial questions by measuring."""
