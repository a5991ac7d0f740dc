"""Depth Anything 3: poses and depth from colour alone. Only `network` and its parts import PyTorch."""
