"""Every command on a scene, declared once."""

from theodolite.toolkit import grammar
from theodolite.toolkit.arguments import FACING, OBSERVER, POSITION, known, targets
from theodolite.toolkit.declare import Arg, Command


def _in(function: str) -> str:
    return f"theodolite.toolkit.commands.{function}"


_COMMANDS = (
    Command(
        "recon",
        "Build the scene from photos, videos or an RGB-D capture. The same input again keeps all instances.",
        _in("recon:recon"),
        (
            Arg(
                "inputs", "INPUT", "photos, videos, folders of them, or a capture's folder", many=True, positional=True
            ),
            Arg("backend", "auto|sensor|da3|sfm", "where the geometry comes from; auto takes the best available"),
            Arg("preset", "P", "Depth Anything 3's models: default, fast, or paper (non-commercial)"),
            Arg("max_frames", "N", "keep this many, evenly spread (RGB-D and video: 64)", grammar.positive_count),
            Arg(
                "intrinsics",
                "fx,fy,cx,cy",
                "in pixels; replaces what the files say or what is estimated",
                grammar.intrinsics,
            ),
        ),
        "recon my_scan",
        needs_scene=False,
        for_agents=False,
    ),
    Command(
        "import",
        "Add oriented boxes from a JSON file. Needs no frames.",
        _in("import_boxes:import_boxes"),
        (Arg("file", "FILE.json", "labels, centres, sizes and rotations", required=True, positional=True),),
        "import boxes.json",
        needs_scene=False,
        for_agents=False,
    ),
    Command(
        "segment",
        "Find objects by word, or name one by a box or clicks in one frame. Adds to what is there.",
        _in("recall:segment"),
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
        "Register a point, an imagined observer or a region of floor. On an existing name, move it or set its facing.",
        _in("add_instance:add_instance"),
        (
            Arg("name", "NAME", "what to call it", grammar.new_name, required=True),
            Arg("view", "N", "with --pixel: the frame", grammar.frame),
            Arg("pixel", "x,y", "stand at the point under this pixel", grammar.pixel),
            *POSITION,
            *FACING,
            Arg("region", "NAME", "the floor round these instances or map points (bev:fN:x,y)", many=True),
            Arg("source", "TEXT", "why it is there, for the record"),
        ),
        "add-instance --name me --at sofa --facing tv",
    ),
    Command(
        "place-camera",
        "State how a frame that could not be placed was taken from another.",
        _in("place_camera:place_camera"),
        (
            Arg("camera", "N", "the frame to place", grammar.frame, required=True, positional=True),
            Arg("from_", "M", "the frame to start from", grammar.frame, required=True),
            Arg("turn", "DEG", "turned on the spot; positive is to the right", grammar.degrees),
            Arg("orbit", "NAME", "walked round this, facing it; a new name is what frame M looks at"),
            Arg("by", "DEG", "how far round; positive starts off to the camera's right", grammar.degrees),
        ),
        "place-camera 1 --from 0 --turn 90",
    ),
    Command(
        "drop",
        "Remove an instance that is not real, or one frame's wrong view of it. It stays dropped.",
        _in("registry:drop"),
        (Arg("instance", "NAME", "an instance, or fN:NAME for one view", many=True, required=True),),
        "drop --instance chair_4",
    ),
    Command(
        "merge",
        "Join instances that are one object. The first keeps its name.",
        _in("registry:merge"),
        (targets("two or more instances"),),
        "merge --of sofa_1 --of sofa_2",
    ),
    Command(
        "split",
        "Make some views of an instance into another instance.",
        _in("registry:split"),
        (
            Arg("of", "NAME", "the instance that is really two", required=True),
            Arg("views", "fN,...", "the frames whose masks show the other object", grammar.frames, required=True),
        ),
        "split --of chair_1 --views f3,f7",
    ),
    Command(
        "rename",
        "Give an instance another name. Its label stays.",
        _in("registry:rename"),
        (
            Arg("of", "NAME", "the instance", required=True),
            Arg("to", "NAME", "its new name", grammar.new_name, required=True),
        ),
        "rename --of chair_2 --to desk_chair",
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
            *known("centre distance", "gap"),
        ),
        "distance --a sofa --b tv --b chair",
    ),
    Command(
        "side",
        "Where things are for an observer: left or right, front or behind, above or below.",
        _in("side:side"),
        (
            targets("what to locate"),
            *OBSERVER,
            Arg("relative_to", "NAME", "compare with this, along the observer's axes"),
        ),
        "side --at sofa --facing tv --of table",
    ),
    Command(
        "depth",
        "How far things are along an observer's line of view, and in a straight line.",
        _in("depth:depth"),
        (targets("what to measure"), *OBSERVER, *known("depth", "range")),
        "depth --view 0 --of sofa",
    ),
    Command(
        "size",
        "An object's own length, width and height.",
        _in("extent:size"),
        (targets("what to measure"), *known("longest side", "width")),
        "size --of sofa",
    ),
    Command(
        "elevation",
        "How high an object's top, centre and bottom are above the floor.",
        _in("extent:elevation"),
        (targets("what to measure; the others are compared with the first"), *known("top", "height")),
        "elevation --of table --of tv",
    ),
    Command(
        "count",
        "How many there are of a kind, and the frames that show each.",
        _in("count:count"),
        (targets("a kind of object", "LABEL"),),
        "count --of chair",
    ),
    Command("room", "The room's floor area, size and ceiling, and its walls.", _in("room:room"), (), "room"),
    Command(
        "order",
        "The order in which things first appear in the frames.",
        _in("count:order"),
        (targets("a kind of object, or an instance", "LABEL"),),
        "order --of sofa --of tv --of table",
    ),
    Command(
        "route",
        "The turns and legs of a walk: through waypoints, or planned round obstacles.",
        _in("route:route"),
        (
            Arg("via", "NAME", "walk straight to each of these in turn", many=True),
            Arg("to", "NAME", "plan a way to this"),
            Arg("width", "M", "with --to: how wide the walker is (0.5)", grammar.length),
            *OBSERVER,
        ),
        "route --at sofa --facing tv --via table --via door",
    ),
    Command(
        "motion",
        "How the camera or an object moved and turned between two frames; with one object, its whole track.",
        _in("motion:motion"),
        (targets("from, then to: two cameras or observers, or fA:NAME and fB:NAME; or one object"),),
        "motion --of camera:f0 --of camera:f1",
    ),
    Command(
        "compass",
        "Fix north from one stated fact, and read compass directions. NAME|plane is the line of a flat thing.",
        _in("compass:compass"),
        (
            Arg("start", "NAME", "the fact: going from this"),
            Arg("end", "NAME", "to this"),
            Arg("orientation", "DIR", "is this compass direction", grammar.compass_word),
            Arg("start_plane", "", "the same as --start NAME|plane"),
            Arg("end_plane", "", "the same as --end NAME|plane"),
            Arg("heading", "NAME=DIR", "or the fact: this camera or observer faces so", grammar.heading),
            Arg("query", "A->B", "in which direction B lies from A", grammar.arrow, many=True),
            Arg("heading_of", "NAME", "which way this faces", many=True),
        ),
        'compass --start bed --end window --orientation north --query "bed->door"',
    ),
    Command(
        "project",
        "Where things fall in a frame, and whether it shows them.",
        _in("project:project"),
        (targets("what to find"), Arg("view", "N", "the frame", grammar.frame, required=True)),
        "project --of sofa --view 3",
    ),
    Command(
        "bev",
        "Draw the map from above: true colour, a 1 m grid, named footprints, cameras and observers.",
        _in("pictures:bev"),
        (
            Arg("frame", "N", "turn the map so that this camera faces up", grammar.frame),
            Arg("erase", "fN:NAME", "leave this out of this one map", many=True),
        ),
        "bev",
    ),
    Command(
        "look",
        "Draw what an observer would see, with labels: the check for an imagined viewpoint.",
        _in("pictures:look"),
        OBSERVER,
        "look --at sofa --facing tv",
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
        "export",
        "Write the scene for other programs: its cloud (.ply), a 3D model (.glb) or its boxes and cameras (.json).",
        _in("export:export"),
        (
            Arg("file", "FILE", "the ending chooses the format", required=True, positional=True),
            Arg("frame", "N", "of several groups of frames, the one that holds this frame", grammar.frame),
        ),
        "export room.glb",
        for_agents=False,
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
            Arg("value", "VALUE", "a number, a letter or a few words", many=True, required=True, positional=True),
            Arg("from_", "READING", "the id of a reading that it rests on", many=True),
            Arg("override", "REASON", "why the readings should not count"),
        ),
        "answer 2.4",
    ),
)

COMMANDS = {command.name: command for command in _COMMANDS}
