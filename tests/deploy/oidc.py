"""The least of an OIDC client and a browser, to test Keycloak with no app in between."""

import html
import re
import secrets
from dataclasses import dataclass
from ssl import SSLContext

import httpx
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import KeySet

ENDPOINTS = "/realms/frontdesk/protocol/openid-connect"


@dataclass
class Client:
    base_url: str
    internal_url: str
    app_url: str
    secret: str
    trust: SSLContext | bool = True

    @property
    def callback(self):
        return f"{self.app_url}/auth/oauth/keycloak/callback"

    def login_page(self, verifier="v" * 43, **changes):
        query = {
            "client_id": "frontdesk",
            "response_type": "code",
            "scope": "openid profile email",
            "redirect_uri": self.callback,
            "code_challenge": create_s256_code_challenge(verifier),
            "code_challenge_method": "S256",
        } | changes
        query = {name: value for name, value in query.items() if value}
        return self.request("GET", f"{self.base_url}{ENDPOINTS}/auth", params=query)

    def submit(self, page, username, password):
        action = html.unescape(re.search(r'action="([^"]+)"', page.text)[1])
        # By hand, because a browser sends Secure cookies to http://localhost and httpx does not.
        cookies = "; ".join(f"{name}={value}" for name, value in page.cookies.items())
        form = {"username": username, "password": password}
        return self.request("POST", action, data=form, headers={"Cookie": cookies})

    def sign_in(self, user):
        verifier = secrets.token_urlsafe(48)
        answer = self.submit(self.login_page(verifier), user.username, user.password)
        assert answer.headers.get("location", "").startswith(f"{self.callback}?")
        code = httpx.URL(answer.headers["location"]).params["code"]
        grant = {"code": code, "code_verifier": verifier, "redirect_uri": self.callback}
        return (
            self.post("token", grant_type="authorization_code", **grant).raise_for_status().json()
        )

    def refresh(self, tokens):
        return self.post("token", grant_type="refresh_token", refresh_token=tokens["refresh_token"])

    def claims(self, token):
        keys = self.request("GET", f"{self.internal_url}{ENDPOINTS}/certs").json()
        return jwt.decode(token, KeySet.import_key_set(keys)).claims

    def post(self, endpoint, **form):
        url = f"{self.internal_url}{ENDPOINTS}/{endpoint}"
        return self.request("POST", url, data=form, auth=("frontdesk", self.secret))

    def request(self, method, url, timeout=60, **options):
        return httpx.request(
            method, url, verify=self.trust, trust_env=False, timeout=timeout, **options
        )
