"""Understands the question before anything is built, then makes the one call that answers it."""

from theodolite.agents.harnesses.offline import directions, distances, extents, sightings
from theodolite.agents.harnesses.offline.forms import Plan
from theodolite.agents.harnesses.offline.phrases import NotUnderstood
from theodolite.agents.harnesses.offline.request import Request
from theodolite.agents.run import Run
from theodolite.agents.settings import CONFIGURE_A_MODEL, Settings
from theodolite.errors import InputError, TheoError
from theodolite.toolkit.checking.question import Question

_FORMS = (*distances.FORMS, *extents.FORMS, *directions.FORMS, *sightings.FORMS)
_KNOWN = (
    "It knows: how far, how tall, how high, how big, how many, which is nearest or taller, "
    "standing at X facing Y where is Z, how big is the room, and in what order things appear."
)


class Offline:
    def __init__(self, question: Question, settings: Settings) -> None:
        if settings.without:
            message = "--without changes what a language model is given, and the offline harness has none."
            raise InputError("bad_arguments", message, f"Leave it out, or {CONFIGURE_A_MODEL}.")
        try:
            self._plan = _understand(Request.of(question))
        except NotUnderstood as doubt:
            message = f"The offline harness has no language model and did not understand the whole question. {doubt}"
            hint = f"Ask one plain question, naming objects by kind or as in chair_2; or {CONFIGURE_A_MODEL}."
            raise InputError("not_understood", message, hint) from None

    def solve(self, run: Run) -> None:
        finding = self._plan(run.call)
        if finding.warning:
            run.warn(finding.warning)
        try:
            run.call(["bev"])
        except TheoError as error:  # the measurement stands without its picture
            run.warn(f"The map could not be drawn: {error.message} Try `theo bev`.")
        conclusion = f"{finding.reading.conclusion} {finding.remark}".strip()
        run.answer(finding.value, [finding.reading.id], conclusion=conclusion)


def _understand(request: Request) -> Plan:
    doubts: list[NotUnderstood] = []
    for form in _FORMS:
        if plan := form.understand(request, doubts):
            return plan
    raise doubts[0] if doubts else NotUnderstood(_KNOWN)
