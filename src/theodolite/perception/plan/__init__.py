"""The floor plan of a scene, from its depth."""
