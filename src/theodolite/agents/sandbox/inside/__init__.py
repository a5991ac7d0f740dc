"""Scripts that run inside the sandbox, where this package is not. They use only the standard library."""
