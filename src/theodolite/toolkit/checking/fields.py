"""The fields of readings that answer questions, and what each means in words."""

from theodolite.toolkit.reading import Row

DISTANCES = {
    "gap_m": "the gap between their nearest points",
    "centre_m": "the distance between their centres",
    "horizontal_m": "the distance between their centres along the floor",
    "vertical_m": "the difference in the height of their centres",
}
EXTENTS = {
    "height_m": "its own height",
    "length_m": "its longer level side",
    "width_m": "its shorter level side",
    "longest_m": "its longest side",
    "top_m": "the height of its top above the floor",
    "centre_m": "the height of its centre above the floor",
    "bottom_m": "the height of its bottom above the floor",
    "area_m2": "the area of the floor",
    "ceiling_m": "the height of the ceiling",
}
DEPTHS = {"depth_m": "its depth along the view", "range_m": "its distance from the observer"}
MEANINGS = {"distance": DISTANCES, "size": EXTENTS, "elevation": EXTENTS, "room": EXTENTS, "depth": DEPTHS}

# The field that a word of comparison ranks by, and whether the most wins. "Bigger" names no one field.
RANKS = {
    **dict.fromkeys(("taller", "tallest"), ("height_m", True)),
    **dict.fromkeys(("shorter", "shortest"), ("height_m", False)),
    **dict.fromkeys(("higher", "highest"), ("top_m", True)),
    **dict.fromkeys(("lower", "lowest"), ("top_m", False)),
    **dict.fromkeys(("longer", "longest"), ("length_m", True)),
}


def error_of(row: Row, field: str) -> float:
    return (row.get("plus_minus") or {}).get(field) or 0.0


def is_cut_off(row: Row, field: str) -> bool:
    return field in (row.get("at_least") or ())
