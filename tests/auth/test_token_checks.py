import json

import httpx
import pytest
from joserfc import jwt
from joserfc.jwk import RSAKey

from auth.keycloak import LOGOUT_EVENT, Attempt, Keycloak, RejectedError
from settings import Settings
from tests.test_settings import GOOD

KEY, OTHER_KEY = (RSAKey.generate_key(parameters={"kid": "1"}) for _ in range(2))
CLAIMS = {
    "iss": "https://id.example/realms/bank",
    "aud": "frontdesk",
    "sub": "alice",
    "iat": 1,
    "exp": 2**32,
}


@pytest.fixture
def issuing(monkeypatch):
    """A provider whose server issues an ID token with these claims: no real one issues bad ones."""

    def provider(id_token=""):
        async def answer(_, request, **__):
            tokens = {
                "access_token": "a",
                "refresh_token": "r",
                "expires_in": 9,
                "id_token": id_token,
            }
            body = {"keys": [KEY.as_dict(private=False)]} if request.method == "GET" else tokens
            return httpx.Response(200, content=json.dumps(body))

        monkeypatch.setattr(httpx.AsyncClient, "send", answer)
        return Keycloak(Settings.read(GOOD))

    return provider


def signed(claims, key=KEY, typ="logout+jwt"):
    return jwt.encode(
        {"alg": "RS256", "kid": "1", "typ": typ},
        {n: v for n, v in claims.items() if v is not None},
        key,
    )


FLAWS = [{"iss": "https://other.example"}, {"aud": "other"}, {"exp": 2}, {"exp": None}]


@pytest.mark.parametrize(
    "flaw", [*FLAWS, {"nonce": None}, {"sub": None}, {"azp": "other"}], ids=str
)
async def test_a_flawed_id_token_is_refused(issuing, flaw):
    attempt = Attempt("/")
    good = CLAIMS | {"nonce": attempt.nonce}
    assert (await issuing(signed(good)).redeem("code", attempt))[1]["sub"] == "alice"
    for token in (signed(good | flaw), signed(good, OTHER_KEY)):
        with pytest.raises(RejectedError):
            await issuing(token).redeem("code", attempt)


@pytest.mark.parametrize("flaw", [*FLAWS, {"nonce": "n"}, {"events": None}, {"sub": None}], ids=str)
async def test_a_flawed_logout_token_is_refused(issuing, flaw):
    good = CLAIMS | {"events": {LOGOUT_EVENT: {}}}
    assert await issuing().logout_claims(signed(good)) == good
    for token in (signed(good | flaw), signed(good, typ="JWT"), signed(good, OTHER_KEY)):
        with pytest.raises(RejectedError):
            await issuing().logout_claims(token)
