"""One reply, from each event's data to the entries that it shows. No I/O."""

from ag_ui import core
from ag_ui.core import EventType

from agent.ag_ui.chunks import Chunks
from agent.ag_ui.decoder import Report, decode
from agent.ag_ui.history import History
from agent.ag_ui.interrupts import Pause, from_custom, from_outcome
from agent.ag_ui.order import Order
from agent.ag_ui.presenter import Presenter
from conversation.call import Said
from conversation.errors import failed, interrupted

ENDINGS = {EventType.CUSTOM, EventType.RUN_STARTED, EventType.RUN_FINISHED, EventType.RUN_ERROR}


class Run:
    def __init__(self, history: History, presenter: Presenter, report: Report) -> None:
        self.order = Order()
        self.pauses: list[Pause] = []
        self._chunks = Chunks()
        self._history = history
        self._presenter = presenter
        self._report = report

    def take(self, data: str) -> list[Said]:
        """Raises TurnError for an event that ends the turn badly."""
        entries: list[Said] = []
        if decoded := decode(data, self._report):
            for event in self._chunks.expand(decoded):
                self.order.check(event)
                self._history.apply(event)
                entries += self._presenter.show(event)
            if decoded.type in ENDINGS:
                self._note_ending(decoded)
        return entries

    def _note_ending(self, event: core.BaseEvent) -> None:
        match event:
            case core.RunStartedEvent():
                self.pauses = []  # a stream may replay earlier runs; only its last is open
            case core.CustomEvent(name="on_interrupt"):
                self.pauses.append(from_custom(event))
            case core.RunFinishedEvent(outcome=core.RunFinishedInterruptOutcome() as outcome):
                self.pauses = [from_outcome(each, self.pauses) for each in outcome.interrupts]
            case core.RunFinishedEvent(outcome=core.RunFinishedCancelledOutcome()):
                raise interrupted("the agent cancelled its run")
            case core.RunErrorEvent():
                raise failed(
                    f"the agent sent RUN_ERROR: {event.code or 'no code'}: {event.message}"
                )
