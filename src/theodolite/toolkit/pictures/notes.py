"""What a reading has to add about a picture's labels."""

from collections.abc import Collection, Sequence

from theodolite.toolkit.pictures.labels import Label
from theodolite.toolkit.wording import listed


def label_notes(labels: Sequence[Label], labelled: Collection[str]) -> list[str]:
    notes = []
    renamed = {label.text: label.name for label in labels if label.text != label.name and label.name in labelled}
    if renamed:
        notes.append(f"In the picture, {listed(f'{text} is {name}' for text, name in renamed.items())}.")
    if missing := dict.fromkeys(label.name for label in labels if label.name not in labelled):
        notes.append(f"There was no room to label {listed(missing, most=20)}.")
    return notes
