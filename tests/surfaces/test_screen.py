"""With surfaces and views too, a page built from events equals a page loaded fresh."""

from dataclasses import replace
from uuid import uuid4

from hypothesis import given, settings
from hypothesis import strategies as st

from conversation.actions import USABLE_TURNS, stage_of
from conversation.entries import STORED, GeneratedView, Surface, Text, apply
from conversation.turn import Action, Outcome, Pick
from tests.support.agent import choices
from tests.support.calls import a_turn
from tests.support.client import apply_event
from ui.items import items_of
from ui.language import language_for
from ui.screen import Screen

STATES = ("whole", "whole", "partial", "failed", "deleted")
SURFACES = [Surface(id=id, state=state) for id in "ab" for state in STATES]
[PICKER] = STORED.validate_python([choices("a")])
ENTRY = st.sampled_from([*SURFACES, GeneratedView(html="<p>"), Text(text="Hi"), PICKER])
OUTCOME = st.just(Outcome.COMPLETED) | st.sampled_from(Outcome)
STEPS = st.lists(st.tuples(ENTRY, st.booleans()), max_size=3)
TURNS = st.lists(st.tuples(STEPS, OUTCOME, st.none() | st.integers(0, 5)), min_size=3, max_size=6)


def action_in(thread, choice):
    usable = [
        (turn, item)
        for turn in thread
        for item in items_of(turn, thread[turn.number :])
        if item.use.stage == "open"
    ]
    if choice is None or not usable:
        return None
    turn, item = usable[choice % len(usable)]
    kind = "press" if isinstance(item.entry, Surface) else "message"
    return Pick(turn=turn.number, option=0, label="Go", action=Action(kind=kind, place=item.place))


def states(script):
    thread, thread_id = [], uuid4()
    for number, (steps, outcome, choice) in enumerate(script, 1):
        turn = a_turn(thread_id=thread_id, number=number, pick=action_in(thread, choice))
        yield [*thread, turn]
        for entry, seen in () if outcome in (Outcome.UNDELIVERED, Outcome.WITHDRAWN) else steps:
            turn = replace(turn, entries=apply(turn.entries, entry))
            if seen:
                yield [*thread, turn]
        thread.append(replace(turn, outcome=outcome))
        yield list(thread)


@settings(max_examples=200)
@given(TURNS)
def test_live_equals_reloaded(script):
    live, steps, elements = Screen(language_for("en"), "Assistant"), {}, {}
    for thread in states(script):
        for name, data in live.update(thread[-1:]):
            apply_event(steps, elements, name, data)
        fresh = Screen(language_for("en"), "Assistant").open(thread)
        assert list(steps.values()) == fresh["steps"]
        assert elements == {element["id"]: element for element in fresh["elements"]}


def test_a_surface_stays_usable_for_a_hundred_turns():
    shown = a_turn(entries=(SURFACES[0],), outcome=Outcome.COMPLETED)
    later = [a_turn(outcome=Outcome.COMPLETED)] * USABLE_TURNS
    assert (stage_of(shown, 0, later[1:]), stage_of(shown, 0, later)) == ("open", "closed")


def test_a_press_is_no_answer_to_the_picker_beside_it():
    shown = a_turn(entries=(SURFACES[0], PICKER), outcome=Outcome.COMPLETED)
    _, picker = items_of(shown, [a_turn(number=2, pick=action_in([shown], 0))])
    assert (picker.fate.open, picker.fate.pick) == (False, None)
