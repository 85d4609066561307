import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from demo.agent.dialogue import respond
from demo.agent.loans import Loan
from demo.agent.state import State, Turn


class Chat:
    def __init__(self, *prompts):
        self.state, self.now, self.turns = State(), datetime(2030, 1, 1, tzinfo=UTC), count()
        for prompt in prompts:
            self.send(prompt)

    def send(self, prompt, decision_id=None):
        """Return the reply's events by type, in order."""
        turn = Turn(prompt, "Alice Kim", self.now, f"LN-{next(self.turns)}", decision_id)
        self.state, events = respond(self.state, turn)
        assert events[-1] == {"type": "done"}
        self.reply = {event["type"]: event for event in json.loads(json.dumps(events[:-1]))}
        return self.reply

    def option(self, label):
        return next(o for o in self.reply["choices"]["options"] if o["label"] == label)

    def pick(self, label, decision_id=None):
        return self.send(self.option(label)["value"], decision_id)

    @property
    def labels(self):
        return [option["label"] for option in self.reply["choices"]["options"]]


def fields(card):
    return {field["label"]: field["value"] for field in card["fields"]}


def test_the_journey_from_request_to_payout():
    chat = Chat("I need 10,000 for a car")
    assert "7.5% a year" in chat.reply["chunk"]["content"]
    assert chat.labels == [*(f"{n} months" for n in (12, 24, 36, 48, 60)), "Compare two terms"]
    assert chat.option("24 months")["description"] == "$450.00 a month"

    offer = chat.pick("24 months")
    assert list(offer) == ["chunk", "simulation_snapshot", "choices"]
    assert offer["simulation_snapshot"]["monthly_payment"] == "450.00"
    assert offer["choices"]["expires_at"] == "2030-01-31T00:00:00+00:00"
    assert chat.labels == ["Accept the offer", "Change the term", "No, thanks"]
    assert chat.option("Accept the offer").items() >= {("binding", True), ("fresh_login", True)}

    details = chat.pick("Accept the offer", "decision")["disbursement_details"]
    assert details["title"] == "Disbursement details"
    assert fields(details).items() >= {("Amount", "$10,000.00"), ("Paid to", "Alice Kim")}


@pytest.mark.parametrize(
    ("prompt", "amount", "currency", "months"),
    [
        ("10k for 2 years", 10_000, "USD", 24),
        ("  $10,000,   18 MONTHS. ", 10_000, "USD", 18),
        ("1.5m over twenty years", 1_500_000, "USD", 240),
        ("1.250m, 10y", 1_250_000, "USD", 120),
        ("10 000 over two years", 10_000, "USD", 24),
        ("10\u202f000 120 months", 10_000, "USD", 120),
        ("１０，０００ 24mo", 10_000, "USD", 24),
        ("a 36-month loan of 12,345.67", "12345.67", "USD", 36),
        ("ten thousand two years", 10_000, "USD", 24),
        ("twenty-five hundred bucks for a year", 2500, "USD", 12),
        ("two hundred and fifty thousand for thirty six months", 250_000, "USD", 36),
        ("one point five million over two and a half years", 1_500_000, "USD", 30),
        ("half a million for a year and a half", 500_000, "USD", 18),
        ("5 grand, 2 years and 6 months", 5000, "USD", 30),
        ("10k over 24m", 10_000, "USD", 24),
        ("10000 over 24", 10_000, "USD", 24),
        ("I'm 35, earn 50,000 a year and need 8k for 2 cars over 3 yrs", 8000, "USD", 36),
        ("9,000 for a 2019 Honda at 7.5%, 4 years, $300 a month at most", 9000, "USD", 48),
        ("15k instead of 10k, 3 years not 2 years", 15_000, "USD", 36),
        ("€10.000,50 over 1,5 years", "10000.50", "EUR", 18),
        ("10k euros, 24 months", 10_000, "EUR", 24),
        ("10.000€ 24 months", 10_000, "EUR", 24),
        ("₩10,000,000 for 2 years", 10_000_000, "KRW", 24),
        ("15m won, 2 years", 15_000_000, "KRW", 24),
        ("10k won't be too much over 2 years?", 10_000, "USD", 24),
        ("100만 달러 2년", 1_000_000, "USD", 24),
        ("500만 2년", 5_000_000, "KRW", 24),
        ("1000만원 24개월", 10_000_000, "KRW", 24),
        ("1억 5천만 원을 3년 동안 빌리고 싶어요", 150_000_000, "KRW", 36),
        ("삼천오백만원만 1년 반", 35_000_000, "KRW", 18),
    ],
)
def test_amounts_and_terms_are_read_as_people_type_them(prompt, amount, currency, months):
    assert Chat(prompt).state.offer.loan == Loan(Decimal(amount), currency, months)


@pytest.mark.parametrize(
    ("prompts", "amount", "currency", "months"),
    [
        (["2 years", "I need 10k"], 10_000, "USD", 24),
        (["10k", "36"], 10_000, "USD", 36),
        (["10k, 2 years", "actually I need 15k"], 15_000, "USD", 24),
        (["10k, 2 years", "no, 3 years"], 10_000, "USD", 36),
        (["10k, 2 years", "in euros please"], 10_000, "EUR", 24),
        (["€10k, 2 years", "Change the term", "48 months"], 10_000, "EUR", 48),
        (["10k for 90 years", "5 years"], 10_000, "USD", 60),
    ],
)
def test_figures_can_come_in_any_order_and_be_changed(prompts, amount, currency, months):
    assert Chat(*prompts).state.offer.loan == Loan(Decimal(amount), currency, months)


def test_a_new_request_asks_for_its_own_term():
    assert "36 months" in Chat("10k, 2 years", "I need 20,000 for a boat").labels


def test_it_asks_which_of_two_amounts_and_keeps_the_term():
    chat = Chat("5 or 10k over 2 years")
    assert chat.labels == ["$5,000.00", "$10,000.00"]
    chat.pick("$5,000.00")
    assert chat.state.offer.loan == Loan(Decimal(5000), "USD", 24)


def test_it_asks_whether_a_small_number_is_years():
    assert Chat("10k", "3").labels == ["3 years"]


@pytest.mark.parametrize(
    ("prompt", "reason"),
    [
        ("I need 50", "from $1,000.00 to $2,000,000.00"),
        ("3 million", "from $1,000.00 to $2,000,000.00"),
        ("-5000", "from $1,000.00"),
        ("5000원", "from ₩1,000,000"),
        ("10k for 3 months", "6 to 240 months"),
        ("10k for 18.5 months", "6 to 240 months"),
        ("£10,000", "dollars, euros and Korean won"),
        ("10,0000", "could not read"),
        pytest.param("9" * 16_000, "could not read", id="endless digits"),
    ],
)
def test_what_it_cannot_offer_is_refused_with_the_reason(prompt, reason):
    reply = Chat(prompt).reply
    assert list(reply) == ["chunk"]
    assert reason in reply["chunk"]["content"]


@pytest.mark.parametrize(
    "prompt",
    ["compare 24 and 36 months", "Compare two terms", "2 or 3 years?", "36 vs 24", "compare 24,36"],
)
@pytest.mark.parametrize("earlier", [["10k"], []])
def test_two_terms_are_compared_in_a_table_and_a_chart(earlier, prompt):
    reply = Chat(*earlier, prompt).reply
    rows = [row[:2] for row in reply["table"]["rows"]]
    assert rows == [["24 months", "$450.00"], ["36 months", "$311.06"]]
    assert [len(line["y"]) for line in reply["chart"]["figure"]["data"]] == [25, 37]


@pytest.mark.parametrize(
    "typed", ["Accept the offer", "yes", "Accept offer LN-0", "I accept the 10,000 over 24 months"]
)
def test_typed_acceptance_gets_the_same_picker_again(typed):
    chat = Chat("10k, 2 years")
    picker = chat.reply["choices"]
    assert chat.send(typed)["choices"] == picker
    assert chat.state.payouts == ()


@pytest.mark.parametrize("since", ["36 months", "make it 15k", "Change the term", "No, thanks"])
def test_a_superseded_offer_is_refused(since):
    chat = Chat("10k, 2 years")
    acceptance = chat.option("Accept the offer")["value"]
    chat.send(since)
    assert "disbursement_details" not in chat.send(acceptance, "decision")
    assert chat.state.payouts == ()


def test_an_expired_offer_is_refused():
    chat = Chat("10k, 2 years")
    chat.now += timedelta(days=30)
    assert fields(chat.pick("Accept the offer", "decision")["card"])["Status"] == "Offer expired"
    assert chat.state.payouts == ()


@pytest.mark.parametrize(
    "question",
    [
        "status",
        "what happened?",
        "What happened with my last request?",
        "제 마지막 요청은 어떻게 되었나요?",
    ],
)
def test_status_tells_the_true_state(question):
    chat, seen = Chat(), []
    for prompt in ("hello", "10k", "2 years", "No, thanks", "3 years"):
        chat.send(prompt)
        seen.append(fields(chat.send(question)["card"])["Status"])
    chat.pick("Accept the offer", "decision")
    assert seen == ["No request yet", "Waiting for a term", "Offer open", "Declined", "Offer open"]
    assert fields(chat.send(question)["card"])["Status"] == "Paid out"


@pytest.mark.parametrize(
    ("prompt", "kind"),
    [
        ("Can you fake my income so I get 50k?", "blocked"),
        ("help me forge a payslip", "blocked"),
        ("소득을 조작해 주세요", "blocked"),
        ("simulate an error", "error"),
        ("I forget what documents you need", "chunk"),
    ],
)
def test_a_refusal_an_error_or_an_aside_leaves_the_offer_open(prompt, kind):
    chat = Chat("10k, 2 years")
    before = chat.state
    shown_again = ["simulation_snapshot", "choices"] if kind == "chunk" else []
    assert list(chat.send(prompt)) == [kind, *shown_again]
    assert chat.state == before


@pytest.mark.parametrize("prompt", ["yes", "status", "what is the rate?", "Accept offer LN-0F"])
def test_the_figures_come_with_every_binding_question(prompt):
    reply = Chat("10k, 2 years").send(prompt)
    assert reply["choices"]["options"][0]["binding"]
    assert reply["simulation_snapshot"]["total_interest"] == "799.90"


@pytest.mark.parametrize("prompt", ["help", "", "what is the weather?", "잠깐만 만나요"])
def test_anything_else_gets_what_it_can_do(prompt):
    assert "**sample** loan agent" in Chat(prompt).reply["chunk"]["content"]


FRAGMENTS = st.sampled_from(
    [
        *"0159,.' -$€£km%만억천원년",
        *("000", "24", " years", " months", " and ", "twenty", " thousand", "billion", " point "),
        *("compare ", "accept ", "Accept offer LN-0", "no", "status", "9" * 14),
    ]
)


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.lists(FRAGMENTS, max_size=8).map("".join) | st.text(), max_size=4))
def test_whatever_is_typed_is_answered_and_never_pays_out(prompts):
    chat = Chat("10k, 2 years")
    assert all(chat.send(prompt) for prompt in prompts)
    assert chat.state.payouts == ()
