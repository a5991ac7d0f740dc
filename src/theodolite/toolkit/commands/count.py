"""`count` and `order`: readouts over all the instances of a label."""

from collections import defaultdict

from theodolite.errors import EvidenceError
from theodolite.perception.segment.vocabulary import singular
from theodolite.scene.frames import depth_frames, is_in_fragments, key_depth_frames
from theodolite.scene.state import Instance
from theodolite.toolkit import names, tracks
from theodolite.toolkit.labels import labelled
from theodolite.toolkit.reading import Reading, Row
from theodolite.toolkit.session import Session
from theodolite.toolkit.unplaced import as_box, unexplained
from theodolite.toolkit.wording import frame_ranges, listed, quote


def count(session: Session, of: list[str]) -> Reading:
    rows, clauses, details = [], [], []
    _refuse_hopeless_search(session, of)
    objects, blind = set(), _unsearched(session)
    for text in of:
        found = names.every(session, text, as_label=True)
        _require_countable(session, text, found, blind)
        tracks.warn_of_doubles(session, found)
        more = _glimpsed(session, text, found) or bool(blind)
        frames = {instance.name: list(instance.frames) for instance in found}
        rows.append({"of": text, "count": len(found), "instances": list(frames), "frames": frames})
        clauses.append(f"{'at least ' * more}{len(found)} ({listed(frames)})" if found else "0: looked and found none")
        rows[-1] |= {"at_least": ["count"]} if more else {}
        details += [f"{name} is in {frame_ranges(shown)}." for name, shown in frames.items() if shown]
        objects |= {instance.same_as or instance.name for instance in found}
        if others := _akin(session, text, found):
            details.append(f"Labelled otherwise, and not counted as {text}: {listed(others)}.")
        if any(instance.source == "detector" for instance in found):
            details.append(f"The detector can miss one or mistake another thing. Check: theo frames --of {quote(text)}")
        if found and all(instance.source in ("box", "point") for instance in found):
            session.warnings.append(
                f"Only what was pointed at is counted as {text}. Look for more: theo frames --of {quote(text)}"
            )
    conclusion = " ".join(f"The count of {text} is {clause}." for text, clause in zip(of, clauses, strict=True))
    if len(of) > 1:
        conclusion += f" Together they are {len(objects)}."
    return Reading(conclusion, rows, "the whole scene", details, about={"total": len(objects)})


def _refuse_hopeless_search(session: Session, of: list[str]) -> None:
    """It would take minutes, and miss most of the room."""
    scene = session.scene
    if is_in_fragments(scene) and not all(labelled(scene.state, text) or scene.state.find(text) for text in of):
        message = "Too few frames have depth and are tied together for a search to cover the room."
        raise EvidenceError("unsure", message, "Judge by eye: theo frames")


def _unsearched(session: Session) -> list[int]:
    """The key frames in which nothing can be found, because they have no depth. Warns of them."""
    scene = session.scene
    blind = sorted({*scene.state.key_frames} - {*key_depth_frames(scene)}) if depth_frames(scene) else []
    if blind:
        views = " ".join(f"--view {number}" for number in blind[:6])
        session.warnings.append(f"Frames without depth were not searched. Look at them: theo frames {views}")
    return blind


def _glimpsed(session: Session, text: str, found: list[Instance]) -> bool:
    """Whether the detector saw others that had no depth, or that it was unsure of. Warns of them."""
    left = [glimpse for kind in {one.kind for one in found if one.kind} for glimpse in unexplained(session.scene, kind)]
    if left:
        boxes = listed((as_box(glimpse.frame, glimpse.box) for glimpse in left), most=4)
        session.warnings.append(
            f"What looks like another {singular(text)} could not be placed or confirmed, and is not counted: {boxes}. "
            f"Judge by eye: theo frames --view {left[0].frame}"
        )
    return bool(left)


def _require_countable(session: Session, text: str, found: list[Instance], blind: list[int]) -> None:
    """One thing may be in two sets of views that no measurement ties together."""
    frames, apart = session.scene.state.frames, defaultdict[int, list[str]](list)
    for instance in found:
        if instance.views:
            frame = frames[instance.views[0].frame]
            apart[instance.group if frame.first_group is None else frame.first_group].append(instance.name)
    if len(apart) > 1:
        sets = "; ".join(map(listed, apart.values()))
        message = (
            f"The count of {text} is between {max(map(len, apart.values()))} and {len(found)}. These were found in "
            f"views that no measurement ties together, so some may be the same: {sets}."
        )
        raise EvidenceError("unconnected", message, f"Compare them by eye: theo frames --of {quote(text)}")
    if not found and blind:
        message = f"No {singular(text)} was found, but frames without depth cannot be searched."
        raise EvidenceError("unsure", message, "Count by eye: theo frames")


def _akin(session: Session, text: str, found: list[Instance]) -> list[str]:
    """Those whose label only ends in the word, as "coffee table" does in "table"."""
    ending, taken = f" {singular(text)}", {instance.same_as or instance.name for instance in found}
    others = (other for other in session.scene.state.instances if (other.same_as or other.name) not in taken)
    return [other.name for other in others if singular(other.label).endswith(ending)]


def order(session: Session, of: list[str]) -> Reading:
    frames = session.scene.state.frames
    rows: list[Row] = []
    if not frames:
        raise EvidenceError("no_frames", "The scene has no frames for things to appear in.", "theo recon INPUT")
    _refuse_hopeless_search(session, of)
    _unsearched(session)
    for text in of:
        first = min(names.every(session, text, as_label=True) or names.some(session, text), key=_first_frame)
        if not first.frames:
            raise EvidenceError("never_seen", f"No frame shows {first.name}.", "theo list-instance")
        number = _first_frame(first)
        rows.append({"of": first.name, "asked": text, "first_frame": number, "first_time_s": frames[number].time_s})
    in_order = sorted(rows, key=lambda row: row["first_frame"])
    told = [f"{row['asked']} (f{row['first_frame']})" for row in in_order]
    tie = len({row["first_frame"] for row in rows}) < len(rows)
    conclusion = f"In order of first appearance: {', '.join(told)}.{' Those in the same frame are tied.' * tie}"
    return Reading(conclusion, rows, "the frames, in the order given", about={"order": [r["asked"] for r in in_order]})


def _first_frame(instance: Instance) -> int:
    return min(instance.frames, default=1 << 30)
