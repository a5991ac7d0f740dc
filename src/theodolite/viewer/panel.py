"""The words beside the picture, as HTML. viser's markdown would run what a name holds, so it is never used."""

from html import escape

from theodolite.errors import TheoError
from theodolite.toolkit import measuring
from theodolite.toolkit.exports.exhibit import Exhibit
from theodolite.viewer.tape import Tape

_PLAIN = "margin:0;padding:0 0.85em 0.6em;font-size:0.875em;line-height:1.4;overflow-wrap:anywhere;"
_STYLES = {
    "plain": "",
    "figure": "font-size:1.7em;font-weight:700;padding:0 0.44em 0.2em",
    "faint": "color:#5b6470",
    "warning": "color:#8a5a00",
    "call": "color:#5b6470;font-family:ui-monospace,monospace;user-select:all",
}
_SCALES = {"sensor": "a depth sensor", "model": "a model's estimate", "stated": "a stated length"}


def line(text: str, style: str = "plain") -> str:
    return f'<p class="{style}" style="{_PLAIN}{_STYLES[style]}">{escape(text)}</p>'


def about(shown: Exhibit) -> str:
    scale = "The scene has no scale, so lengths only compare with each other."
    if shown.metric:
        scale = f"Metres are from {_SCALES[shown.state.scale.source]}."
        scale += " The squares are 1 m." * measuring.has_floor(shown.state)
    return "".join(line(text, "faint") for text in (f"{shown.in_words()}. {scale}", *shown.left_out()))


def measured(tape: Tape, command: str) -> str:
    reading = tape.reading
    lines = [
        line(tape.label, "figure"),
        line(reading.conclusion),
        *(line(detail, "faint") for detail in reading.details),
        *(line(warning, "warning") for warning in reading.warnings),
        line(command, "call"),
    ]
    return "".join(lines)


def refused(error: TheoError) -> str:
    return line(error.message, "warning") + line(error.hint, "faint")
