"""The demo's OpenID Connect server: Keycloak's paths and behaviour, for the demo's users only."""

from demo.signin.web import create_app

__all__ = ["create_app"]
