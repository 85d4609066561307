"""A page built from events equals a page loaded fresh, whatever frames it skipped."""

from dataclasses import replace
from uuid import uuid4

from hypothesis import given
from hypothesis import strategies as st

from conversation.entries import STORED, Notice, Text, apply
from conversation.turn import Outcome, Pick, open_question
from tests.support.agent import choices, offer
from tests.support.calls import a_turn
from tests.support.client import apply_event
from ui.language import language_for
from ui.screen import Screen

COMPONENTS = STORED.validate_python(
    [choices("a", "b"), offer(2), {"type": "card", "fields": []}, Notice(code="unreadable")]
)
PICKER = COMPONENTS[0]
TEXT = st.sampled_from(["", " ", "\n\n", "rate ", "5~", "7%", "**", "1. ", "`"])
ENTRY = st.builds(Text, text=TEXT) | st.sampled_from(COMPONENTS)
STEPS = st.lists(st.tuples(ENTRY | st.just("unsaved"), st.booleans()), max_size=6)
TURNS = st.lists(st.tuples(STEPS, st.sampled_from(Outcome), st.booleans()), min_size=1, max_size=4)


def screen():
    return Screen(language_for("en"), "Assistant")


def states(script):
    """Yield the whole thread after each change, and whether a slow tab would have seen it."""
    thread, thread_id = [], uuid4()
    for number, (steps, outcome, picked) in enumerate(script, 1):
        pick = (
            Pick(turn=number - 1, option=0, label="a", binding=True) if picked and thread else None
        )
        turn = a_turn(thread_id=thread_id, number=number, pick=pick)
        yield [*thread, turn], True
        for step, seen in steps:
            unsaved = step == "unsaved"
            turn = replace(
                turn,
                unsaved=unsaved,
                entries=turn.entries if unsaved else apply(turn.entries, step),
            )
            yield [*thread, turn], seen
        ending = [] if outcome is Outcome.COMPLETED else [Notice(code="interrupted")]
        thread.append(
            replace(turn, outcome=outcome, unsaved=False, entries=(*turn.entries, *ending))
        )
        yield list(thread), True


@given(TURNS)
def test_live_equals_reloaded(script):
    live, steps, elements = screen(), {}, {}
    for thread, seen in states(script):
        if not seen:
            continue
        for name, data in live.update(thread[-1:]):
            apply_event(steps, elements, name, data)
        fresh = screen().open(thread)
        assert list(steps.values()) == fresh["steps"]
        assert elements == {element["id"]: element for element in fresh["elements"]}


@given(st.lists(TEXT))
def test_text_is_the_same_however_it_is_split(parts):
    entries = ()
    for part in parts:
        entries = apply(entries, Text(text=part))
    assert entries == apply((), Text(text="".join(parts)))


def test_a_frame_sends_only_the_new_text():
    live, turn = screen(), a_turn(entries=(Text(text="I can"),))
    live.update([turn])
    [(name, data)] = live.update([replace(turn, entries=(Text(text="I can offer"),))])
    assert (name, data["token"], data["isSequence"]) == ("stream_token", " offer", False)


def test_when_a_picker_is_open():
    asked = a_turn(entries=(PICKER,), outcome=Outcome.COMPLETED)
    unsent, sent = (a_turn(outcome=o) for o in (Outcome.UNDELIVERED, Outcome.FAILED))
    assert open_question(asked, []) is open_question(asked, [unsent]) is PICKER
    assert open_question(asked, [a_turn()]) is None
    assert open_question(asked, [unsent, sent]) is None
    assert open_question(replace(asked, outcome=Outcome.STOPPED), []) is None
    assert open_question(replace(asked, entries=(Notice(code="unreadable"), PICKER)), []) is None


def test_an_entry_that_cannot_be_drawn_becomes_a_notice_and_the_rest_shows():
    broken = COMPONENTS[1].model_copy(update={"term_months": 10**40})
    page = screen().open([a_turn(entries=(broken, Text(text="Hi")), outcome=Outcome.COMPLETED)])
    assert [element["name"] for element in page["elements"]] == ["Notice"]
    assert page["steps"][-1]["output"] == "Hi"
