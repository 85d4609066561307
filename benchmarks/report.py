"""Figures, their goals, and the Markdown tables that show them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction


@dataclass(frozen=True)
class Goal:
    """A bound on the ratio of a figure to its baseline, written as "1/8" or "1.15"."""

    ratio: str
    at_least: bool = False

    def __str__(self) -> str:
        return f"{'≥' if self.at_least else '≤'} {self.ratio}{'' if '/' in self.ratio else 'x'}"

    def verdict(self, ratio: float) -> str:
        bound = Fraction(self.ratio)
        return "met" if (ratio >= bound if self.at_least else ratio <= bound) else "**missed**"


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str = ""
    goal: Goal | None = None

    def __str__(self) -> str:
        digits = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.3g}"
        return f"{digits} {self.unit}".strip()


def milliseconds(name: str, seconds: float, at_most: str | None = None) -> Figure:
    return Figure(name, seconds * 1000, "ms", Goal(at_most) if at_most else None)


def as_ratio(ratio: float) -> str:
    return f"1/{1 / ratio:.1f}" if 0 < ratio < 0.67 else f"{ratio:.2f}x"


def compared(baseline: Figure | None, figure: Figure) -> list[str]:
    """The cells of one row: name, baseline, figure, ratio, goal and verdict."""
    cells = [figure.name, str(baseline or ""), str(figure)]
    if not figure.goal:
        return [*cells, "", "", ""]
    if not baseline or baseline.value <= 0:
        return [*cells, "", str(figure.goal), "no baseline"]
    ratio = figure.value / baseline.value
    return [*cells, as_ratio(ratio), str(figure.goal), figure.goal.verdict(ratio)]


def comparison(baseline: str, subject: str, rows: Iterable[Sequence[str]]) -> str:
    return markdown(["Measure", baseline, subject, "Ratio", "Goal", "Result"], rows)


def markdown(heading: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    rule = ["---", *["--:"] * (len(heading) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (heading, rule, *rows))
