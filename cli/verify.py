"""`frontdesk verify`: whether a receipt is genuine, and what it records."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from joserfc.errors import JoseError
from joserfc.jwk import ECKey

from cli.database import existing_store
from cli.drawing import ENGLISH, lines_of, option_line
from cli.errors import CommandError
from cli.terminal import moment, show
from conversation.decision import Decision
from settings import SettingsError
from ui import receipts
from ui.dispatch import content_of

KEYS_PATH = "/.well-known/receipt-keys.json"


async def verify(receipt: Path, key_file: Path | None) -> None:
    page = page_in(receipt)
    keys = keys_in(key_file) if key_file else await stored_keys()
    try:
        decision = receipts.verify(page, keys)
    except receipts.ReceiptError as error:
        raise CommandError(f"{receipt} does NOT verify: {error}.") from None
    show([f"{receipt} is genuine, readable part included.", "", *record(decision)])


def page_in(receipt: Path) -> str:
    try:
        return receipt.read_text("utf-8-sig")
    except UnicodeError:
        raise CommandError(
            f"{receipt} does NOT verify: it is not UTF-8 text. Use the file as it was downloaded."
        ) from None


def keys_in(file: Path) -> list[dict[str, Any]]:
    try:
        match json.loads(file.read_bytes()):
            case {"keys": list(keys)}:
                pass
            case key:
                keys = [key]
        return [dict(ECKey.import_key(dict(key)).as_dict()) for key in keys]
    except (JoseError, ValueError, TypeError):
        raise CommandError(f"{file} must be the JSON from {KEYS_PATH}, or one key of it.") from None


async def stored_keys() -> list[dict[str, Any]]:
    try:
        async with existing_store() as store:
            return await store.decisions.public_keys()
    except SettingsError as error:
        raise CommandError(f"{error}\nOr give --key FILE, saved from {KEYS_PATH}.") from None


def record(decision: Decision) -> Iterator[str]:
    facts = {
        "Question": decision.question,
        "Answer": decision.answer.label,
        "Decided": moment(decision.decided_at),
        "Customer": decision.customer_name,
        "Sub": decision.customer_id,
        "Signed in": moment(decision.authenticated_at),
        "Decision": decision.id,
        "Conversation": decision.conversation_id,
    }
    yield from (f"{label:<14}{value}" for label, value in facts.items())
    yield from ("", "Options", *map(option_line, decision.options), "", "The customer was shown:")
    for view in content_of(decision.shown, ENGLISH):
        yield from lines_of(view)
