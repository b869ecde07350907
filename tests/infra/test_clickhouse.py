import subprocess
import sys
from contextlib import closing
from xml.etree import ElementTree

import pytest

from deskstream.infra.clickhouse import SETTINGS, ClickHouse
from deskstream.infra.settings import Settings
from deskstream.infra.team_setup import CLICKHOUSE_USERS
from deskstream.schemas.results import RESULT_TYPES
from deskstream.streams.sink import table_of
from tests.support.events import focus
from tests.support.servers import clickhouse_server


@pytest.mark.parametrize("kind", RESULT_TYPES)
def test_each_table_has_the_fields_of_its_struct(store, kind):
    sql = "SELECT name FROM system.columns WHERE table = {t:String} AND default_kind = ''"
    columns = store.raw(sql, {"t": table_of(kind)}, "TSV").decode().split()
    assert sorted(columns) == sorted(kind.__struct_fields__)


def test_migrations_can_run_again_and_a_newer_store_is_refused(deskstream):
    def alter(sql):
        code = "import chdb, sys; chdb.connect(sys.argv[1]).query(sys.argv[2])"
        subprocess.run(
            [sys.executable, "-c", code, deskstream.home / "clickhouse", sql], check=True
        )

    deskstream.ingest([focus(0, 1)])
    alter("TRUNCATE deskstream.migrations")
    assert deskstream.value("SELECT sum(seconds) FROM activity") == 60

    alter("INSERT INTO deskstream.migrations VALUES ('9999_later.sql')")
    assert "newer deskstream" in deskstream.run("report", status=1).stderr


def test_a_statement_can_name_more_than_fits_into_a_url(tmp_path):
    ids = [f"{number:0100}" for number in range(12_000)]
    with (
        clickhouse_server(tmp_path / "server") as url,
        closing(ClickHouse(Settings(home=tmp_path, clickhouse=url))) as store,
    ):
        store.execute("CREATE TABLE ids ENGINE = Memory AS SELECT '' AS id WHERE 0")
        store.execute("INSERT INTO ids SELECT arrayJoin({ids:Array(String)})", {"ids": ids})
        assert store.documents(int, "SELECT count() FROM ids") == [len(ids)]


def test_a_server_is_set_to_take_the_longest_query(store):
    users = ElementTree.fromstring(CLICKHOUSE_USERS.format(service="service", digest=""))
    limits = {setting.tag: int(setting.text) for setting in users.find("profiles/default")}
    known = store.documents(str, "SELECT toJSONString(name) FROM system.settings")
    assert limits.keys() <= set(known)
    assert limits["http_max_field_value_size"] >= SETTINGS["max_query_size"]
