import pytest
from starlette.testclient import TestClient

from memlore.web.server import create_app
from memlore.web.site import Site


@pytest.fixture(autouse=True)
def no_model(home, monkeypatch):
    monkeypatch.setenv("MEMLORE_MODEL", str(home / "no-model"))


@pytest.fixture
def site(memory, project, warnings):
    opened = Site(project, warnings.append, lambda root: [])
    yield opened
    opened.close()


@pytest.fixture
def stranger(site):
    """A browser that has not been given the token."""
    with TestClient(create_app(site, "secret-token", 7000), base_url="http://127.0.0.1:7000") as client:
        yield client


@pytest.fixture
def web(stranger):
    stranger.get("/static/icon.svg?token=secret-token")
    return stranger
