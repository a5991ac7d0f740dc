"""What moved: evidence from the other frames, tracks, and a scene that holds only what stood still."""
