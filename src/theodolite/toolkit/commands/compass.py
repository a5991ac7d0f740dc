"""`compass`: one stated fact fixes north, and then any way has a bearing."""

import math
from dataclasses import replace

import numpy as np

from theodolite.errors import EvidenceError, InputError
from theodolite.geometry import bearings
from theodolite.geometry.poses import about_up
from theodolite.scene.state import North
from theodolite.toolkit import measuring, names, ways
from theodolite.toolkit.grammar import COMPASS
from theodolite.toolkit.numbers import Measure
from theodolite.toolkit.reading import Reading, Row
from theodolite.toolkit.session import Session
from theodolite.toolkit.ways import Way


def compass(
    session: Session,
    start: str | None,
    end: str | None,
    orientation: int | None,
    start_plane: bool,
    end_plane: bool,
    heading: tuple[str, int] | None,
    query: list[tuple[str, str]],
    heading_of: list[str],
) -> Reading:
    measuring.require_up(session.scene.state)
    arrow = [start, end, orientation]
    if arrow.count(None) not in ((3,) if heading else (0, 3)) or ((start_plane or end_plane) and start is None):
        message = "The fact is either --start, --end and --orientation together, or --heading alone."
        raise InputError("bad_arguments", message, "theo compass --start bed --end window --orientation north")
    if start is not None and end is not None and orientation is not None:
        way = ways.along(session, start + "|plane" * start_plane, end + "|plane" * end_plane)
        _fix(session, way, orientation, f"the way {way.words} is {COMPASS[orientation // 45]}")
    elif heading:
        facing = names.one(session, heading[0])
        _fix(session, ways.heading_of(facing), heading[1], f"{facing.name} faces {COMPASS[heading[1] // 45]}")
    north = ways.north(session)

    rows, sentences = [], []
    for ends in query:
        way = ways.along(session, *ends)
        rows.append(_row(session, "->".join(way.ends), way, north))
        sentences.append(f"{way.ends[1]} is {rows[-1]['direction']} of {way.ends[0]} {_bearing_in_words(rows[-1])}")
    for text in heading_of:
        facing = names.one(session, text)
        rows.append(_row(session, facing.name, ways.heading_of(facing), north))
        sentences.append(f"{facing.name} faces {rows[-1]['direction']} {_bearing_in_words(rows[-1])}")
    conclusion = f"Given that {north.fact}, {'; '.join(sentences) or 'north is fixed for the scene'}."
    return Reading(conclusion, rows, "the compass, clockwise from north", [_in_other_words(row) for row in rows])


def _fix(session: Session, way: Way, bearing_deg: int, fact: str) -> None:
    x, y, _ = about_up(math.radians(bearing_deg)) @ way.level()
    if (old := session.scene.state.north) and old.fact != fact:
        swing = math.degrees(math.acos(np.clip(np.dot(old.direction, (x, y)), -1, 1)))
        session.details.append(f"This replaces the fact that {old.fact}, and turns north by {swing:.0f}°.")
    session.scene.state = replace(session.scene.state, north=North((x, y), fact, way.doubt_deg, way.group))


def _row(session: Session, of: str, way: Way, north: North) -> Row:
    if way.group != north.group:
        message = f"North was fixed in views that nothing ties to {of}."
        raise EvidenceError("unconnected", message, "If you know how: theo place-camera N --from M --turn DEG")
    (x, y), level = north.direction, way.level()
    bearing = bearings.bearing_deg(float(level @ [x, y, 0]), float(level @ [y, -x, 0])) % 360
    offs = {word: abs(bearings.wrap_deg(bearing - 45 * sector)) for sector, word in enumerate(COMPASS)}
    nearest = sorted(COMPASS, key=offs.__getitem__)
    return session.ruler.row(
        of,
        bearing_deg=Measure(bearing, min(180.0, math.hypot(way.doubt_deg, north.error_deg))),
        direction=nearest[0],
        margin_deg=22.5 - offs[nearest[0]],
        cardinal=next(word for word in nearest if "-" not in word),
        quadrant=next(word for word in nearest if "-" in word),
        nearest=[{"direction": word, "off_deg": offs[word]} for word in nearest],
    )


def _in_other_words(row: Row) -> str:
    offs = {near["direction"]: near["off_deg"] for near in row["nearest"]}
    main, between = (
        f"{word}{' (a close call)' * (45 - offs[word] <= row['plus_minus']['bearing_deg'])}"
        for word in (row["cardinal"], row["quadrant"])
    )
    ranking = ", ".join(list(offs)[:4])
    return f"{row['of']}: of the four main points, {main}; of the four between, {between}; nearest first: {ranking}."


def _bearing_in_words(row: Row) -> str:
    doubt = row["plus_minus"]["bearing_deg"]
    close = f", close to {row['nearest'][1]['direction']}" * (row["margin_deg"] <= max(doubt, 5))
    return f"(bearing {round(row['bearing_deg']) % 360}°{f' ±{doubt:.0f}°' * (doubt >= 0.5)}{close})"
