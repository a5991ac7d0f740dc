"""The same points found in several frames, which ties frames together and checks any poses."""
