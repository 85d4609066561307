"""A real Keycloak, from its makers' Java distribution, for the demo and the tests."""

from demo.keycloak.distribution import KeycloakError
from demo.keycloak.launch import run_for_demo
from demo.keycloak.realm import AUDIENCE, CLIENT_ID, REALM

__all__ = ["AUDIENCE", "CLIENT_ID", "REALM", "KeycloakError", "run_for_demo"]
