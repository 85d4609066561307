"""Table rows. The page drops cells that the header has no column for, so those join the last."""

import re

from ui.markdown import inline

_BORDER = re.compile(r"(?<!\\)\|")
_ALIGNMENT = re.compile(r"\s*+(:?)-++(:?)\s*+")


def write_head(header: str, underline: str) -> list[str] | None:
    """Return the two rows that start a table, or None if these lines do not start one."""
    if "|" not in underline:
        return None
    columns = []
    for cell in _cells(underline):
        if not (alignment := _ALIGNMENT.fullmatch(cell)):
            return None
        columns.append(f"{alignment[1]}---{alignment[2]}")
    if len(columns) != count_cells(header):
        return None
    return [write_row(header, len(columns)), _join(columns)]


def write_row(line: str, columns: int) -> str:
    cells = _cells(line)
    if len(cells) > columns:
        cells[columns - 1 :] = ["|".join(cells[columns - 1 :])]
    return _join([_escape_cell(cell.strip()) for cell in cells])


def count_cells(line: str) -> int:
    return len(_cells(line))


def _cells(line: str) -> list[str]:
    cells = _BORDER.split(line.strip().removeprefix("|"))
    if len(cells) > 1 and not cells[-1]:
        cells.pop()
    return [cell.replace("\\|", "|") for cell in cells]


def _escape_cell(text: str) -> str:
    # Code in a cell has no way to spell a backslash before a bar.
    escaped = inline.escape_all(text) if "\\|" in text else inline.escape(text)
    return escaped.replace("|", "\\|")


def _join(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
