import asyncio
import time

import httpx
import pytest
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import KeySet

from demo.signin import create_app
from demo.users import USERS

ISSUER = "http://localhost:8001/realms/bank"
CALLBACK = "http://localhost:8000/auth/oauth/keycloak/callback"
VERIFIER = "v" * 43
CLIENT = ("frontdesk", "secret")


class SignIn:
    """The server, as a browser and the app talk to it."""

    def __init__(self, data_dir):
        app = create_app(
            base_url="http://localhost:8001",
            realm="bank",
            client_id="frontdesk",
            client_secret="secret",
            audience="agent",
            app_url="http://localhost:8000",
            data_dir=data_dir,
            token_lifetime=120,
        )
        self.http = httpx.AsyncClient(
            transport=httpx.ASGITransport(app), base_url=f"{ISSUER}/protocol/openid-connect"
        )

    async def submit(self, username="alice", password="alice", **changes):
        query = {
            "response_type": "code",
            "client_id": "frontdesk",
            "redirect_uri": CALLBACK,
            "scope": "openid profile email",
            "state": "the state",
            "nonce": "the nonce",
            "prompt": "login",
            "code_challenge": create_s256_code_challenge(VERIFIER),
            "code_challenge_method": "S256",
        } | changes
        return await self.http.post(
            "auth",
            params={name: value for name, value in query.items() if value},
            data={"username": username, "password": password},
        )

    async def code(self):
        return callback(await self.submit())["code"]

    async def redeem(self, code, auth=CLIENT, **changes):
        form = {"code": code, "code_verifier": VERIFIER, "redirect_uri": CALLBACK} | changes
        form["grant_type"] = "authorization_code"
        return await self.http.post("token", data=form, auth=auth)

    async def tokens(self):
        return (await self.redeem(await self.code())).json()

    async def refresh(self, tokens):
        form = {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}
        return await self.http.post("token", data=form, auth=CLIENT)

    async def logout(self, tokens, auth=CLIENT):
        form = {"refresh_token": tokens["refresh_token"]}
        return await self.http.post("logout", data=form, auth=auth)

    async def claims(self, token):
        keys = KeySet.import_key_set((await self.http.get("certs")).json())
        return jwt.decode(token, keys, algorithms=["RS256"]).claims


def callback(response):
    assert response.headers["location"].startswith(f"{CALLBACK}?")
    return httpx.URL(response.headers["location"]).params


def failure(response):
    return response.status_code, response.json().get("error")


@pytest.fixture
def server(tmp_path):
    return SignIn(tmp_path / "data")


async def test_discovery_leads_to_the_public_key_alone(server):
    document = (await server.http.get(f"{ISSUER}/.well-known/openid-configuration")).json()
    (key,) = (await server.http.get(document["jwks_uri"])).json()["keys"]
    assert document["issuer"] == ISSUER
    assert set(key) == {"kty", "kid", "use", "alg", "n", "e"}


async def test_a_sign_in_gives_tokens_with_keycloaks_claims(server):
    answer = callback(await server.submit(" Bob ", "bob"))
    tokens = (await server.redeem(answer["code"])).json()
    access = await server.claims(tokens["access_token"])
    identity = await server.claims(tokens["id_token"])

    assert (answer["state"], answer["iss"]) == ("the state", ISSUER)
    shared = {"iss": ISSUER, "sub": USERS[1].id, "azp": "frontdesk", "sid": identity["sid"]}
    profile = {"name": "Bob Lee", "preferred_username": "bob", "email": "bob@example.com"}
    assert access.items() >= (shared | {"aud": "agent"}).items()
    assert identity.items() >= (shared | profile | {"aud": "frontdesk"}).items()
    assert identity["nonce"] == "the nonce"
    assert identity["auth_time"] <= identity["iat"]
    assert access["exp"] - access["iat"] == tokens["expires_in"] == 120


async def test_a_wrong_password_shows_the_form_again_with_the_name_as_text(server):
    assert "Invalid username or password" in (await server.submit("alice", "bob")).text
    assert 'value="&#34;&lt;b&gt;"' in (await server.submit('"<b>')).text


@pytest.mark.parametrize(
    "change", [{"redirect_uri": f"{CALLBACK}/x"}, {"redirect_uri": None}, {"client_id": "other"}]
)
async def test_an_unknown_client_or_callback_gets_a_page_and_no_redirect(server, change):
    response = await server.submit(**change)
    assert response.status_code == 400
    assert "not valid" in response.text


@pytest.mark.parametrize(
    "change",
    [
        {"code_challenge": None, "code_challenge_method": None},
        {"code_challenge_method": None},
        {"code_challenge_method": "plain"},
    ],
)
async def test_pkce_with_s256_is_required(server, change):
    assert callback(await server.submit(**change))["error"] == "invalid_request"


@pytest.mark.parametrize("change", [{"code_verifier": "w" * 43}, {"redirect_uri": CALLBACK + "x"}])
async def test_a_code_is_bound_to_its_request(server, change):
    assert failure(await server.redeem(await server.code(), **change)) == (400, "invalid_grant")


async def test_a_code_works_once(server):
    code = await server.code()
    assert (await server.redeem(code)).status_code == 200
    assert failure(await server.redeem(code)) == (400, "invalid_grant")


async def test_codes_and_sessions_expire(server, monkeypatch):
    code, tokens, tomorrow = await server.code(), await server.tokens(), time.time() + 86400
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    assert failure(await server.redeem(code)) == (400, "invalid_grant")
    assert failure(await server.refresh(tokens)) == (400, "invalid_grant")


async def test_the_client_secret_is_checked_and_may_be_posted(server):
    code = await server.code()
    assert failure(await server.redeem(code, auth=("frontdesk", "no"))) == (401, "invalid_client")
    posted = await server.redeem(code, auth=None, client_id="frontdesk", client_secret="secret")
    assert posted.status_code == 200


async def test_a_refresh_keeps_the_session_and_drops_the_nonce(server):
    first = await server.tokens()
    second = (await server.refresh(first)).json()
    before, after = await server.claims(first["id_token"]), await server.claims(second["id_token"])
    assert (after["sid"], after["auth_time"]) == (before["sid"], before["auth_time"])
    assert "nonce" not in after


async def test_a_refresh_token_used_twice_kills_the_winners_too(server):
    tokens = await server.tokens()
    answers = await asyncio.gather(server.refresh(tokens), server.refresh(tokens))
    winner, loser = sorted(answers, key=lambda answer: answer.status_code)
    assert failure(loser) == (400, "invalid_grant")
    assert failure(await server.refresh(winner.json())) == (400, "invalid_grant")


async def test_only_a_refresh_token_refreshes(server):
    tokens = await server.tokens()
    for other in (tokens["access_token"], "nonsense", "a.b.c"):
        assert failure(await server.refresh({"refresh_token": other})) == (400, "invalid_grant")
    assert (await server.refresh(tokens)).status_code == 200


async def test_logout_ends_that_session_only(server):
    ended, other = await server.tokens(), await server.tokens()
    assert (await server.logout(other, auth=("frontdesk", "no"))).status_code == 401
    assert (await server.logout(ended)).status_code == 204
    assert failure(await server.refresh(ended)) == (400, "invalid_grant")
    assert (await server.refresh(other)).status_code == 200


async def test_keys_and_sessions_survive_a_restart_in_private_files(server, tmp_path):
    tokens = await server.tokens()
    restarted = SignIn(tmp_path / "data")
    assert (await restarted.claims(tokens["access_token"]))["sub"] == USERS[0].id
    assert (await restarted.refresh(tokens)).status_code == 200
    assert {file.stat().st_mode & 0o777 for file in (tmp_path / "data").iterdir()} == {0o600}
