"""Angles round an observer and their everyday names. Right is positive, straight ahead is 0."""

import math

SECTORS = ("front", "front-right", "right", "back-right", "back", "back-left", "left", "front-left")


def bearing_deg(forward: float, right: float) -> float:
    """Above -180 and up to 180. Rounded, so that a thing on a boundary gets one name however the world is turned."""
    angle = round(math.degrees(math.atan2(right, forward)), 6) + 0.0
    return 180.0 if angle == -180 else angle


def wrap_deg(angle: float) -> float:
    return (angle + 180) % 360 - 180


def left_or_right(angle: float) -> str:
    return "right" if angle >= 0 else "left"


def front_or_behind(angle: float) -> str:
    return "front" if abs(angle) <= 90 else "behind"


def three_way(angle: float) -> str:
    return "back" if abs(angle) >= 135 else left_or_right(angle)


def quadrant(angle: float) -> str:
    return f"{'front' if abs(angle) <= 90 else 'back'}-{left_or_right(angle)}"


def sector(angle: float) -> int:
    """Which of eight 45-degree sectors, counted clockwise from the one centred straight ahead."""
    return math.floor(angle / 45 + 0.5) % 8


def margin_deg(angle: float, boundaries: tuple[float, ...]) -> float:
    """How far the angle is from the nearest boundary between two names."""
    return min(abs(wrap_deg(angle - boundary)) for boundary in boundaries)
