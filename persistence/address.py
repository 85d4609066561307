"""Database URLs as people paste them."""

from pathlib import Path
from urllib.parse import parse_qsl, urlencode, urlsplit

SQLITE = "sqlite:///"
# asyncpg would pass any other option to the server as a setting, which refuses the connection.
CLIENT_ONLY_OPTIONS = {"connect_timeout", "pgbouncer", "schema"}


def normalized_url(text: str) -> str:
    """A libpq `postgresql://` URL, or `sqlite:///` and an absolute path."""
    scheme, _, rest = text.partition("://")
    match scheme.lower().partition("+")[0]:
        case "postgres" | "postgresql":
            return libpq_url(rest)
        case "sqlite" if rest.startswith("/") and rest[1:] not in ("", ":memory:"):
            return f"{SQLITE}{Path(rest[1:]).expanduser().resolve()}"
        case _:
            raise ValueError("must be postgresql://USER:PASSWORD@HOST/NAME or sqlite:///FILE")


def libpq_url(rest: str) -> str:
    address, _, query = rest.partition("?")
    try:
        url = urlsplit(f"postgresql://{address}")
        if url.netloc.count("@") > 1 or "@" in url.path + url.fragment:
            raise ValueError
        _ = "," in url.netloc or url.port
    except ValueError:
        raise ValueError(
            "has a bad host or port; in a password, write @ / # ? as %40 %2F %23 %3F"
        ) from None
    options = [
        ("sslmode" if name == "ssl" else name, value)
        for name, value in parse_qsl(query)
        if name not in CLIENT_ONLY_OPTIONS
    ]
    return f"postgresql://{address.rstrip('/')}" + (f"?{urlencode(options)}" if options else "")


def sqlite_file(url: str) -> Path | None:
    return Path(url.removeprefix(SQLITE)) if url.startswith(SQLITE) else None
