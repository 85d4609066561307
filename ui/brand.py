"""The operator's look and words, from one TOML file."""

import tomllib
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, FilePath, ValidationError

from ui.language import CODES

Colour = Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")]


def known_language(code: str) -> str:
    if code not in CODES:
        raise ValueError(f"there is no language {code!r}, only {', '.join(sorted(CODES))}")
    return code


class Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)


class Starter(Strict):
    label: Annotated[str, Field(min_length=1)]
    message: str | None = None


class Wording(Strict):
    welcome: str | None = None
    disclaimer: str | None = None
    starters: tuple[Starter, ...] | None = None


class Brand(Wording):
    name: Annotated[str, Field(min_length=1)] = "Frontdesk"
    logo: FilePath | None = None
    colour: Colour = "#1d4ed8"
    dark_colour: Colour = "#8ab4ff"
    languages: dict[Annotated[str, AfterValidator(known_language)], Wording] = {}

    def wording(self, language: str) -> dict[str, Any]:
        """What the operator wrote for this language, over what they wrote for all."""
        general = self.model_dump(include=set(Wording.model_fields), exclude_none=True)
        return general | self.languages.get(language, Wording()).model_dump(exclude_none=True)


def read_brand(name: str) -> Brand:
    path = Path(name)
    try:
        values = tomllib.loads(path.read_text("utf-8-sig"))
        if isinstance(logo := values.get("logo"), str):
            values["logo"] = path.parent / logo
        return Brand.model_validate(values)
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise ValueError(f"{path}: {'; '.join(faults)}") from None
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise ValueError(f"{path} is not a readable UTF-8 TOML file ({error})") from None
