"""No Docker engine is at hand, so the file is checked, and its broker's settings are run."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from confluent_kafka.admin import AdminClient

from deskstream.infra.ports import free_port
from tests.support import conda
from tests.support.servers import kafka_node
from tests.support.team import Team

ROOT = Path(__file__).parents[2]


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


def test_the_file_is_valid_pinned_and_has_what_setup_makes(team):
    project = team.operator.home
    shutil.copy(ROOT / "docker-compose.yml", project)
    shutil.copytree(ROOT / "infra", project / "infra")
    command = [
        conda.program("docker-compose", "docker-compose=5.5.1"),
        "config",
        "--format",
        "json",
    ]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True, check=True)
    config = json.loads(done.stdout)

    assert config["services"].keys() == {"kafka", "clickhouse", "worker", "web"}
    for name, service in config["services"].items():
        assert service["healthcheck"]["test"] and service["volumes"]
        assert "build" in service or re.search(r":\d+\.\d+", service["image"]), name
        mounted = {Path("/run/secrets", s.get("target", s["source"])) for s in service["secrets"]}
        for volume in (v for v in service["volumes"] if v["type"] == "bind"):
            ElementTree.parse(volume["source"])
            service["files"] = service.get("files", "") + Path(volume["source"]).read_text()
        assert set(map(Path, re.findall(r"/run/secrets/[\w.-]+", json.dumps(service)))) <= mounted
    assert "ports" not in config["services"]["worker"], "or it could not be scaled"
    assert all(Path(secret["file"]).is_file() for secret in config["secrets"].values())


def test_each_team_has_its_own_secrets_and_keeps_them(team, tmp_path):
    other = Team(tmp_path / "other")
    assert not set(team.server.values()) & set(other.server.values()) - {"deskstream"}
    assert (team.operator.home / "team").stat().st_mode & 0o077 == 0
    assert "has a team" in team.operator.run("setup", "--host", "new", status=1).stderr
    assert "--host" in team.desktop().run("setup", "--host", "a\nb=c", status=1).stderr


def test_a_real_broker_starts_from_the_settings_for_its_container(team, tmp_path):
    properties = (team.operator.home / "team/kafka-compose.properties").read_text()
    inner = f"localhost:{free_port()}"
    for in_container, here in (
        ("kafka:19092", inner),
        ("0.0.0.0:19092", inner),
        ("0.0.0.0:", "127.0.0.1:"),
        (":19093", f":{free_port()}"),
        ("/var/lib/kafka/data", "log"),
    ):
        assert in_container in properties
        properties = properties.replace(in_container, here)

    with kafka_node(tmp_path / "node", properties, team.kafka_port):
        for address in team.server["kafka"], inner:
            admin = AdminClient(team.login | {"bootstrap.servers": address})
            assert str(admin.list_topics(timeout=60).brokers[1]) == f"{address}/1"
