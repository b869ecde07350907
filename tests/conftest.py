from contextlib import closing

import pytest
from hypothesis import HealthCheck, settings

from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.settings import Settings
from tests.support import desktop as desktops
from tests.support.browser import chromium
from tests.support.cli import Deskstream
from tests.support.model_server import model_server
from tests.support.servers import kafka_broker
from tests.support.stages import Stages
from tests.support.sway import Sway

quick = settings(deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
settings.register_profile("quick", quick, max_examples=25)
settings.register_profile("long", quick, max_examples=300, derandomize=False)
settings.load_profile("quick")

SLOWEST = ("model", "capture", "forget", "runners", "replay", "team", "team_security", "faults")
SLOWEST += ("page", "page_team", "search", "delegation", "navigator")


def pytest_collection_modifyitems(items):
    """The long files start first, so that none runs alone at the end."""
    order = {f"test_{name}": place for place, name in enumerate(SLOWEST)}
    items.sort(key=lambda item: order.get(item.path.stem, len(order)))


@pytest.fixture(scope="session")
def store(tmp_path_factory):
    """A process can have only one embedded store."""
    with closing(ClickHouse(Settings(home=tmp_path_factory.mktemp("store")))) as clickhouse:
        yield clickhouse


@pytest.fixture
def stages(store):
    return Stages(store)


@pytest.fixture
def deskstream(tmp_path):
    return Deskstream(tmp_path / "home")


@pytest.fixture
def kafka(tmp_path):
    with kafka_broker(tmp_path / "broker") as (address, _):
        yield address


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def model():
    with model_server() as server:
        yield server


@pytest.fixture
def desktop():
    with desktops.desktop() as running:
        yield running


@pytest.fixture
def sway():
    with desktops.desktop(Sway) as running:
        yield running


@pytest.fixture(params=["desktop", "sway"])
def any_desktop(request, monkeypatch):
    """X11 and Wayland in turn, also for this process."""
    running = request.getfixturevalue(request.param)
    monkeypatch.delenv("SWAYSOCK", raising=False)
    for name, value in running.variables.items():
        monkeypatch.setenv(name, value)
    return running
