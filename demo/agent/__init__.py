"""A sample loan agent. It shares no code with Frontdesk, as a lender's own agent would not.

`dialogue.respond` is the whole conversation, as a pure function; `web` puts it behind HTTP.
"""

from demo.agent.web import create_app

__all__ = ["create_app"]
