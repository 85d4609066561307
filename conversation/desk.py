"""What a customer can do to a conversation: say something, pick, act, stop, delete.

Each either commits or raises RefusedError, and the agent is called only after the commit.
"""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from uuid import UUID, uuid4

from conversation.actions import USABLE_TURNS, Press, Request, pressed, requested, stage_of
from conversation.answers import Answer, Choice, answer_to
from conversation.call import Caller
from conversation.decision import Decision
from conversation.entries import without_code
from conversation.errors import RefusedError
from conversation.runner import Runner
from conversation.turn import MOST_UNSENT_TURNS, Pick, Turn, open_question
from conversation.values import storable
from persistence.outages import StoreUnavailableError
from persistence.threads import Threads
from persistence.turns import Turns
from settings import Settings


@dataclass(frozen=True, slots=True)
class Clerk:
    """The parts of a decision that are in the customer's language."""

    verdict_words: Mapping[bool, str]
    issue_receipt: Callable[[Decision], str]


class Desk:
    def __init__(self, settings: Settings, threads: Threads, turns: Turns, runner: Runner) -> None:
        self._settings = settings
        self._threads = threads
        self._turns = turns
        self._runner = runner

    async def say(
        self, caller: Caller, thread_id: UUID, message_id: UUID, text: str, *, first: bool = False
    ) -> Turn:
        if len(text) > self._settings.prompt_characters:
            raise RefusedError("too_long", self._settings.prompt_characters)
        if not text.strip():
            raise RefusedError("bad_request")
        turn = Turn(uuid4(), thread_id, int(first), message_id, datetime.now(UTC), storable(text))
        return await self._begin(caller, turn)

    async def pick(self, caller: Caller, thread_id: UUID, choice: Choice, clerk: Clerk) -> Turn:
        asked, *later = await self._threads.turns(
            caller.customer_id, thread_id, first=choice.turn, most=MOST_UNSENT_TURNS
        )
        question = open_question(asked, later) if asked.number == choice.turn else None
        if question is None:
            raise RefusedError("picker_closed")
        now = datetime.now(UTC)
        if question.expires_at and question.expires_at <= now:
            raise RefusedError("expired")
        answer = answer_to(question, choice, clerk.verdict_words)
        self._check_ceremony(caller, answer, now)
        pick = Pick(
            turn=asked.number,
            option=choice.option,
            label=answer.chosen.label,
            binding=answer.chosen.is_decision,
            verdicts=answer.verdicts,
        )
        number = asked.number + len(later) + 1
        turn = Turn(uuid4(), thread_id, number, uuid4(), now, answer.chosen.prompt, pick)
        if not pick.binding:
            return await self._begin(caller, turn)
        decision = decision_of(caller, turn, answer, asked)
        receipt = await asyncio.to_thread(clerk.issue_receipt, decision)
        return await self._begin(caller, turn, (decision, receipt))

    async def act(self, caller: Caller, thread_id: UUID, wish: Press | Request) -> Turn:
        """Press a surface's button, or pass on what a view asks for."""
        shown, *later = await self._threads.turns(
            caller.customer_id, thread_id, first=wish.turn, most=USABLE_TURNS
        )
        exists = shown.number == wish.turn and wish.place < len(shown.entries)
        if not exists or stage_of(shown, wish.place, later) not in ("open", "drawing"):
            raise RefusedError("picker_closed")
        if [shown, *later][-1].outcome is None:
            raise RefusedError("busy")
        if isinstance(wish, Press):
            deed = await asyncio.to_thread(pressed, shown, wish)
        elif self._settings.generated_views:
            deed = requested(shown, wish, later)
        else:
            raise RefusedError("not_found")
        if len(deed.prompt) > self._settings.prompt_characters:
            raise RefusedError("too_long", self._settings.prompt_characters)
        pick = Pick(turn=shown.number, option=0, label=deed.label, action=deed.action)
        number, now = shown.number + len(later) + 1, datetime.now(UTC)
        turn = Turn(uuid4(), thread_id, number, uuid4(), now, deed.prompt, pick)
        return await self._begin(caller, turn)

    async def stop(self, owner: str, thread_id: UUID) -> None:
        running = self._runner.running_in(owner, thread_id)
        if running is None:
            await self._turns.request_stop(owner, thread_id)
        elif running.turn.binding:
            raise RefusedError("deciding")
        else:
            running.stop()

    async def delete(self, owner: str, thread_id: UUID) -> None:
        await self._threads.delete(owner, thread_id)
        if running := self._runner.running_in(owner, thread_id):
            running.stop()
        self._runner.announce(thread_id)

    def _check_ceremony(self, caller: Caller, answer: Answer, now: datetime) -> None:
        since_password = (now - caller.authenticated_at).total_seconds()
        if answer.chosen.fresh_login and since_password > self._settings.fresh_login_seconds:
            raise RefusedError("fresh_login")
        if answer.chosen.is_decision and not answer.confirmed:
            raise RefusedError("confirm")

    async def _begin(
        self, caller: Caller, turn: Turn, decision: tuple[Decision, str] | None = None
    ) -> Turn:
        with self._runner.admission():
            try:
                turn = await self._turns.begin(caller.customer_id, turn, decision)
            except StoreUnavailableError:
                self._runner.withdraw(turn)
                raise
            self._runner.start(turn, caller)
        return turn


def decision_of(caller: Caller, turn: Turn, answer: Answer, asked: Turn) -> Decision:
    return Decision(
        id=turn.id,
        conversation_id=turn.thread_id,
        customer_id=caller.customer_id,
        customer_name=caller.name,
        authenticated_at=caller.authenticated_at,
        decided_at=turn.started_at,
        question=answer.question,
        options=answer.options,
        answer=answer.chosen,
        shown=tuple(map(without_code, asked.entries)),
    )
