"""Measured values with their intervals, as fields of a row and as words."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from theodolite.scene.state import Scale
from theodolite.toolkit.reading import Reading, Row

_POWERS = {"_m": 1, "_m2": 2, "_mps": 1}  # of the scale, by a field's ending


@dataclass(frozen=True)
class Measure:
    value: float
    doubt: float = 0.0  # half-width of the 90% interval, were the scale exact
    at_least: bool = False  # the thing goes on beyond every picture

    def size(self) -> "Measure":
        return Measure(abs(self.value), self.doubt)

    def is_clear(self, least: float) -> bool:
        """Whether it differs from 0 by more than its error, and by at least this much."""
        return abs(self.value) > max(self.doubt, least)


@dataclass(frozen=True)
class Ruler:
    """Adds the scale's own error to what is measured."""

    scale: Scale

    def plus_minus(self, measure: Measure, power: int = 1) -> float:
        return math.hypot(measure.doubt, power * self.scale.error * measure.value)

    def row(self, of: str, **fields: Any) -> Row:
        """A Measure among the fields gives its value, and entries under `plus_minus` and `at_least`."""
        measures = {name: field for name, field in fields.items() if isinstance(field, Measure)}
        row = {"of": of, **fields} | {name: measure.value for name, measure in measures.items()}
        row["plus_minus"] = {name: self.plus_minus(measure, _power(name)) for name, measure in measures.items()}
        if cut := [name for name, measure in measures.items() if measure.at_least]:
            row["at_least"] = cut
        return row

    def say(self, measure: Measure | float, power: int = 1) -> str:
        """As in "2.41 m (±0.09)", with no more digits than the interval bears out. A bare number has no interval."""
        unit = ("m", "m²")[power - 1] if self.scale.source != "none" else ("units", "square units")[power - 1]
        if not isinstance(measure, Measure):
            return f"{measure:z.2f} {unit}"
        if measure.at_least:
            return f"at least {measure.value:z.2f} {unit}"
        doubt = self.plus_minus(measure, power)
        digits = 1 if doubt >= 0.25 else 3 if 0 < abs(measure.value) < 0.1 else 2
        interval = f" (±{max(doubt, 10**-digits):.{digits}f})" if doubt > 5e-4 else ""
        return f"{measure.value:z.{digits}f} {unit}{interval}"


def finish_numbers(reading: Reading, scale: Scale) -> None:
    """Rounds the rows, names the scale's source, and blanks every length if there is no scale."""
    lengths = []

    def finished(name: str, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: finished(key, item) for key, item in value.items()}
        if isinstance(value, (list, tuple)):
            return [finished(name, item) for item in value]
        if hasattr(value, "tolist"):
            return finished(name, value.tolist())
        if value is not None and _power(name):
            lengths.append(name)
            if scale.source == "none":
                return None
        return round(value, 2 if name.endswith("_deg") else 4) + 0.0 if isinstance(value, float) else value

    reading.rows = finished("", reading.rows)
    reading.scale = {"source": scale.source}
    if scale.source != "none":
        reading.scale["plus_minus_percent"] = round(100 * scale.error, 1)
    if lengths and scale.source == "model":
        reading.details.append(f"The metres are a model's estimate (±{scale.error:.0%}); --known corrects them.")
    if lengths and scale.source == "none":
        reading.warnings.append(
            "The scene has no scale, so lengths only compare with each other. If you know one, state it: "
            "theo distance --a X --b Y --known 2.5m"
        )


@lru_cache
def _power(field: str) -> int:
    return _POWERS.get(field[field.rfind("_") :], 0)
