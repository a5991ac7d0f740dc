"""`question` and `answer`: the two ends of an episode in the journal."""

from theodolite.errors import InputError
from theodolite.toolkit.checking.case import Verdict
from theodolite.toolkit.checking.judge import judge
from theodolite.toolkit.checking.question import Answer, Question, bare
from theodolite.toolkit.checking.record import Record, read_record, value_and_citations
from theodolite.toolkit.checking.units import Unit, read_quantity
from theodolite.toolkit.reading import Reading
from theodolite.toolkit.session import Objection, Session
from theodolite.toolkit.wording import listed, quote

_UNASKED = Question("", "", {})


def question(session: Session, text: str) -> Reading:
    asked = Question.read(text)
    form = f"one of {listed(asked.options, 'or')}" if asked.options else f"in {asked.unit}" if asked.unit else ""
    conclusion = f"The question is open{f'; its answer is {form}' * bool(form)}."
    return Reading(conclusion, reference="the question", about={"text": asked.text, "options": asked.options})


def answer(session: Session, value: list[str], from_: list[str], override: str | None) -> Reading:
    if override is not None and not override.strip():
        raise InputError("bad_arguments", "--override takes a reason.", '--override "the mask is of a reflection"')
    typed, cited = value_and_citations(value, from_)
    record = read_record(session.scene.journal, cited)
    if record.answered and _read(record, typed) is None:  # it cannot revise that answer, so it is to a new question
        record = Record(facts=[fact for fact in record.facts if fact.cited], objected=record.objected)
    asked = record.question or _UNASKED
    given = asked.answer_from(typed)
    verdict = judge(session, record, asked.options.get(str(given), bare(typed)))
    told = _in_words(asked, given, typed)

    check, warnings, details = "unchecked", [], []
    if verdict and verdict.against:
        message = _objection(asked, told, verdict)
        if override is None and given not in [_read(record, old) for old in record.objected]:
            raise Objection("objection", message, _hint(verdict))
        check = "insisted" if override is None else "overridden"
        reason = "It was given again" if override is None else f"The reason given: {override.strip().rstrip('.')}"
        warnings.append(f"{message} {reason}. Check the pictures before relying on it: theo frames")
    elif verdict:
        check, details = "agrees", [f"It agrees with {verdict.fact.source}."]
    row = {"answer": given, "check": check, "from": cited, "override": override}
    about = {"checked_against": verdict.fact.source if verdict else None}
    return Reading(f"The answer is {told}.", [row], "the question", details, warnings, about=about)


def _read(record: Record, value: str) -> Answer | None:
    try:
        return (record.question or _UNASKED).answer_from(value)
    except InputError:
        return None


def _in_words(asked: Question, given: Answer, typed: str) -> str:
    if asked.options:
        return f"{given} ({asked.options[str(given)]})"
    own = (read_quantity(bare(typed)) or (0, None))[1]
    unit = asked.unit or (own and Unit(power=own.power))
    return f"{given} {unit}" if unit and not isinstance(given, str) else str(given)


def _objection(asked: Question, told: str, verdict: Verdict) -> str:
    option = asked.options.get(verdict.supports)
    supports = f" That supports {verdict.supports}{f' ({option})' * bool(option)}." * bool(verdict.supports)
    return f"The answer {told} is not borne out by {verdict.fact.source}. {verdict.against}{supports}"


def _hint(verdict: Verdict) -> str:
    source = f" --from {verdict.fact.source}" * verdict.fact.source.startswith("r")
    correct = f"theo answer {quote(verdict.supports)}{source}" * bool(verdict.supports)
    keep = "To keep your answer, give it again, or add --override REASON."
    return "\n".join(filter(None, [correct, verdict.hint, keep]))
