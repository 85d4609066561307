"""The agent's text, escaped so that Markdown never changes a figure.

Agents write prose and Markdown in one breath, and a renderer takes `5~7%, 12~24` for
strikethrough. This package decides what is markup, and escapes all the rest:

- No digit, sign, mask or word of prose is dropped or changed. In doubt, text shows as sent.
- Bold, italics, strikethrough, code, links, headings, quotes, lists, tables and rules render.
- Ordinary text comes out byte for byte, and the work is linear in its length.

The result is for the page alone. What is stored, searched and copied is the agent's own text.
"""

from ui.markdown.blocks import for_page
from ui.markdown.export import to_html
from ui.markdown.growing import GrowingText

__all__ = ["GrowingText", "for_page", "to_html"]
