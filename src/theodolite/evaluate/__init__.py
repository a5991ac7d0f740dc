"""Benchmarks: their files and metrics, runs of many episodes, and paired comparison."""
