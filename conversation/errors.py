"""The two ways that things go wrong. Both keep the customer's words apart from the operator's."""

from typing import Literal

from conversation.entries import Notice, NoticeCode
from conversation.turn import Outcome

Refusal = Literal[
    "bad_answer",
    "bad_request",
    "busy",
    "confirm",
    "deciding",
    "duplicate",
    "expired",
    "fresh_login",
    "not_found",
    "picker_closed",
    "restarting",
    "sign_in_unreachable",
    "signed_out",
    "store_unavailable",
    "too_fast",
    "too_large",
    "too_long",
    "too_many_at_once",
    "wrong_origin",
]


class RefusedError(Exception):
    """Nothing was stored and nothing was sent. `reason` names what the customer reads."""

    def __init__(self, reason: Refusal, limit: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.limit = limit


class TurnError(Exception):
    """A turn that could not complete. `notice` is for the customer; `detail` is for the log."""

    def __init__(
        self, outcome: Outcome, code: NoticeCode, detail: str, *, message: str = "", limit: str = ""
    ) -> None:
        super().__init__(code)
        self.outcome = outcome
        self.notice = Notice(code=code, message=message, limit=limit)
        self.detail = detail[:2000]


def failed(detail: str, message: str = "") -> TurnError:
    return TurnError(Outcome.FAILED, "failed", detail, message=message)


def interrupted(detail: str) -> TurnError:
    return TurnError(Outcome.INTERRUPTED, "interrupted", detail)


def undelivered(detail: str) -> TurnError:
    return TurnError(Outcome.UNDELIVERED, "undelivered", detail)


def too_long(seconds: float) -> TurnError:
    detail = "the turn passed FRONTDESK_TURN_SECONDS"
    return TurnError(Outcome.INTERRUPTED, "turn_too_long", detail, limit=f"{seconds:g}")


def empty() -> TurnError:
    return TurnError(Outcome.FAILED, "empty", "the agent sent nothing to show")
