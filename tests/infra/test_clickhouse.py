import subprocess
import sys

import pytest

from deskstream.schemas.results import RESULT_TYPES
from deskstream.streams.sink import table_of
from tests.support.events import focus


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
