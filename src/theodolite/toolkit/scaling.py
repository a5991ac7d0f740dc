"""`--known`: a stated length sets the scene's scale, unless it contradicts what is known."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.scene.moving import move_world
from theodolite.scene.state import Scale, Statement
from theodolite.toolkit.grammar import Known
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session
from theodolite.toolkit.wording import capital, listed

MOST_OFF = 5.0  # no model's scale is further off than this factor
SENSOR_MOST_OFF = 0.05
LOWEST_CAMERA_M = 0.9
WEAK_SHARE = 0.15
_SENSES = {"longest_m": "longest side", "horizontal_m": "level distance", "vertical_m": "height difference"}
_SLIPS = {100.0: "centimetres", 1000.0: "millimetres", 1 / 0.0254: "inches", 1 / 0.3048: "feet"}


def with_known(
    session: Session, read: Callable[[], Reading], field: str, known: Known | None, within: float | None
) -> Reading:
    """The reading, after its first row's `field` (unless the statement names another) has set the scale."""
    if known is None:
        if within is not None:
            raise InputError("bad_arguments", "--within says how exact --known is.", "Add --known LENGTH.")
        return read()
    before, scale = read(), session.scene.state.scale
    row, field = before.rows[0], f"{known.field or field}_m"
    if field not in row["plus_minus"]:
        fields = listed((name.removesuffix("_m") for name in row["plus_minus"] if name.endswith("_m")), "or")
        raise InputError("bad_arguments", f"--known can name {fields}, not {field[:-2]!r}.", "--known FIELD=LENGTH")
    sense = _SENSES.get(field, field[:-2]) + " distance" * (field == "centre_m" and "gap_m" in row)
    about = f"the {sense} of {row['of']}" + (f" from {before.about['from']}" if "from" in before.about else "")
    value = abs(row[field])
    doubt = math.sqrt(max(row["plus_minus"][field] ** 2 - (scale.error * value) ** 2, 0))
    if value <= max(doubt, 1e-6) or field in row.get("at_least", ()):
        message = f"{capital(about)} was not measured well enough to set the scale."
        raise EvidenceError("weak_length", message, "State a longer length, of something that was seen whole.")
    factor = scale.factor * known.length_m / value
    statement = Statement(about, known.length_m, factor, math.hypot(doubt / value, within or 0), within is None)
    _refuse_contradiction(scale, statement, value)

    # Saying a length again is no new evidence.
    others = (old for old in scale.statements if (old.about, old.length_m) != (about, known.length_m))
    new = _combined(replace(scale, statements=(*others, statement)))
    change = new.factor / scale.factor
    move_world(session.scene, np.eye(4), change)
    session.scene.state = replace(session.scene.state, scale=new)
    told = "the scale is set" if scale.source == "none" else f"every length was multiplied by {change:.3f}"
    session.details.append(f"Given that {about} is {known.length_m:g} m, {told}.")
    if doubt / value > WEAK_SHARE and new.error > WEAK_SHARE:
        session.warnings.append(
            f"{capital(about)} was itself measured to only ±{doubt / value:.0%}, so every length is at least "
            f"±{new.error:.0%}. To narrow that, state other lengths too, the longer the better."
        )
    if scale.source == "none" and "top_m" not in row:
        _doubt_floor(session)
    return read()


def _doubt_floor(session: Session) -> None:
    """Without a scale, a table with nothing seen under it passes for the floor. Now the cameras' height can tell."""
    state = session.scene.state
    heights = [
        f.world_from_camera[2, 3] for f in state.frames if f.group == state.focus and f.world_from_camera is not None
    ]
    if state.ground and state.ground.floor == "seen" and heights and np.median(heights) < LOWEST_CAMERA_M:
        session.scene.state = replace(state, ground=replace(state.ground, floor="unknown"))
        session.warnings.append(
            f"The cameras were only {np.median(heights):.2f} m above the lowest surface, so it may be a table. "
            "If it is the floor: theo floor --point fN:x%,y%"
        )


def _refuse_contradiction(scale: Scale, new: Statement, measured: float) -> None:
    ratio = new.factor / scale.factor
    slip = next((unit for size, unit in _SLIPS.items() if abs(math.log(ratio / size)) < 0.35), None)
    hint = f"If it is in {slip}, write the unit, as in 75cm or 6ft." if slip else "Check the length and its field."
    said = f"{new.length_m:g} m for {new.about} contradicts"
    for old in scale.statements:
        if abs(math.log(new.factor / old.factor)) > 1.5 * math.hypot(new.error, old.error) + 0.03:
            message = f"{said} the earlier {old.length_m:g} m for {old.about}, which makes it {measured:.3g} m."
            raise InputError("contradiction", message, f"{hint} If the earlier one was wrong: theo undo")
    off = abs(math.log(new.factor / scale.input_factor))
    if scale.input_source == "sensor" and off > 1.5 * math.hypot(new.error, scale.input_error) + 0.02:
        raise InputError("contradiction", f"{said} the depth sensor, which measured {measured:.3g} m.", hint)
    if scale.input_source != "none" and off > math.log(MOST_OFF):
        raise InputError("contradiction", f"{said} the input's own metres, which make it {measured:.3g} m.", hint)


def _combined(scale: Scale) -> Scale:
    """Weighted by precision. Exact statements set the input's own scale aside, unless a sensor rules them out."""
    sensor = scale.input_source == "sensor"
    exact = [old for old in scale.statements if old.exact and not (sensor and abs(old.factor - 1) > SENSOR_MOST_OFF)]
    evidence = [(math.log(old.factor), old.error) for old in exact or scale.statements]
    if with_input := not exact and scale.input_source != "none":
        evidence.append((math.log(scale.input_factor), scale.input_error or 0.01))
    logs, errors = np.array(evidence).T
    weights = np.maximum(errors, 1e-6) ** -2.0
    mean, error = float(np.average(logs, weights=weights)), float(weights.sum() ** -0.5)
    if sensor:
        error = min(error, scale.input_error + abs(mean))
    source = scale.input_source if with_input and weights[-1] > weights.sum() / 2 else "stated"
    return replace(scale, source=source, error=error, factor=math.exp(mean))
