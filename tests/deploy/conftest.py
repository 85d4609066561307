import pytest

from tests.support.keycloak import Keycloak
from tests.support.postgres import Postgres


@pytest.fixture(scope="session")
def keycloak_server():
    with Postgres() as postgres, Keycloak(postgres) as server:
        yield server


@pytest.fixture
def keycloak(keycloak_server):
    yield keycloak_server
    keycloak_server.reset()
