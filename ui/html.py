"""Our own pages and documents, from Jinja templates that escape everything."""

import colorsys
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from ui.brand import Brand
from ui.chainlit_root import ROOT
from ui.language import Language
from ui.markdown import to_html


def channels(colour: str) -> list[float]:
    return [channel / 255 for channel in bytes.fromhex(colour[1:])]


def as_hsl(colour: str) -> str:
    """The form that Chainlit's theme variables take."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*channels(colour))
    return f"{hue * 360:.1f} {saturation:.1%} {lightness:.1%}"


def luminance(colour: str) -> float:
    """By WCAG's formula."""
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels(colour)]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


def ink_on(colour: str) -> str:
    """Black or white, whichever has more contrast."""
    return "#000000" if luminance(colour) > 0.179 else "#ffffff"


class Templates:
    def __init__(self, brand: Brand) -> None:
        self.brand = brand
        self._jinja = Environment(
            loader=FileSystemLoader([Path(__file__).parent / "templates", ROOT / "public"]),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._jinja.globals["brand"] = brand
        self._jinja.filters.update(
            hsl=as_hsl,
            ink=ink_on,
            markdown=lambda text: Markup(to_html(text)),
            kind=lambda view: type(view).__name__,
        )

    def render(self, name: str, language: Language, /, **values: object) -> str:
        return self._jinja.get_template(name).render(t=language, **values)

    def welcome(self, language: Language) -> str:
        return str(self.brand.wording(language.code).get("welcome", language("welcome.text")))

    def disclaimer(self, language: Language) -> str:
        default = language("welcome.disclaimer")
        return str(self.brand.wording(language.code).get("disclaimer", default))
