"""A thread as JSON, for its customer's download and the operator's export."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from conversation.entries import STORED, without_code
from conversation.turn import Turn
from persistence.threads import Thread


def thread_as_json(thread: Thread, turns: Sequence[Turn]) -> dict[str, Any]:
    return {
        "conversation_id": str(thread.id),
        "title": thread.title,
        "created_at": thread.created_at.isoformat(),
        "turns": [turn_as_json(turn) for turn in turns],
    }


def turn_as_json(turn: Turn) -> dict[str, Any]:
    return {
        "id": str(turn.id),
        "number": turn.number,
        "started_at": turn.started_at.isoformat(),
        "prompt": turn.prompt,
        "pick": turn.pick and turn.pick.model_dump(),
        "entries": STORED.dump_python(tuple(map(without_code, turn.entries)), mode="json"),
        "outcome": turn.outcome,
        "feedback": turn.feedback and asdict(turn.feedback),
    }
