"""A file for `import`: a sofa, a television whose centre is 3 m from the sofa's, and two chairs."""

import json

BOXES = [
    ("sofa", (0, 0, 0.4), (2, 1, 0.8)),
    ("tv", (0, 3, 0.4), (1, 0.1, 0.8)),
    ("chair", (2, 1, 0.45), (0.5, 0.5, 0.9)),
    ("chair", (4, 1, 0.45), (0.5, 0.5, 0.9)),
]


def write_boxes(folder):
    upright = [[1, 0, 0], [0, 1, 0], [0, 0, 1]]
    objects = [
        {"id": number, "label": label, "center": centre, "size": size, "rotation": upright}
        for number, (label, centre, size) in enumerate(BOXES)
    ]
    path = folder / "boxes.json"
    path.write_text(json.dumps({"up": "+z", "units": "m", "objects": objects}))
    return path
