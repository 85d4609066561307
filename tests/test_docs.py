"""The docs say what the code does. `python -m tests.test_docs` rewrites the JSON Schema."""

import json
import re
from pathlib import Path

import jsonschema
import pytest

from agent.events.models import EVENT
from settings import Settings
from tests.support.agent import choices, chunk, offer

ROOT = Path(__file__).parent.parent
SCHEMA = ROOT / "docs/events.schema.json"
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_published_schema_is_the_models_and_takes_real_events():
    published = json.loads(SCHEMA.read_text())
    assert published == EVENT.json_schema()
    for event in (chunk("Hi"), offer(), choices("a", {"label": "b", "value": 2})):
        jsonschema.validate(event, published)


def test_every_setting_is_listed_with_its_default():
    page = (ROOT / "docs/configuration.md").read_text()
    for field in Settings.model_fields.values():
        [row] = re.findall(rf"^\|[^|]*`{field.alias}`.*", page, re.MULTILINE)
        if isinstance(field.default, int | str):
            assert str(field.default).lower() == row.split("|")[2].strip(" `"), row


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_files_and_tests_that_a_page_names_exist(page):
    text = page.read_text()
    for target in re.findall(r"\]\((?!http)([^)#]+)", text):
        assert (page.parent / target).exists(), target
    tests = "".join(file.read_text() for file in (ROOT / "tests").rglob("test_*.py"))
    for name in re.findall(r"`(test_\w+)`", text):
        assert f"def {name}(" in tests, name


if __name__ == "__main__":
    SCHEMA.write_text(json.dumps(EVENT.json_schema(), indent=2) + "\n")
