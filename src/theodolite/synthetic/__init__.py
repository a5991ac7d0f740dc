"""Furnished rooms with exact truth, rendered into RGB-D scans for the demo and the tests."""
