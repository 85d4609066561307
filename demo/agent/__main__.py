"""`python -m demo.agent` serves the sample agent, set up by SAMPLE_AGENT_* variables."""

import sys
from pathlib import Path

import uvicorn
from pydantic import Field, FilePath, HttpUrl, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from demo.agent.web import create_app

PREFIX = "SAMPLE_AGENT_"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    issuer: str
    jwks_url: HttpUrl
    audience: str
    data_dir: Path
    ca_file: FilePath | None = None
    host: str = "127.0.0.1"
    port: int = Field(default=8080, ge=1, le=65535)


def main() -> None:
    try:
        settings = Settings()
    except ValidationError as error:
        faults = (f"{PREFIX}{f['loc'][0]}".upper() + f": {f['msg']}" for f in error.errors())
        sys.exit("\n".join(faults))
    app = create_app(
        issuer=settings.issuer,
        jwks_url=str(settings.jwks_url),
        audience=settings.audience,
        data_dir=settings.data_dir,
        ca_file=settings.ca_file,
    )
    uvicorn.run(app, host=settings.host, port=settings.port)


if __name__ == "__main__":
    main()
