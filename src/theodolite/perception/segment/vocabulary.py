"""Everyday words for things, and the detector's classes that they mean."""

import re
from functools import lru_cache

# The classes on which DETR was trained. Its label list names ten more that it never saw an example of.
CLASSES = frozenset(
    """person, bicycle, car, motorcycle, airplane, bus, train, truck, boat, traffic light, fire hydrant, stop sign,
    parking meter, bench, bird, cat, dog, horse, sheep, cow, elephant, bear, zebra, giraffe, backpack, umbrella,
    handbag, tie, suitcase, frisbee, skis, snowboard, sports ball, kite, baseball bat, baseball glove, skateboard,
    surfboard, tennis racket, bottle, wine glass, cup, fork, knife, spoon, bowl, banana, apple, sandwich, orange,
    broccoli, carrot, hot dog, pizza, donut, cake, chair, couch, potted plant, bed, dining table, toilet, tv, laptop,
    mouse, remote, keyboard, cell phone, microwave, oven, toaster, sink, refrigerator, book, clock, vase, scissors,
    teddy bear, hair drier, toothbrush""".replace("\n    ", " ").split(", ")
)

# Things that rooms often hold, of which none is a sort of another.
EVERYDAY = tuple(
    """person, chair, couch, table, bed, cabinet, shelf, door, window, curtain, mirror, picture, lamp, rug, pillow,
    plant, tv, laptop, keyboard, mouse, book, clock, cup, bottle, bowl, box, bag, shoe, towel, trash can, radiator,
    refrigerator, oven, microwave, sink, toilet, bathtub, washing machine, car, bicycle, dog,
    cat""".replace("\n    ", " ").split(", ")
)

# Other words for the same things.
_SYNONYMS = {
    "couch": "sofa, settee",
    "tv": "television, telly, tv set, television set",
    "dining table": "dinner table",
    "potted plant": "houseplant, house plant, pot plant",
    "refrigerator": "fridge",
    "cell phone": "mobile phone, mobile, smartphone, cellphone",
    "remote": "remote control",
    "mouse": "computer mouse",
    "keyboard": "computer keyboard",
    "laptop": "laptop computer",
    "microwave": "microwave oven",
    "person": "human",
    "bicycle": "bike",
    "motorcycle": "motorbike",
    "airplane": "aeroplane",
    "truck": "lorry",
    "backpack": "rucksack",
    "wine glass": "wineglass",
    "donut": "doughnut",
    "teddy bear": "teddy",
    "hair drier": "hair dryer, hairdryer",
}
# Words that come to the same for DETR, and that a detector of any word is asked for as they are.
_LOOSE = {
    "tv": "tv screen, tv monitor, screen",
    "dining table": "table, kitchen table",
    "potted plant": "plant",
    "cup": "mug, coffee cup, coffee mug, teacup, tea cup",
    "cell phone": "phone",
    "remote": "tv remote",
    "handbag": "purse",
    "sports ball": "ball",
}
# Words for some members of a class. DETR cannot tell them from the other members.
_NARROWER = {
    "chair": "armchair, office chair, desk chair, dining chair, stool, bar stool",
    "dining table": "desk, coffee table, side table",
    "tv": "monitor, computer monitor, computer screen, display",
    "oven": "stove, cooker",
    "sink": "basin, washbasin, kitchen sink",
    "bottle": "water bottle, wine bottle",
    "person": "man, woman, child, boy, girl",
    "clock": "wall clock, alarm clock",
    "couch": "loveseat",
}
_EXACT, _ROUGH, _BROADER = (
    {word: kind for kind, words in table.items() for word in words.split(", ")}
    for table in (_SYNONYMS, _LOOSE, _NARROWER)
)
_SAME = _EXACT | _ROUGH
_ENGLISH = re.compile(r"(?=.*[a-z]{2})[a-z0-9à-öø-ÿ][a-z0-9à-öø-ÿ ',&/]{1,79}")

# The last words of labels, for things that always stand on the floor and for things that never do.
_STANDING = re.compile(
    r"\b(armchair|bed|bench|bookcase|chair|(china|filing) cabinet|couch|desk|dresser|floor lamp|fridge|nightstand|"
    r"refrigerator|settee|sideboard|sofa|stool|table|wardrobe)$"
)
_RAISED = re.compile(
    r"\b(blind|book|bottle|bowl|ceiling|clock|cup|keyboard|laptop|light|microwave|mirror|monitor|mouse|mug|painting|"
    r"phone|picture|pillow|plate|poster|screen|sink|stove|switch|telephone|television|tv|whiteboard|window)$"
)

# The same, for things whose top is a board, that lie flat on walls, that rise above their level part, and
# that are often two metres long.
_BOARDS = re.compile(r"\b(counter|countertop|desk|island|nightstand|sideboard|table|worktop)$")
_FLAT = re.compile(r"\b(clock|door|mirror|painting|picture|poster|screen|switch|television|tv|whiteboard|window)$")
_SEATS = re.compile(r"\b(armchair|bed|chair|couch|loveseat|settee|sofa|toilet)$")
_LONG = re.compile(r"\b(bed|couch|desk|dining table|settee|sofa)$")

_SINGULARS = {"people": "person", "men": "man", "women": "woman", "children": "child", "mice": "mouse"}
_SINGULARS |= {"knives": "knife", "buses": "bus", "ties": "tie", "cookies": "cookie", "hoodies": "hoodie"}
_SINGULARS |= {"lenses": "lens", "canvases": "canvas", "cacti": "cactus", "leaves": "leaf", "feet": "foot"}
_UNCHANGED = (
    "skis scissors lens canvas atlas gas jeans pants shorts trousers clothes pliers tongs sunglasses eyeglasses"
)
_SINGULARS |= {word: word for word in _UNCHANGED.split()}
_ENDINGS = ((r"lves$", "lf"), (r"(?<=[^aeiou])ies$", "y"), (r"(ch|sh|x|ss)es$", r"\1"), (r"(?<![su])s$", ""))


@lru_cache(maxsize=4096)
def plain(text: str) -> str:
    """Lower case, single spaces and no article."""
    return re.sub(r"^(the|an?) ", "", " ".join(re.sub(r"[_-]|\(s\)$", " ", text.casefold()).split()))


@lru_cache(maxsize=4096)
def singular(text: str) -> str:
    head, space, last = plain(text).rpartition(" ")
    if last in _SINGULARS:
        return head + space + _SINGULARS[last]
    for ending, replacement in _ENDINGS:
        if len(last) > 2 and re.search(ending, last):
            return head + space + re.sub(ending, replacement, last)
    return head + space + last


def same_class(text: str) -> str | None:
    """The class that the word is another name for."""
    word = singular(text)
    return word if word in CLASSES else _SAME.get(word)


def broader_class(text: str) -> str | None:
    return _BROADER.get(singular(text))


def class_of(text: str) -> str | None:
    """The class under which DETR would report this."""
    return same_class(text) or broader_class(text)


def own_kind(text: str) -> str | None:
    """What a detector of any word is asked for. None unless it could be a short phrase of English."""
    word = singular(text)
    return _EXACT.get(word, word) if _ENGLISH.fullmatch(word) else None


def are_akin(a: str, b: str) -> bool:
    """Whether one may be a sort of the other: "desk" and "table", or "bookshelf" and "shelf"."""
    first, second = _head(a) or a, _head(b) or b
    classes = [class_of(head) or class_of(head.rpartition(" ")[2]) or head for head in (first, second)]
    return first.endswith(second) or second.endswith(first) or classes[0] == classes[1]


def is_thing(text: str) -> bool:
    """Whether it is known as a word for a kind of thing, and so is not just a name that someone made up."""
    word = singular(text)
    return bool(class_of(word) or word in EVERYDAY or any(p.fullmatch(word) for p in (_STANDING, _RAISED, _BOARDS)))


def is_standing(label: str) -> bool:
    return bool(_STANDING.search(_head(label)))


def is_raised(label: str) -> bool:
    return bool(_RAISED.search(_head(label)))


def has_board(label: str) -> bool:
    return bool(_BOARDS.search(_head(label)))


def is_flat(label: str) -> bool:
    return bool(_FLAT.search(_head(label)))


def is_seat(label: str) -> bool:
    return bool(_SEATS.search(_head(label)))


def is_long(label: str) -> bool:
    return bool(_LONG.search(_head(label)))


def _head(label: str) -> str:
    """Up to the word that says what it is: "desk" in "desk with a lamp", "cup" in "cup on table 2"."""
    return singular(re.split(r" (?:at|behind|beside|by|in|near|next|of|on|under|with) | ?[(\d]", plain(label))[0])
