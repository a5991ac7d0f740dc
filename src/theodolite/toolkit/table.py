"""Every command on a scene, declared once."""

from theodolite.toolkit import grammar
from theodolite.toolkit.declare import Arg, Command


def _in(function: str) -> str:
    return f"theodolite.toolkit.commands.{function}"


def _of(what: str, metavar: str = "NAME") -> Arg:
    return Arg("of", metavar, what, many=True, required=True)


POSITION = (
    Arg("at", "NAME", "stand at the centre of this"),
    Arg("at_camera", "N", "stand where this camera was", grammar.frame),
)
FACING = (
    Arg("facing", "NAME", "face towards this"),
    Arg("back", "NAME", "have this straight behind"),
    Arg("left", "NAME", "have this straight to the left"),
    Arg("right", "NAME", "have this straight to the right"),
    Arg("facing_camera", "N", "face towards this camera", grammar.frame),
    Arg("heading_of", "NAME", "face the way that this camera or observer faces"),
    Arg("turn", "DEG", "then turn; positive is to the right", grammar.degrees),
    Arg("step", "DIR:M", "then step forward, back, left, right, up or down", grammar.step, many=True),
)
OBSERVER = (
    Arg("view", "N", "observe from this camera", grammar.frame),
    Arg("observer", "NAME", "observe from this instance, which has a facing"),
    *POSITION,
    *FACING,
)

_COMMANDS = (
    Command(
        "recon",
        "Build the scene from a posed RGB-D capture. The same input again keeps all instances.",
        _in("recon:recon"),
        (
            Arg("inputs", "INPUT", "a capture's folder, or photos", many=True, positional=True),
            Arg("backend", "auto|sensor", "where the geometry comes from"),
            Arg("max_frames", "N", "keep this many, evenly spread (RGB-D: 64)", grammar.positive_count),
            Arg("intrinsics", "fx,fy,cx,cy", "in pixels; needed only if the files hold none", grammar.intrinsics),
        ),
        "recon my_scan",
        needs_scene=False,
        for_agents=False,
    ),
    Command(
        "segment",
        "Find objects by word, or name one by a box or clicks in one frame. Adds to what is there.",
        _in("segment:segment"),
        (
            Arg("prompt", "TEXT[@fN|@fA-B]", "a kind of object to find", grammar.prompt, many=True),
            Arg("name", "NAME", "what to call the object that is pointed at", grammar.new_name),
            Arg("box", "fN:x0,y0,x1,y1", "a box round it, in pixels or %", grammar.box),
            Arg("point", "fN:x,y", "a point on it, in pixels or %", grammar.point, many=True),
        ),
        "segment --name cabinet --box f3:10%,40%,35%,80%",
    ),
    Command(
        "add-instance",
        "Register a point or an imagined observer. On an existing name, move it or give it a facing.",
        _in("registry:add_instance"),
        (
            Arg("name", "NAME", "what to call it", grammar.new_name, required=True),
            Arg("view", "N", "with --pixel: the frame", grammar.frame),
            Arg("pixel", "x,y", "stand at the point under this pixel", grammar.pixel),
            *POSITION,
            *FACING,
            Arg("source", "TEXT", "why it is there, for the record"),
        ),
        "add-instance --name me --at sofa --facing tv",
    ),
    Command(
        "drop",
        "Remove an instance that is not real, or one frame's wrong view of it. It stays dropped.",
        _in("registry:drop"),
        (Arg("instance", "NAME", "an instance, or fN:NAME for one view", many=True, required=True),),
        "drop --instance chair_4",
    ),
    Command(
        "floor",
        "Point at the floor when it was not found or is wrong.",
        _in("floor:floor"),
        (Arg("point", "fN:x,y", "a point on bare floor", grammar.point, many=True, required=True),),
        "floor --point f0:20%,90%",
    ),
    Command("undo", "Take back the last change to the scene.", _in("registry:undo"), example="undo"),
    Command("list-instance", "List what the scene knows by name.", _in("registry:list_instance"), (), "list-instance"),
    Command(
        "distance",
        "The gap between nearest points, and the distance between centres. Ranks several targets.",
        _in("distance:distance"),
        (
            Arg("a", "NAME", "measure from this", required=True),
            Arg("b", "NAME", "to this; a label with several instances gives its nearest", many=True, required=True),
            Arg("each", "", "one row for every instance of a label"),
        ),
        "distance --a sofa --b tv --b chair",
    ),
    Command(
        "side",
        "Where things are for an observer: left or right, front or behind, above or below.",
        _in("side:side"),
        (
            _of("what to locate"),
            *OBSERVER,
            Arg("relative_to", "NAME", "compare with this, along the observer's axes"),
        ),
        "side --at sofa --facing tv --of table",
    ),
    Command(
        "size",
        "An object's own length, width and height.",
        _in("extent:size"),
        (_of("what to measure"),),
        "size --of sofa",
    ),
    Command(
        "elevation",
        "How high an object's top, centre and bottom are above the floor.",
        _in("extent:elevation"),
        (_of("what to measure; the others are compared with the first"),),
        "elevation --of table --of tv",
    ),
    Command(
        "count",
        "How many there are of a kind, and the frames that show each.",
        _in("count:count"),
        (_of("a kind of object", "LABEL"),),
        "count --of chair",
    ),
    Command(
        "bev",
        "Draw the map from above: true colour, a 1 m grid, named footprints, cameras and observers.",
        _in("pictures:bev"),
        (Arg("frame", "N", "turn the map so that this camera faces up", grammar.frame),),
        "bev",
    ),
    Command(
        "frames",
        "Draw a numbered sheet of the frames, some frames large, or the views of one object with its mask.",
        _in("pictures:frames"),
        (
            Arg("of", "NAME", "show this instance, or all of this label"),
            Arg("view", "N", "show this frame large, to point at", grammar.frame, many=True),
        ),
        "frames --of sofa",
    ),
    Command(
        "question",
        "Open a question. `answer` is checked against its options and the readings made from here on.",
        _in("answer:question"),
        (Arg("text", "TEXT", "the question, with its options if any", required=True, positional=True),),
        'question "How far is the sofa from the TV?"',
        for_agents=False,
    ),
    Command(
        "answer",
        "Record the answer. Objects once if the readings say otherwise.",
        _in("answer:answer"),
        (
            Arg("value", "VALUE", "a number, an option's letter or a few words", required=True, positional=True),
            Arg("from_", "READING", "the id of a reading that it rests on", many=True),
            Arg("override", "REASON", "why the readings should not count"),
        ),
        "answer 2.4",
    ),
)

COMMANDS = {command.name: command for command in _COMMANDS}
