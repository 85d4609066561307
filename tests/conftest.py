from contextlib import ExitStack

import pytest
from hypothesis import settings
from playwright.sync_api import sync_playwright

from tests.support.chat import DESKTOP, QUIET, Chat
from tests.support.client import Customer
from tests.support.keycloak import Keycloak
from tests.support.postgres import Postgres
from tests.support.programs import require
from tests.support.site import running_site
from ui import chainlit_root

chainlit_root.prepare()
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Keycloak is slow to start, so one worker gets all the tests that need it."""
    for item in items:
        identity = getattr(item, "callspec", None) and item.callspec.params.get("any_site")
        if "keycloak_server" in item.fixturenames or identity == "keycloak":
            item.add_marker(pytest.mark.xdist_group("keycloak"))


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def keycloak_server():
    with Postgres() as own_postgres, Keycloak(own_postgres) as server:
        yield server


@pytest.fixture
def keycloak(keycloak_server):
    yield keycloak_server
    keycloak_server.reset()


@pytest.fixture(scope="session")
def shared_site(tmp_path_factory, postgres):
    with running_site(tmp_path_factory.mktemp("site"), postgres) as site:
        yield site


@pytest.fixture
def site(shared_site):
    """The app on PostgreSQL, with the demo's sign-in server and a scripted agent."""
    shared_site.reset()
    seen = len(shared_site.app.log)
    yield shared_site
    shared_site.postgres.start()
    assert '"exception"' not in shared_site.app.log[seen:]


@pytest.fixture(scope="session")
def shared_keycloak_site(tmp_path_factory, postgres, keycloak_server):
    folder = tmp_path_factory.mktemp("keycloak-site")
    with running_site(folder, postgres, keycloak=keycloak_server) as site:
        yield site


@pytest.fixture
def keycloak_site(shared_keycloak_site, keycloak):
    """The same over HTTPS, with the real Keycloak and the settings of docker-compose.yml."""
    shared_keycloak_site.reset()
    return shared_keycloak_site


@pytest.fixture(params=["demo", "keycloak"])
def any_site(request):
    return request.getfixturevalue("site" if request.param == "demo" else "keycloak_site")


@pytest.fixture
def site_with(tmp_path, postgres):
    """Start a site of the test's own, with other settings."""
    with ExitStack() as stack:
        yield lambda **changes: stack.enter_context(running_site(tmp_path, postgres, **changes))


@pytest.fixture
def agent(site):
    return site.agent


@pytest.fixture
def visitor():
    """Make a customer with no browser, not yet signed in."""
    with ExitStack() as stack:
        yield lambda *where: stack.enter_context(Customer(*where))


@pytest.fixture
def alice(site, visitor):
    return visitor(site).sign_in("alice")


@pytest.fixture
def bob(site, visitor):
    return visitor(site).sign_in("bob")


@pytest.fixture(scope="module")  # not longer: Playwright's loop would block the async tests
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=require("chromium"), args=QUIET)


@pytest.fixture
def open_browser(browser):
    """Open a browser profile of its own at a site's address. Any script error fails the test."""
    contexts, errors = [], []

    def open_at(url, **options):
        contexts.append(browser.new_context(**DESKTOP | {"ignore_https_errors": True} | options))
        contexts[-1].on("weberror", lambda event: errors.append(event.error))
        return Chat(contexts[-1].new_page(), url)

    yield open_at
    for context in contexts:
        context.close()
    assert not errors


@pytest.fixture
def chat(site, open_browser):
    return open_browser(site.url).sign_in()
