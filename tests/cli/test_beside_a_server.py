"""The commands as real processes, while customers have tabs open."""

import pytest

from tests.support.agent import Hold, chunk
from tests.support.processes import frontdesk
from tests.support.waiting import until


def was_told(tab, kind):
    tab.until(lambda: any(told["frontdesk"] == kind for told in tab.told))


def imported(result):
    lines = [line for line in result.stderr.splitlines() if line.startswith("import time:")]
    return {line.rpartition("|")[2].strip() for line in lines}


def test_help_loads_nothing_heavy():
    result = frontdesk("purge", "--help", settings={"PYTHONPROFILEIMPORTTIME": 1})

    assert "Example: frontdesk purge" in result.stdout
    assert imported(result) & {"typer", "chainlit", "sqlalchemy", "httpx"} == {"typer"}


@pytest.mark.parametrize("on_sqlite", [False, True])
def test_erase_ends_a_running_turn_and_closes_the_tab(request, visitor, tmp_path, on_sqlite):
    if on_sqlite:
        url = f"sqlite:///{tmp_path}/chat.db"
        site = request.getfixturevalue("site_with")(FRONTDESK_DATABASE_URL=url)
    else:
        site = request.getfixturevalue("site")
    site.agent.on("my salary is 4321", chunk("One moment"), Hold())
    alice = visitor(site).sign_in("alice")
    (tab := alice.tab()).send("my salary is 4321")
    tab.until(lambda: tab.text)
    only_database = {"FRONTDESK_DATABASE_URL": site.settings["FRONTDESK_DATABASE_URL"]}

    result = frontdesk(
        "erase", "alice", "--yes", settings=only_database | {"PYTHONPROFILEIMPORTTIME": 1}
    )

    assert (result.returncode, result.stdout) == (0, f"{tab.thread_id}\n")
    assert imported(result) & {"sqlalchemy", "chainlit"} == {"sqlalchemy"}
    tab.wait_until_closed()
    assert alice.http.get("/user").status_code == 401
    until(lambda: site.agent.calls[0].hung_up)
    files = b"".join(file.read_bytes() for file in tmp_path.glob("chat.db*"))
    assert "my salary" not in (files.decode("latin-1") if on_sqlite else site.dump())


def test_purge_tells_a_tab_that_its_thread_is_gone(site, alice, command):
    tab = alice.tab().ask("Hello")
    site.sql("update frontdesk_threads set active_at = now() - interval '2 days'")

    command("purge", "--older-than", "36h", "--yes", settings=site.settings)

    was_told(tab, "gone")


def test_sign_out_ends_every_login_and_says_if_keycloak_refused(site, alice, bob, visitor):
    tabs = alice.tab(), visitor(site).sign_in("alice").tab()
    wrong_secret = site.settings | {"OAUTH_KEYCLOAK_CLIENT_SECRET": "wrong"}

    result = frontdesk("sign-out", "alice", settings=wrong_secret)

    assert result.returncode == 1
    assert "Ended 2 logins" in result.stderr
    assert "2 Keycloak sessions could not be ended" in result.stderr
    for tab in tabs:
        was_told(tab, "login_ended")
    assert bob.http.get("/user").status_code == 200


@pytest.mark.parametrize("arguments", [["sign-out"], ["erase", "--yes"]])
def test_sessions_end_in_the_real_keycloak(keycloak_site, keycloak, visitor, arguments):
    casey = keycloak.add_user()
    visitor(keycloak_site).sign_in(casey.username, casey.password)
    assert keycloak.sessions(casey.id)

    result = frontdesk(*arguments, casey.username, settings=keycloak_site.settings)

    assert result.returncode == 0 and "Ended 1 Keycloak session." in result.stderr
    assert keycloak.sessions(casey.id) == []
