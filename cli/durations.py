"""Ages as people type them. Months and years are refused: their lengths vary."""

import re
from datetime import timedelta

import typer

DURATION = re.compile(r"([0-9]{1,5})\s*(h|hrs?|hours?|d|days?|w|wks?|weeks?)")
HOURS = {"h": 1, "d": 24, "w": 7 * 24}


def duration(text: str) -> timedelta:
    found = DURATION.fullmatch(text.strip().lower())
    if not found or not int(found[1]):
        raise typer.BadParameter(
            f"{text!r} must be a whole number above zero and a unit, such as 36h, 90d or 12w."
        )
    return timedelta(hours=int(found[1]) * HOURS[found[2][0]])
