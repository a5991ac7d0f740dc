"""`motion`: how the camera or an object moved and turned."""

from theodolite.errors import InputError
from theodolite.toolkit import measuring, names, tracks
from theodolite.toolkit.movement import Movement
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Session


def motion(session: Session, of: list[str]) -> Reading:
    ends = [names.one(session, text) for text in of[:2]]
    session.moments.clear()  # the conclusion names its own
    measuring.require_together(ends)
    measuring.require_up(state := session.scene.state)
    start, end = ends[0], ends[-1]
    if len(of) == 1 and start.views and (":" not in start.name or "," in start.name):
        return tracks.whole(session, start)
    if len(of) == 2 and all(one.views and ":" in one.name for one in ends):
        return tracks.between(session, start, end)
    if len(of) != 2 or start.axes is None or end.axes is None or start.views or end.views:
        message = "motion takes two cameras or observers, one object in two frames, or one object by its name."
        hint = "theo motion --of camera:f0 camera:f1; theo motion --of f0:chair_1 f5:chair_1; theo motion --of chair_1"
        raise InputError("bad_arguments", message, hint)
    moved = Movement.of_viewpoint(state, start, end)
    conclusion = f"From {start.name} to {end.name}, the viewpoint {moved.in_words(session.ruler, 'its')}."
    row = session.ruler.row(end.name, **moved.fields(), fit_m=None)
    return Reading(conclusion, [row], f"the levelled heading of {start.name}", about={"from": start.name})
