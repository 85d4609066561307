import pytest
import trustme

from settings import Settings, SettingsError

GOOD = {
    "FRONTDESK_AGENT": "https://agent.example",
    "FRONTDESK_DATABASE_URL": "postgresql://app:hunter2@db/chat",
    "FRONTDESK_PUBLIC_URL": "https://chat.example",
    "FRONTDESK_SECRET_KEY": "k" * 32,
    "OAUTH_KEYCLOAK_BASE_URL": "https://id.example",
    "OAUTH_KEYCLOAK_REALM": "bank",
    "OAUTH_KEYCLOAK_CLIENT_ID": "frontdesk",
    "OAUTH_KEYCLOAK_CLIENT_SECRET": "hunter2",
}


def faults(**changes):
    with pytest.raises(SettingsError) as error:
        Settings.read(GOOD | changes)
    return [line.strip() for line in str(error.value).splitlines()[1:]]


def test_all_that_is_missing_is_named_at_once():
    assert sorted(faults(**dict.fromkeys(GOOD, " "))) == sorted(f"{n}: is required" for n in GOOD)


@pytest.mark.parametrize(
    ("name", "typed", "field", "meant"),
    [
        (
            "FRONTDESK_AGENT",
            " HTTPS://Agent.Example/\r\n",
            "agent",
            "https://agent.example/invocations",
        ),
        (
            "FRONTDESK_AGENT",
            "http://[::1]:8/a/invocations/",
            "agent",
            "http://[::1]:8/a/invocations",
        ),
        ("FRONTDESK_PUBLIC_URL", "https://Chat.Example:443/", "public_url", "https://chat.example"),
        ("FRONTDESK_AGENT_PROTOCOL", "Events", "agent_protocol", "events"),
        ("FRONTDESK_AGENT_ALLOW_HTTP", "TRUE", "agent_allow_http", True),
        (
            "OAUTH_KEYCLOAK_BASE_URL",
            "https://id.example/auth/",
            "keycloak_base_url",
            "https://id.example/auth",
        ),
        (
            "FRONTDESK_DATABASE_URL",
            "postgres://a:p%40@db/x",
            "database_url",
            "postgresql://a:p%40@db/x",
        ),
        (
            "FRONTDESK_DATABASE_URL",
            "PostgreSQL+asyncpg://db/x?sslmode=require&connect_timeout=5",
            "database_url",
            "postgresql://db/x?sslmode=require",
        ),
        (
            "FRONTDESK_DATABASE_URL",
            "sqlite+aiosqlite:////data/a.db",
            "database_url",
            "sqlite:////data/a.db",
        ),
    ],
)
def test_values_are_taken_as_people_type_them(name, typed, field, meant):
    assert getattr(Settings.read(GOOD | {name: typed}), field) == meant


@pytest.mark.parametrize(
    ("name", "value", "hint"),
    [
        ("FRONTDESK_AGENT", "http://agent:8080", "FRONTDESK_AGENT_ALLOW_HTTP"),
        ("FRONTDESK_AGENT", "localhost:8080", "starts with https://"),
        ("FRONTDESK_AGENT", "arn:aws:lambda:eu-west-1:1:function/x", "must look like"),
        ("FRONTDESK_PUBLIC_URL", "http://chat.example", "must be https"),
        ("FRONTDESK_PUBLIC_URL", "https://bank.example/chat", "no path"),
        ("FRONTDESK_DATABASE_URL", "mysql://app:hunter2@db/x", "postgresql://"),
        ("FRONTDESK_DATABASE_URL", "postgres://app:hunter2#/@db/x", "%23"),
        ("FRONTDESK_DATABASE_URL", "sqlite:///:memory:", "sqlite:///FILE"),
        ("FRONTDESK_SECRET_KEY", "hunter2", "32 characters"),
        ("FRONTDESK_TURNS_AT_ONCE", "many", "integer"),
        ("FRONTDESK_TURN_SECONDS", "nan", "finite"),
        ("FRONTDESK_CA_FILE", __file__, "PEM"),
        ("FRONTDESK_BRAND_FILE", "missing.toml", "missing.toml"),
        ("FRONTDESK_TLS_CERT_FILE", "cert.pem", "did you mean FRONTDESK_TLS_CERT?"),
        ("FRONTDESK_TURN_PER_MINUTE", "5", "did you mean FRONTDESK_TURNS_PER_MINUTE"),
        ("OAUTH_KEYCLOAK_BASE_URL", "https://id.example/realms/bank", "without /realms"),
    ],
)
def test_a_wrong_value_is_named_with_its_fix_and_no_secret(name, value, hint):
    [fault] = faults(**{name: value})
    assert fault.startswith(f"{name}:")
    assert hint in fault
    assert "hunter2" not in fault


def test_a_secret_is_read_from_a_file_saved_on_windows(tmp_path):
    (file := tmp_path / "key").write_bytes(b"\xef\xbb\xbf" + b"s" * 32 + b"\r\n")
    from_file = {"FRONTDESK_SECRET_KEY": "", "FRONTDESK_SECRET_KEY_FILE": str(file)}
    assert Settings.read(GOOD | from_file).secret_key.get_secret_value() == "s" * 32
    file.write_text("\n")
    assert faults(**from_file) == [f"FRONTDESK_SECRET_KEY_FILE: {file} is empty"]


def test_a_certificate_needs_its_own_key(tmp_path):
    authority = trustme.CA()
    authority.issue_cert("a").cert_chain_pems[0].write_to_path(cert := str(tmp_path / "cert"))
    authority.issue_cert("b").private_key_pem.write_to_path(key := str(tmp_path / "key"))
    assert "must be set together" in faults(FRONTDESK_TLS_CERT=cert)[0]
    assert "does not load" in faults(FRONTDESK_TLS_CERT=cert, FRONTDESK_TLS_KEY=key)[0]


def test_settings_do_not_print_their_secrets():
    assert "hunter2" not in f"{Settings.read(GOOD)!r} {Settings.read(GOOD)}"


def test_an_unknown_name_is_warned_of_unless_kubernetes_set_it(caplog):
    Settings.read(GOOD | {"FRONTDESK_PROTOCOL": "ag-ui", "FRONTDESK_SERVICE_HOST": "10.0.0.1"})
    assert caplog.messages == ["FRONTDESK_PROTOCOL is not a setting, and is ignored."]
