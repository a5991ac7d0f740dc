"""The harness in which the model writes Python cells for a Jupyter kernel that keeps its variables."""
