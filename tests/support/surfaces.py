"""A2UI events for scripted agents, and the makers' own examples from their npm packages."""

import shutil
import subprocess
from pathlib import Path

from filelock import FileLock

from tests.support.programs import CACHE, unavailable

FRONTEND = Path(__file__).parents[2] / "frontend"
NPM_CI = ["npm", "--prefix", "frontend", "ci", "--no-audit", "--no-fund"]


def from_npm(path):
    wanted = FRONTEND / "node_modules" / path
    CACHE.mkdir(parents=True, exist_ok=True)
    with FileLock(CACHE / "npm.lock"):
        if not wanted.exists() and shutil.which("npm"):
            subprocess.run(NPM_CI, cwd=FRONTEND.parent, capture_output=True)
    if not wanted.exists():
        unavailable(f"{path} is missing. Install Node, and run: {' '.join(NPM_CI)}")
    return wanted


def operation(name, surface="form", **members):
    return {"version": "v0.9", name: {"surfaceId": surface, **members}}


def create(surface="form"):
    return operation("createSurface", surface, catalogId="basic")


def put(*components, surface="form"):
    return operation("updateComponents", surface, components=list(components))


def data(value, path="/", surface="form"):
    return operation("updateDataModel", surface, path=path, value=value)


def a2ui(*operations, **more):
    return {"type": "a2ui", "operations": list(operations), **more}


def part(id, kind, **properties):
    return {"id": id, "component": kind, **properties}


def at(path):
    return {"path": path}


def button(id, caption, /, **context):
    action = {"event": {"name": id, "context": context}}
    return [
        part(id, "Button", child=f"{id}-text", action=action),
        part(f"{id}-text", "Text", text=caption),
    ]


ENOUGH = {"call": "numeric", "args": {"value": at("/amount"), "min": 1000}}
TERMS = [{"label": "Two years", "value": "24"}, {"label": "Three years", "value": "36"}]
FORM = [
    part("root", "Column", children=["rate", "amount", "term", "notes", "apply", "leave"]),
    part("rate", "Text", text=at("/rate")),
    part(
        "amount",
        "TextField",
        label="Amount",
        value=at("/amount"),
        checks=[{"condition": ENOUGH, "message": "At least 1,000."}],
    ),
    part("term", "ChoicePicker", label="Term", value=at("/term"), options=TERMS),
    part("notes", "TextField", label="Notes to self", value=at("/notes")),
    *button("apply", "Apply", amount=at("/amount"), term=at("/term"), rate=at("/rate")),
    *button("leave", "Not now"),
]
FORM_OPERATIONS = [create(), data({"rate": "7.5%", "amount": "", "term": []}), put(*FORM)]
