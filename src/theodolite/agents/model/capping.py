"""Keeping a request within the number of pictures that the server takes, which only its refusal tells."""

import re
from copy import deepcopy

from theodolite.agents.model.dialect import Dialect, Json, objects
from theodolite.agents.model.endpoint import Rejected

_LEFT_OUT = "(A picture is left out here: the server takes only {most} in a request.)"
_ABOUT_PICTURES = re.compile(r"image|media|picture", re.IGNORECASE)
_ABOUT_NUMBER = re.compile(r"at most|too m(?:any|uch)|more than|up to|\bmax|limit|exceed|only", re.IGNORECASE)


def pictures_in(request: Json, dialect: Dialect) -> list[Json]:
    return [part for part in objects(request[dialect.turns]) if part.get("type") == dialect.picture_type]


def capped(request: Json, dialect: Dialect, most: int | None) -> Json:
    """The newest pictures stay, and if there is room the first, which is the sheet of all the frames."""
    if most is None or len(pictures_in(request, dialect)) <= most:
        return request
    request, first = deepcopy(request), int(most > 1)
    for picture in pictures_in(request, dialect)[first : first - most]:
        picture.clear()
        picture.update(*dialect.content([_LEFT_OUT.format(most=most)]))
    return request


def lower_cap(rejected: Rejected, sent: int) -> int | None:
    """How many to try next: the number that the server names, else half. None if fewer would not help.

    Never 0, since an answer from a model that saw nothing would pass for one that did.
    """
    too_many = _ABOUT_PICTURES.search(rejected.said) and _ABOUT_NUMBER.search(rejected.said)
    if sent < 2 or not (too_many or rejected.status == 413):
        return None
    named = [int(number) for number in re.findall(r"(?<![\w.\[-])\d+\b(?!\.\d)", rejected.said)] if too_many else []
    return max((number for number in named if 0 < number < sent), default=sent // 2)
