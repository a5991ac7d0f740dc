"""Which length a question asks for."""

import re
from dataclasses import dataclass

from theodolite.toolkit.checking.mentions import Mentions


@dataclass(frozen=True)
class Sense:
    fields: dict[str, tuple[str, ...]]  # by command: each field that is a fair reading of the words, the best first
    words: str  # those that a plain question of this kind may hold
    things: int = 1  # that it names


GAP_WORDS = "at between center centers centre centres closest each edge from nearest point points their to"
_APART = f"{GAP_WORDS} and apart away close direct distance far gap line minimum shortest space straight"
_FLOOR = "above bottom center centre far floor from ground height high middle off surface tall top underside up"
_SIZE = "dimension height largest length long longest or side tall wide width"
_ROOM = "area big ceiling floor height high large length long size space sq square tall wide width m2 m² ft2 ft²"
_LEVELS = ("top_m", "centre_m", "bottom_m")


def distance_fields(asked: Mentions) -> tuple[str, ...]:
    """Where the question does not say how to measure, either way is an answer."""
    gap = re.search(r"\b(?:(?:closest|nearest) points?|edge to edge|gap|(?:shortest|minimum) distance)\b", asked.whole)
    centre = re.search(r"\b(?:cent(?:re|er)s?|centroids?|middle)\b", asked.whole)
    return ("gap_m", "centre_m") if bool(gap) == bool(centre) else ("gap_m",) if gap else ("centre_m",)


def sense_of(asked: Mentions) -> Sense | None:
    has = asked.has
    if not asked.things_in(asked.asking) and has("(?:the|this|my) (?:room|space)|ceiling|floor area"):
        cues = {"ceiling_m": "high|tall|height", "length_m": "long|length", "width_m": "wide|width"}
        cues["area_m2"] = "area|size|big|large|square"
        fields = tuple(field for field, cue in cues.items() if has(cue))
        return Sense({"room": fields}, _ROOM, 0) if len(fields) == 1 else None
    off_floor = has("(?:above|from|off) the (?:floor|ground)")
    if off_floor or has("how high|elevation") or (has("tall|height") and has("(?:top|bottom|underside) of")):
        cues = {"top_m": "top", "centre_m": "cent(?:re|er)|middle", "bottom_m": "bottom|underside|clearance"}
        parts = tuple(field for field, cue in cues.items() if has(cue))
        if parts or off_floor:
            return Sense({"elevation": parts or _LEVELS}, _FLOOR)
        return Sense({"elevation": (*_LEVELS, "height_m")}, _FLOOR)
    if has("how far|how close|distance|gap|apart"):
        if has(r"horizontal\w*|vertical\w*|along|walk\w*|route|path|travel\w*|top|bottom|corner|height|depth"):
            return None
        seen = {"depth": ("range_m", "depth_m")} if has("camera|observer|me|captured") else {}
        return Sense({"distance": distance_fields(asked), **seen}, _APART, 2)
    if has("(?:longest|largest) (?:dimension|side)"):
        return Sense({"size": ("longest_m",)}, _SIZE)
    sides = [cue for cue in ("tall|height", "long|length", "wide|width", "deep|depth") if has(cue)]
    if sides == ["tall|height"]:
        return Sense({"size": ("height_m",), "elevation": ("height_m", *("top_m",) * has("height"))}, _SIZE)
    if sides == ["deep|depth"]:
        return Sense({"depth": ("depth_m",)}, "")
    if sides == ["long|length"]:
        return Sense({"size": ("length_m", "longest_m")}, _SIZE)
    return Sense({"size": ("width_m", "length_m")}, _SIZE) if sides == ["wide|width"] else None
