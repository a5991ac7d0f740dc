"""What `benchmarks/faults.py` and the tests share: commands that write, places to stop them, and the checks."""
