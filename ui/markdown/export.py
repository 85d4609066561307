"""HTML that reads as the page does, for printable exports. It holds no raw HTML and no image."""

from functools import cache
from typing import TYPE_CHECKING

from ui.markdown.blocks import for_page

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


def to_html(text: str) -> str:
    """Return the agent's text as HTML that is safe to put in a document."""
    html: str = _renderer().render(for_page(text))
    return html


@cache
def _renderer() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    class Renderer(MarkdownIt):
        def normalizeLinkText(self, link: str) -> str:  # noqa: N802
            return link  # The stock one decodes `%20`, so an address would not read as sent.

    return Renderer("js-default", {"breaks": True}).disable("image")
