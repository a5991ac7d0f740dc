"""A package, so that `kernel` means this folder and not benchmarks/kernel.py."""
