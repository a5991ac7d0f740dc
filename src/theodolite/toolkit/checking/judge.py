"""Weighs the judges' verdicts on one answer."""

import re

from theodolite.toolkit.checking import amounts, directions, rankings, turns
from theodolite.toolkit.checking.case import Case, Verdict
from theodolite.toolkit.checking.mentions import Mentions
from theodolite.toolkit.checking.record import Record
from theodolite.toolkit.session import Session

_JUDGES = (
    amounts.counts,
    amounts.lengths,
    directions.directions,
    turns.routes,
    turns.motions,
    turns.compasses,
    rankings.rankings,
    rankings.orders,
)
_LONGEST = 4000  # characters of a question or an answer that are read


def judge(session: Session, record: Record, said: str) -> Verdict | None:
    """The verdict that decides, or None if no reading clearly bears on the answer.

    Cited readings come first. Among equals, one that allows the answer is enough: two readings that both bear
    are of different things, such as two chairs, and only the answerer knows which was meant.
    """
    stem = record.question.stem if record.question else ""
    if not record.facts or max(len(stem), len(said)) > _LONGEST:
        return None
    words = [(fact.row["asked"], fact.of) for fact in record.facts if "asked" in fact.row]
    words += [(fact.of, fact.of) for fact in record.facts if fact.command == "count" and not fact.row["count"]]
    if not record.question:
        said = re.sub(r"^\(?[A-Z][.:)] ", "", said)
    case = Case(session, record, said, Mentions(stem, session.scene.state, words))
    verdicts = [verdict for each in _JUDGES for verdict in each(case)]
    verdicts = [verdict for verdict in verdicts if verdict.fact.cited] or verdicts
    if allowing := [verdict for verdict in verdicts if not verdict.against]:
        return allowing[0]
    if not record.question:  # nothing says that an uncited reading is about this answer, but that it was the last
        any_cited = any(fact.cited for fact in record.facts)
        latest = record.facts[0].source
        verdicts = [v for v in verdicts if v.fact.cited or (not any_cited and v.fact.source == latest)]
    return verdicts[0] if verdicts else None
