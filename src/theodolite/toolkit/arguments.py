"""Groups of arguments that several commands share."""

from theodolite.toolkit import grammar
from theodolite.toolkit.declare import Arg

POSITION = (
    Arg("at", "NAME", "stand at the centre of this"),
    Arg("at_camera", "N", "stand where this camera was", grammar.frame),
    Arg("at_map", "fN:x,y", "stand at this point of the map that bev drew for frame N", grammar.point),
)
FACING = (
    Arg("facing", "WAY", "face a name, a compass word, or along an arrow A->B"),
    Arg("back", "WAY", "have this straight behind"),
    Arg("left", "WAY", "have this straight to the left"),
    Arg("right", "WAY", "have this straight to the right"),
    Arg("facing_camera", "N", "face towards this camera", grammar.frame),
    Arg("heading_of", "NAME", "face the way that this camera or observer faces"),
    Arg("primary", "AXIS=WAY", "point one's forward, back, left, right, top or bottom exactly so", grammar.aim),
    Arg("secondary", "AXIS=WAY", "and another as nearly so as can be (bottom=gravity)", grammar.aim),
    Arg("turn", "DEG", "then turn; positive is to the right", grammar.degrees),
    Arg("step", "DIR:M", "then step forward, back, left, right, up or down", grammar.step, many=True),
)
OBSERVER = (
    Arg("view", "N", "observe from this camera", grammar.frame),
    Arg("observer", "NAME", "observe from this instance, which has a facing"),
    *POSITION,
    *FACING,
)


def targets(what: str, metavar: str = "NAME") -> Arg:
    return Arg("of", metavar, what, many=True, required=True)


def known(default: str, other: str) -> tuple[Arg, Arg]:
    told = f"state the first target's {default} (75cm), or a field ({other}=2m), to set the scale"
    return (
        Arg("known", "LENGTH", told, grammar.known),
        Arg("within", "PCT", "how far off --known may be; without this it is exact", grammar.percent),
    )
