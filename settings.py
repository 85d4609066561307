"""Typed settings, read from the environment. Every fault is reported at once, by variable name."""

import ipaddress
import logging
import re
import ssl
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    FilePath,
    HttpUrl,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from agent.address import invocation_url, is_arn
from persistence.address import normalized_url
from ui.brand import Brand, read_brand

MIB = 1024 * 1024
FROM_FILE = "_FILE"
# Kubernetes adds variables for a service called frontdesk, and check-agent has one of its own.
OTHERS = re.compile(r"_SERVICE_(HOST|PORT)|_PORT_[0-9]+_|^FRONTDESK_(PORT|AGENT_TOKEN)$")


class SettingsError(Exception):
    def __init__(self, faults: list[str]) -> None:
        super().__init__("\n  ".join(["The settings need attention:", *faults]))


def is_loopback(host: str | None) -> bool:
    try:
        return ipaddress.ip_address((host or "").strip("[]")).is_loopback
    except ValueError:
        return host == "localhost"


def web_address(text: str) -> HttpUrl:
    try:
        return TypeAdapter(HttpUrl).validate_python(text)
    except ValidationError:
        raise ValueError("must be a URL that starts with https:// or http://") from None


def base_url(text: str) -> str:
    url = web_address(text)
    if url.query or url.fragment or url.username:
        raise ValueError("must have no query, fragment or user name")
    return str(url).rstrip("/")


def browser_url(text: str) -> str:
    url = web_address(text)
    if url.scheme == "http" and not is_loopback(url.host):
        raise ValueError("must be https, unless it is on loopback")
    return base_url(text)


def origin(text: str) -> str:
    if web_address(text).path != "/":
        raise ValueError("must have no path: Frontdesk is served at the root of a host")
    return browser_url(text)


def keycloak_root(url: str) -> str:
    if "/realms/" in url:
        raise ValueError("must be Keycloak's own address, without /realms/...")
    return url


Lower = BeforeValidator(str.lower)
DatabaseUrl = Annotated[str, AfterValidator(normalized_url)]
SecretKey = Annotated[SecretStr, Field(min_length=32)]


def variable_name(field: str) -> str:
    return ("OAUTH_" if field.startswith("keycloak_") else "FRONTDESK_") + field.upper()


class FromEnvironment(BaseModel):
    model_config = ConfigDict(
        frozen=True, alias_generator=variable_name, allow_inf_nan=False, defer_build=True
    )

    def __repr_args__(self) -> list[tuple[str, Any]]:
        return []  # a database URL holds a password

    @classmethod
    def read(cls, environment: Mapping[str, str]) -> Self:
        values = {name: text.strip() for name, text in environment.items() if text.strip()}
        faults = [
            *misspelt(values),
            *load_files(values, list(map(variable_name, cls.model_fields))),
        ]
        try:
            settings = cls.model_validate(values)
        except ValidationError as error:
            unreadable = {fault.partition(FROM_FILE + ":")[0] for fault in faults}
            faults += [describe(e) for e in error.errors() if e["loc"][0] not in unreadable]
        if faults:
            raise SettingsError(faults)
        return settings


class StoreSettings(FromEnvironment):
    """All that the commands which only touch the database need."""

    database_url: DatabaseUrl
    database_listen_url: DatabaseUrl | None = None
    database_pool_size: PositiveInt = 10
    log_level: Annotated[Literal["debug", "info", "warning", "error"], Lower] = "info"


class AgentSettings(FromEnvironment):
    """Where the agent is, and what we accept from it."""

    agent_allow_http: bool = False
    agent_protocol: Annotated[Literal["events", "ag-ui"], Lower] = "events"
    agent: str
    agent_show_details: bool = False
    generated_views: bool = False
    agent_silence_seconds: PositiveFloat = 120
    turn_seconds: PositiveFloat = 15 * 60
    event_bytes: PositiveInt = 2 * MIB
    turn_bytes: PositiveInt = 16 * MIB
    ca_file: FilePath | None = None

    @field_validator("agent")
    @classmethod
    def _address_to_post_to(cls, text: str, info: ValidationInfo) -> str:
        if is_arn(text):
            return invocation_url(text)
        url = web_address(text)
        if url.username:
            raise ValueError("must have no user name: the customer's token authenticates the call")
        if url.scheme == "http" and not (
            is_loopback(url.host) or info.data.get("agent_allow_http")
        ):
            raise ValueError(
                "would send customers' tokens over plain http; "
                "use https, or set FRONTDESK_AGENT_ALLOW_HTTP=true on a private network"
            )
        as_given = info.data.get("agent_protocol") == "ag-ui"
        return str(url) if as_given else invocation_url(str(url))

    @field_validator("ca_file")
    @classmethod
    def _holds_certificates(cls, path: Path) -> Path:
        try:
            ssl.create_default_context(cafile=path)
        except OSError as error:
            raise ValueError(f"is not a readable PEM certificate ({error})") from None
        return path

    def trust(self) -> ssl.SSLContext:
        """The public roots, and the private CA beside them."""
        context = ssl.create_default_context()
        if self.ca_file:
            context.load_verify_locations(self.ca_file)
        return context


class Settings(AgentSettings, StoreSettings):
    public_url: Annotated[str, AfterValidator(origin)]
    secret_key: SecretKey
    previous_secret_key: SecretKey | None = None
    tls_cert: FilePath | None = None
    tls_key: Annotated[FilePath | None, Field(validate_default=True)] = None
    metrics_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    brand: Annotated[Brand, BeforeValidator(read_brand), Field(alias="FRONTDESK_BRAND_FILE")] = (
        Brand()
    )

    keycloak_base_url: Annotated[str, AfterValidator(browser_url), AfterValidator(keycloak_root)]
    keycloak_internal_url: (
        Annotated[str, AfterValidator(base_url), AfterValidator(keycloak_root)] | None
    ) = None
    keycloak_realm: str
    keycloak_client_id: str
    keycloak_client_secret: SecretStr

    refresh_margin_seconds: PositiveFloat = 120
    login_idle_seconds: PositiveFloat = 30 * 60
    login_seconds: PositiveFloat = 10 * 60 * 60
    fresh_login_seconds: PositiveFloat = 5 * 60

    prompt_characters: PositiveInt = 16_000
    request_bytes: PositiveInt = MIB // 4
    turns_per_minute: PositiveInt = 60
    turns_at_once: PositiveInt = 5
    lease_seconds: Annotated[float, Field(ge=2)] = 8
    shutdown_grace_seconds: Annotated[float, Field(ge=0)] = 20

    @field_validator("tls_key")
    @classmethod
    def _pairs_with_the_certificate(cls, key: Path | None, info: ValidationInfo) -> Path | None:
        if "tls_cert" not in info.data:
            return key  # the certificate's own fault is reported
        if (info.data["tls_cert"] is None) != (key is None):
            raise ValueError("and FRONTDESK_TLS_CERT must be set together")
        if key:
            try:
                ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(info.data["tls_cert"], key)
            except OSError as error:
                raise ValueError(f"does not load with FRONTDESK_TLS_CERT ({error})") from None
        return key

    @property
    def https(self) -> bool:
        return self.public_url.startswith("https:")


SECRETS = {"SECRET_KEY", "CLIENT_SECRET", "DATABASE_URL", "DATABASE_LISTEN_URL"}


def load_files(values: dict[str, str], names: list[str]) -> Iterator[str]:
    """Replace each secret's NAME_FILE by NAME, with the file's text. Yields the faults."""
    for name in names:
        if not name.endswith(tuple(SECRETS)) or not (path := values.get(name + FROM_FILE)):
            continue
        if name in values:
            yield f"{name}{FROM_FILE}: and {name} are both set; keep one"
            continue
        try:
            if text := Path(path).read_text("utf-8-sig").strip():
                values[name] = text
            else:
                yield f"{name}{FROM_FILE}: {path} is empty"
        except (OSError, UnicodeError) as error:
            yield f"{name}{FROM_FILE}: cannot be read ({error})"


def misspelt(values: Mapping[str, str]) -> Iterator[str]:
    """A misspelt name would leave a default in force, silently."""
    known = [field.alias or variable_name(name) for name, field in Settings.model_fields.items()]
    known += [name + FROM_FILE for name in known if name.endswith(tuple(SECRETS))]
    for name in sorted(values.keys() - known):
        if not name.upper().startswith(("FRONTDESK_", "OAUTH_KEYCLOAK_")) or OTHERS.search(name):
            continue
        if meant := get_close_matches(name.upper().removesuffix(FROM_FILE), known, 1, cutoff=0.93):
            yield f"{name}: is not a setting; did you mean {meant[0]}?"
        else:
            logging.getLogger(__name__).warning("%s is not a setting, and is ignored.", name)


def describe(error: Mapping[str, Any]) -> str:
    name = str(error["loc"][0])
    name = name if name.isupper() else variable_name(name)
    match error["type"]:
        case "missing":
            return f"{name}: is required"
        case "too_short":
            return f"{name}: needs 32 characters or more; try `openssl rand -hex 32`"
        case _:
            return f"{name}: {error['msg'].removeprefix('Value error, ')}"
