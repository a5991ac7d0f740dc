"""`theo doctor`: what is available, and how to get the rest. It downloads nothing and changes nothing."""

import platform
from dataclasses import asdict
from textwrap import wrap

import theodolite
from theodolite import extras
from theodolite.agents import skill
from theodolite.agents.availability import Availability, availability
from theodolite.cli import console, doctor_checks
from theodolite.files import cache_folder


def doctor(scene: str | None, as_json: bool) -> int:
    """Exits 0 whatever is missing, as most people need only a part."""
    sections = {
        "Perception": doctor_checks.perception(),
        "Asking": availability(),
        "Other ways in": [*map(_extra, extras.PACKAGES), *map(_skill, skill.AGENTS)],
    }
    facts = {"version": theodolite.__version__, "python": platform.python_version(), "cache": str(cache_folder())}
    if as_json:
        rows = [{"section": title.lower(), **asdict(one)} for title, found in sections.items() for one in found]
        console.say(console.to_json(facts | {"rows": rows}))
        return 0
    width = max(len(one.name) for found in sections.values() for one in found)
    lines = ["Theodolite {version} on Python {python}. Its cache is {cache}.".format_map(facts)]
    for title, found in sections.items():
        lines += ["", title]
        for one in found:
            head, indent = f"  {'yes' if one.available else 'no':3}  {one.name:{width}}  ", " " * (width + 9)
            lines.append(
                head + f"\n{indent}".join(wrap(one.detail, 76, break_long_words=False, break_on_hyphens=False))
            )
            lines += [f"{indent}Next: {one.hint}"] * bool(one.hint)  # whole, to be pasted
    console.say("\n".join(lines))
    return 0


def _extra(name: str) -> Availability:
    return doctor_checks.package(name, extras.PACKAGES[name], extras.use_of(name), extras.install_hint(name))


def _skill(agent: str) -> Availability:
    (path,) = skill.places([agent])
    condition = skill.condition(path)
    detail = {
        "missing": "It is not in your home.",
        "outdated": f"{path} is from another version.",
        "current": f"It is at {path}.",
        "own": f"{path} is your own, or was edited.",
    }[condition]
    hint = f"theo skill {agent}" * (condition in ("missing", "outdated"))
    return Availability(f"{agent} skill", condition != "missing", detail, hint)
