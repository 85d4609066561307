import base64
import json
import time

from auth.sealing import Seal
from settings import Settings


def claims_of(token):
    """Read a JWT without checking it."""
    return json.loads(base64.urlsafe_b64decode(token.split(".")[1] + "=="))


def settings_of(site):
    return Settings.read({name: str(value) for name, value in site.settings.items()})


def age_tokens(site, seconds_left, customer_id=""):
    """Move the stored expiry of access tokens, as waiting would."""
    seal = Seal(settings_of(site), "tokens")
    rows = site.sql(
        f"select id, tokens from frontdesk_logins where customer_id like '{customer_id}%'"
    )
    for id, sealed in (row.split("|") for row in rows.splitlines()):
        aged = seal.close(seal.open(sealed) | {"expires_at": time.time() + seconds_left})
        site.sql(f"update frontdesk_logins set tokens = '{aged}' where id = '{id}'")
