"""The realm with the sample users in it: the files that create it, and the API that changes it."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx

from demo.users import USERS

REALM = "frontdesk"
CLIENT_ID = "frontdesk"
AUDIENCE = "frontdesk-agent"
ADMIN_USERNAME = "admin"
REALM_FILE = Path(__file__).parents[2] / "keycloak" / f"{REALM}-realm.json"


def write_import_files(folder: Path) -> None:
    """Fill the folder that `--import-realm` reads. The users are kept out of the realm's file."""
    users = [
        {
            "id": user.id,
            "username": user.username,
            "firstName": user.first_name,
            "lastName": user.last_name,
            "email": user.email,
            "emailVerified": True,
            "enabled": True,
            "credentials": [{"type": "password", "value": user.password}],
        }
        for user in USERS
    ]
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(REALM_FILE, folder / REALM_FILE.name)
    (folder / f"{REALM}-users-0.json").write_text(json.dumps({"realm": REALM, "users": users}))


@dataclass(frozen=True)
class RealmAdmin:
    """Keycloak's admin API for our realm. The base URL of `http` is the server's."""

    http: httpx.Client
    password: str

    def request(self, method: str, path: str = "", **options: Any) -> httpx.Response:
        headers = {"Authorization": f"Bearer {self._sign_in()}"}
        url = f"/admin/realms/{REALM}{path}"
        return self.http.request(method, url, headers=headers, **options).raise_for_status()

    def client(self) -> dict[str, Any]:
        found = self.request("GET", "/clients", params={"clientId": CLIENT_ID})
        return dict(found.json()[0])

    def update_client(self, changes: dict[str, Any]) -> None:
        client = self.client()
        self.request("PUT", f"/clients/{client['id']}", json=client | changes)

    def set_access_token_lifetime(self, seconds: int) -> None:
        self.request("PUT", json={"accessTokenLifespan": seconds})

    def _sign_in(self) -> str:
        form = {
            "grant_type": "password",
            "client_id": "admin-cli",
            "username": ADMIN_USERNAME,
            "password": self.password,
        }
        response = self.http.post("/realms/master/protocol/openid-connect/token", data=form)
        return str(response.raise_for_status().json()["access_token"])
