"""What stands in a walker's way."""

ANKLE_M, HEAD_M = 0.12, 1.8
REACH_OVER_M = 1.25
