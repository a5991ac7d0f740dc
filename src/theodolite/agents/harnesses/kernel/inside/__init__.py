"""What runs in the kernel. None of it is trusted: each limit and each withheld part is enforced outside.

The docstrings of the objects' public methods go into the model's instruction.
"""

REPORT = "application/vnd.theodolite.cell+json"  # the type of what the kernel publishes after each cell
