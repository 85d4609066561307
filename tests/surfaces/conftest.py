import pytest

from tests.support.site import running_site


@pytest.fixture(scope="session")
def shared_site_with_views(tmp_path_factory, postgres):
    folder = tmp_path_factory.mktemp("views")
    with running_site(folder, postgres, FRONTDESK_GENERATED_VIEWS="true") as site:
        yield site


@pytest.fixture
def views_site(shared_site_with_views):
    shared_site_with_views.reset()
    yield shared_site_with_views
    assert '"exception"' not in shared_site_with_views.app.log
