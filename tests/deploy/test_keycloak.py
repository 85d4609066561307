"""The realm, on the real server, with compose's own settings and scripts."""

import os
import ssl
import subprocess
import uuid
from pathlib import Path

import httpx
import pytest
from tenacity import Retrying, retry_if_result, stop_after_delay, wait_fixed

from demo.users import USERS
from tests.deploy.oidc import Client

pytestmark = pytest.mark.xdist_group("keycloak")


@pytest.fixture
def client(keycloak):
    secret_file = keycloak.compose.environment("app")["OAUTH_KEYCLOAK_CLIENT_SECRET_FILE"]
    trust = ssl.create_default_context(cafile=keycloak.ca_file)
    secret = Path(secret_file).read_text()
    return Client(keycloak.base_url, keycloak.internal_url, keycloak.app_url, secret, trust)


@pytest.fixture
def sample_agent(keycloak):
    """Start the sample agent as compose does, and yield the URL that the app would use."""
    compose, environment = keycloak.compose, os.environ | keycloak.agent_environment()
    unhealthy = retry_if_result(lambda healthy: not healthy)
    wait = Retrying(retry=unhealthy, wait=wait_fixed(0.1), stop=stop_after_delay(60))
    assert not compose.is_healthy("sample-agent")
    with subprocess.Popen(compose.command("sample-agent"), env=environment) as agent:
        try:
            wait(compose.is_healthy, "sample-agent")
            yield compose.environment("app")["FRONTDESK_AGENT"]
        finally:
            agent.terminate()


def test_the_sample_agent_takes_an_access_token_but_not_an_id_token(client, sample_agent):
    tokens = client.sign_in(USERS[0])
    body = {"prompt": "Hello", "customer_name": "Alice", "conversation_id": str(uuid.uuid4())}

    def status(token):
        headers = {"Authorization": f"Bearer {token}"}
        url = f"{sample_agent}/invocations"
        return client.request("POST", url, json=body, headers=headers).status_code

    assert (status(tokens["access_token"]), status(tokens["id_token"])) == (200, 401)


@pytest.mark.parametrize("user", USERS, ids=lambda user: user.username)
def test_a_sample_user_gets_a_token_that_the_agent_is_set_to_accept(keycloak, client, user):
    claims = client.claims(client.sign_in(user)["access_token"])

    agent = keycloak.agent_environment()
    assert claims["iss"] == agent["SAMPLE_AGENT_ISSUER"]
    assert claims["aud"] == agent["SAMPLE_AGENT_AUDIENCE"]
    assert client.request("GET", agent["SAMPLE_AGENT_JWKS_URL"]).json()["keys"]
    assert (claims["sub"], claims["email"]) == (user.id, user.email)
    assert claims["name"] == f"{user.first_name} {user.last_name}"
    assert claims["exp"] - claims["iat"] == 300


def test_a_refresh_over_the_internal_host_keeps_the_public_issuer(keycloak, client):
    user = keycloak.add_user()

    tokens = client.refresh(client.sign_in(user)).raise_for_status().json()

    assert httpx.URL(keycloak.internal_url).host != httpx.URL(keycloak.base_url).host
    assert client.claims(tokens["access_token"])["iss"] == f"{keycloak.base_url}/realms/frontdesk"
    assert keycloak.refresh_count(user.id) == 1


def test_keycloak_keeps_a_session_for_longer_than_the_apps_ten_hours(keycloak, client):
    assert client.sign_in(keycloak.add_user())["refresh_expires_in"] > 10 * 60 * 60


def test_using_a_refresh_token_twice_fails_and_spoils_its_successor(keycloak, client):
    first = client.sign_in(keycloak.add_user())
    second = client.refresh(first).raise_for_status().json()

    assert client.refresh(first).json()["error"] == "invalid_grant"
    assert client.refresh(second).json()["error"] == "invalid_grant"


@pytest.mark.parametrize(
    ("changes", "error"),
    [
        ({"code_challenge": None, "code_challenge_method": None}, "invalid_request"),
        ({"code_challenge_method": "plain"}, "invalid_request"),
        ({"scope": "openid offline_access"}, "invalid_scope"),
    ],
)
def test_sign_in_needs_pkce_s256_and_gives_no_offline_token(client, changes, error):
    assert httpx.URL(client.login_page(**changes).headers["location"]).params["error"] == error


def test_only_the_exact_callback_is_accepted(client):
    assert client.login_page().status_code == 200
    assert client.login_page(redirect_uri=f"{client.callback}/more").status_code == 400


@pytest.mark.parametrize(("locale", "word"), [("en", "Password"), ("ko", "비밀번호")])
def test_the_login_page_speaks_english_and_korean(client, locale, word):
    assert word in client.login_page(ui_locales=locale).text


def test_repeated_wrong_passwords_lock_the_account_for_a_while(keycloak, client):
    user = keycloak.add_user()
    for _ in range(11):
        client.submit(client.login_page(), user.username, "mistyped")

    assert not client.submit(client.login_page(), user.username, user.password).is_redirect


def test_the_app_can_end_one_session_and_leave_another(keycloak, client):
    user = keycloak.add_user()
    laptop, phone = client.sign_in(user), client.sign_in(user)

    assert client.post("logout", refresh_token=laptop["refresh_token"]).status_code == 204

    assert client.refresh(laptop).json()["error"] == "invalid_grant"
    assert client.refresh(phone).is_success


def test_the_token_lifetime_can_be_shortened(keycloak, client):
    keycloak.set_access_token_lifetime(20)

    assert client.sign_in(keycloak.add_user())["expires_in"] in (19, 20)
