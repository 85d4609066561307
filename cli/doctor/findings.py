"""What a check found, and how to put it right."""

import ssl
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

WAIT_SECONDS = 5


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Literal["ok", "note", "FAIL"]
    subject: str
    found: str
    fix: str = ""

    def lines(self) -> Iterator[str]:
        first, *more = self.found.split("\n")
        yield f"{self.verdict:<6}{self.subject}: {first}"
        yield from (f"{'':6}{line}" for line in [*more, self.fix] if line)


def ok(subject: str, found: str) -> Finding:
    return Finding("ok", subject, found)


def note(subject: str, found: str, fix: str) -> Finding:
    return Finding("note", subject, found, fix)


def fault(subject: str, found: str, fix: str) -> Finding:
    return Finding("FAIL", subject, found, f"Fix: {fix}")


def causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__


def certificate_fault(subject: str, address: str, error: Exception) -> Finding | None:
    for cause in causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return fault(
                subject,
                f"the certificate of {address} is refused ({cause.verify_message})",
                "It must be in date and name this host. If a private CA issued it, "
                "set FRONTDESK_CA_FILE to that CA's PEM file.",
            )
    return None


def no_answer(address: str, error: Exception) -> str:
    return f"no answer from {address} ({str(error) or type(error).__name__})"
