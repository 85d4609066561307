import json

import pytest

from conversation.entries import Text
from tests.cli.records import decision, receipt_of, receipts

NEW_KEY = "the key after a rotation"


@pytest.fixture
def verify(command, tmp_path):
    """Check a page with a key file, and no settings."""

    def run(page, keys=None):
        (tmp_path / "receipt.html").write_bytes(page if isinstance(page, bytes) else page.encode())
        keys = {"keys": [receipts().public_key]} if keys is None else keys
        (tmp_path / "keys.json").write_text(json.dumps(keys))
        return command("verify", tmp_path / "receipt.html", "--key", tmp_path / "keys.json")

    return run


def test_a_receipt_verifies_with_the_public_key_alone(verify):
    decided = decision()

    for keys in (None, receipts().public_key):
        result = verify(receipt_of(decided), keys)
        assert result.returncode == 0
        for fact in ("is genuine", "Take this loan?", "Alice Kim", "$867.57", str(decided.id)):
            assert fact in result.stdout


def test_a_receipt_verifies_from_the_database_after_a_rotation(records, command, tmp_path):
    (file := tmp_path / "receipt.html").write_text(receipt_of(decision()), "utf-8")
    assert "not signed by any" in command("verify", file).stderr

    records.do(lambda store: store.decisions.remember_key(receipts().public_key))
    records.do(lambda store: store.decisions.remember_key(receipts(NEW_KEY).public_key))

    assert command("verify", file).returncode == 0


def test_a_receipt_that_windows_saved_again_verifies(verify):
    assert verify(receipt_of(decision()).replace("\n", "\r\n").encode("utf-8-sig")).returncode == 0


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda page: page.replace("867.57", "867.51", 1), "readable part was changed"),
        (lambda page: page.replace(".eyJk", ".eyJj"), "does not match its record"),
        (lambda page: receipt_of(decision(), NEW_KEY), "not signed by any"),
        (lambda page: "<p>Hello</p>", "no signature"),
        (lambda page: b"%PDF\xff\xfe", "not UTF-8"),
    ],
)
def test_anything_else_is_refused_and_not_shown(verify, spoil, reason):
    result = verify(spoil(receipt_of(decision())))

    assert (result.returncode, result.stdout) == (1, "")
    assert reason in result.stderr


@pytest.mark.parametrize("keys", [{}, [], "text", 7, {"keys": [{"kty": "RSA"}]}, {"keys": [None]}])
def test_a_bad_key_file_is_blamed_and_not_the_receipt(verify, keys):
    assert "keys.json must be" in verify(receipt_of(decision()), keys).stderr


def test_recorded_text_cannot_drive_the_terminal(verify):
    shown = (Text(text="[bold red]7%[/]\x1b[2J\x9b\u202e\rAnswer        Decline"),)
    page = receipt_of(decision(customer_name="Al\nAnswer        Decline", shown=shown))

    lines = verify(page).stdout.split("\n")

    assert r"  > [bold red]7%[/]\x1b[2J\x9b\u202e" in lines
    assert [line for line in lines if line.startswith("Answer")] == ["Answer        Accept"]
