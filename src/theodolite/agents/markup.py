"""HTML in which text stays text: whatever was not made by `tag` is escaped."""

from collections.abc import Iterable
from html import escape


class Html(str):
    pass


def joined(parts: Iterable[object]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(str(part)) for part in parts if part is not None))


def tag(selector: str, *parts: object, **attributes: str) -> Html:
    """As in tag("p.warning", text). An element with nothing in it is left out, unless it has attributes."""
    name, *classes = selector.split(".")
    if not (inner := joined(parts)) and not attributes:
        return Html()
    attributes |= {"class": " ".join(classes)} if classes else {}
    opening = " ".join([name, *(f'{key}="{escape(value)}"' for key, value in attributes.items())])
    return Html(f"<{opening}>" if name == "img" else f"<{opening}>{inner}</{name}>")
