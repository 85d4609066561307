"""What an operator sees: structured logs on standard error, and Prometheus metrics.

Log lines carry ids and causes. They never carry a token, a prompt or an answer.
"""

import logging
import re
import sys

import structlog
from prometheus_client import Counter, Gauge, Histogram
from structlog.typing import EventDict, Processor, WrappedLogger

TURNS = Counter("frontdesk_turns", "Turns that ended", ["outcome"])
FIRST_TOKEN = Histogram(
    "frontdesk_first_token_seconds",
    "From a turn's commit to the first thing that the agent says",
    buckets=(0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 120),
)
AGENT_ERRORS = Counter("frontdesk_agent_errors", "Faults of the agent", ["cause"])
REFUSALS = Counter("frontdesk_refusals", "Messages, picks and requests refused", ["reason"])
REFRESHES = Counter("frontdesk_token_refreshes", "Token refreshes", ["result"])
FAILED_WRITES = Counter("frontdesk_failed_writes", "Database writes that failed")
OPEN_SOCKETS = Gauge("frontdesk_open_sockets", "Browser tabs connected")
RUNNING_TURNS = Gauge("frontdesk_running_turns", "Turns running in this process")

JWT = re.compile(r"eyJ[\w-]+\.[\w-]*(?:\.[\w-]*)?")


def redact_tokens(_: WrappedLogger, __: str, event: EventDict) -> EventDict:
    """An agent's error text is logged, and it may quote the request's headers."""
    return {k: JWT.sub("[token]", v) if isinstance(v, str) else v for k, v in event.items()}


def configure_logging(level: str = "info") -> None:
    """One JSON object a line, or readable lines on a terminal. Libraries' logs go the same way."""
    shared: list[Processor] = [
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
        structlog.processors.format_exc_info,
        redact_tokens,
        structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)
        if sys.stderr.isatty()
        else structlog.processors.JSONRenderer(default=str),
    ]
    structlog.configure(
        processors=shared,
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    handler = logging.StreamHandler(sys.stderr)
    meta = structlog.stdlib.ProcessorFormatter.remove_processors_meta
    handler.setFormatter(structlog.stdlib.ProcessorFormatter(processors=[meta, *shared]))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    # Chainlit warns of a missing readme and of each translation's fallback, on every page load.
    logging.getLogger("chainlit").setLevel(logging.ERROR)
