"""Captures to placed frames and a fused cloud."""
