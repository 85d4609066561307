"""From what the browser reports to what the customer answered. Only what was offered counts."""

from collections.abc import Mapping
from dataclasses import dataclass

from conversation.approvals import Approval, Ask, Verdict
from conversation.entries import Option, Picker
from conversation.errors import RefusedError
from conversation.values import storable


@dataclass(frozen=True, slots=True)
class Choice:
    """A click, as the browser reports it: a picker's option, or a verdict on each thing asked."""

    turn: int
    option: int = 0
    confirmed: bool = False
    verdicts: tuple[Verdict, ...] = ()


@dataclass(frozen=True, slots=True)
class Answer:
    question: str
    options: tuple[Option, ...]
    chosen: Option
    confirmed: bool
    verdicts: tuple[Verdict, ...] = ()


def answer_to(question: Picker | Approval, choice: Choice, words: Mapping[bool, str]) -> Answer:
    """`words` are the customer's own for approving and denying."""
    if isinstance(question, Picker):
        if not 0 <= choice.option < len(question.options):
            raise RefusedError("bad_request")
        chosen = question.options[choice.option]
        return Answer(question.prompt, question.options, chosen, choice.confirmed)
    if len(choice.verdicts) != len(question.asks):
        raise RefusedError("bad_request")
    verdicts = tuple(map(checked, question.asks, choice.verdicts))
    label = "\n".join(in_words(*pair, words) for pair in zip(question.asks, verdicts, strict=True))
    return Answer(
        question="\n".join(ask.message or ask.tool for ask in question.asks),
        options=tuple(Option(label=words[approved], binding=True) for approved in (True, False)),
        chosen=Option(label=label, binding=True),
        confirmed=True,  # the card shows all that a confirmation would
        verdicts=verdicts,
    )


def checked(ask: Ask, verdict: Verdict) -> Verdict:
    """The verdict with only what was asked for, or a refusal. A denial needs no values."""
    values: dict[str, str | bool] = {}
    for field in ask.inputs if verdict.approved else ():
        value = verdict.values.get(field.name, False if field.kind == "boolean" else "")
        value = storable(value.strip()) if isinstance(value, str) else value
        if value == "" and not field.required:
            continue
        if value == "" or not field.accepts(value):
            raise RefusedError("bad_answer")
        values[field.name] = value
    return Verdict(approved=verdict.approved, values=values)


def in_words(ask: Ask, verdict: Verdict, words: Mapping[bool, str]) -> str:
    marks: dict[str | bool, str | bool] = {True: "✓", False: "✗"}
    given = [
        (field.label, verdict.values[field.name])
        for field in ask.inputs
        if field.name in verdict.values
    ]
    details = [f"{label}: {marks.get(value, value)}" for label, value in given]
    return " · ".join([words[verdict.approved], *filter(None, [ask.tool]), *details])
