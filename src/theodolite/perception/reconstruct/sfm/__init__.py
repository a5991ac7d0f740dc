"""Poses and depth with no learned weights: structure from motion, then multi-view stereo."""
