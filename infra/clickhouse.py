"""ClickHouse, embedded or over HTTP, behind one small interface."""

import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache, cached_property
from importlib import resources
from importlib.util import find_spec
from typing import Any, TypeVar
from urllib.parse import urlsplit

import clickhouse_connect
import msgspec
from clickhouse_connect.driver import Client
from clickhouse_connect.driver.exceptions import ClickHouseError, OperationalError

from deskstream.infra.engine_config import engine_config
from deskstream.infra.errors import Problem, Unavailable
from deskstream.infra.settings import Settings

DATABASE = "deskstream"
SETTINGS: dict[str, Any] = {
    "async_insert": 0,
    "date_time_input_format": "best_effort",
    "date_time_output_format": "iso",
    "precise_float_parsing": 1,
    "output_format_json_quote_64bit_integers": 0,
    "output_format_json_escape_forward_slashes": 0,
    "output_format_json_named_tuples_as_objects": 1,
    # Batches are small, and a second thread would cost more than it saves.
    "input_format_parallel_parsing": 0,
    "output_format_parallel_formatting": 0,
    "max_block_size": 4096,  # rows are wide, and a block is held several times over
    "max_query_size": 16 << 20,  # a batch can name thousands of people
    "session_timezone": "UTC",
}
MAX_QUERY_SECONDS = 120
MAX_RESULT_BYTES = 256 << 20
READ_ONLY = {
    "max_execution_time": MAX_QUERY_SECONDS,
    "max_result_bytes": MAX_RESULT_BYTES,
    "max_memory_usage": 4 << 30,
    "output_format_pretty_max_rows": 1_000_000,
    "output_format_pretty_row_numbers": 0,
    "output_format_pretty_fallback_to_vertical": 1,
    "output_format_pretty_max_column_name_width_cut_to": 0,
    "output_format_pretty_display_footer_column_names": 0,
}

_READS = re.compile(r"\(*(SELECT|WITH|SHOW|DESCRIBE|EXPLAIN|EXISTS)\b")
# `readonly` does not stop the embedded engine from reading or writing files in these ways.
_FILES = re.compile(r"\bINTO OUTFILE\b|\b(?:file|catboostEvaluate)\b", re.IGNORECASE)

T = TypeVar("T")
Parameters = Mapping[str, Any]

_encoder = msgspec.json.Encoder()


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind)


def _decode(kind: Any, lines: bytes) -> list[Any]:
    return _decoder(kind).decode_lines(lines)


class ClickHouse:
    """Safe to share between threads. Embedded, the caller must hold the store's lock."""

    def __init__(self, settings: Settings) -> None:
        self._url = settings.clickhouse
        self._settings = settings
        self._reader_lock = threading.Lock()
        address = urlsplit(self._url)
        if self._url and (address.scheme not in ("http", "https") or not address.hostname):
            raise Problem("DESKSTREAM_CLICKHOUSE must be a URL such as http://user:pass@host:8123")
        if not self._url and not find_spec("chdb"):
            raise Problem(
                "the embedded store is missing, as it always is on Windows; join a team with"
                " `deskstream join`, or set DESKSTREAM_CLICKHOUSE"
            )
        self.database = address.path.strip("/") or DATABASE
        if not re.fullmatch(r"\w+", self.database):
            raise Problem("DESKSTREAM_CLICKHOUSE: a database's name takes letters, digits and _")
        self._url = address._replace(path="").geturl()
        self.place = address.netloc.rpartition("@")[2] or "embedded"
        with self._errors():
            self._client = self._connect()
            self._migrate()

    def rows(self, kind: type[T], sql: str, parameters: Parameters | None = None) -> list[T]:
        return _decode(kind, self.raw(sql, parameters, "JSONEachRow"))

    def documents(self, kind: Any, sql: str, parameters: Parameters | None = None) -> list[Any]:
        """Decodes a query's one column, which holds JSON."""
        return _decode(kind, self.raw(sql, parameters, "TSVRaw"))

    def raw(self, sql: str, parameters: Parameters | None, fmt: str) -> bytes:
        with self._errors():
            return self._client.raw_query(sql, dict(parameters or {}), fmt=fmt)

    def insert(self, table: str, rows: Sequence[object]) -> None:
        """All or nothing, and on disk when it returns."""
        if rows:
            with self._errors():
                block = _encoder.encode_lines(rows)
                self._client.raw_insert(table, insert_block=block, fmt="JSONEachRow")

    def execute(self, sql: str, parameters: Parameters | None = None) -> None:
        with self._errors():
            # `command` would put the parameters into the URL, of which a server takes 1 MB.
            self._client.raw_query(sql, dict(parameters or {}))

    def read_only(self, sql: str, fmt: str, login: str = "") -> bytes:
        """Runs one statement that somebody typed, with the rights of `login` if there is one."""
        # The engine's own parser strips comments and literals, and refuses a second statement.
        parse = "SELECT formatQuerySingleLine({sql:String}) AS sql_, normalizeQuery(sql_)"
        statement, shape = msgspec.json.decode(self.raw(parse, {"sql": sql}, "JSONCompactEachRow"))
        if not _READS.match(shape):
            raise Problem("SQL is read-only here; use SELECT, SHOW or DESCRIBE")
        if found := _FILES.search(shape):
            raise Problem(f"SQL cannot touch files here; leave out `{found[0]}`, also as a name")
        if re.search(r" FORMAT \w+( SETTINGS .*)?$", shape):
            raise Problem("leave FORMAT out of the query, and choose one with --format")
        with nullcontext() if self._url else self._reader_lock, self._errors():
            if login:
                statement = f"EXECUTE AS `{login}` {statement}"
            answer = (self._deputy if login else self._reader).raw_query(statement, fmt=fmt)
        if len(answer) > MAX_RESULT_BYTES:  # the engine counts a constant column only once
            raise Problem(f"the result is over the limit of {MAX_RESULT_BYTES >> 20} MB")
        return answer

    def cancel_reads(self) -> None:
        """The embedded engine cannot close while somebody's query runs."""
        if not self._url and self._reader_lock.locked():
            self._client.command("KILL QUERY WHERE Settings['readonly'] = '1' ASYNC")

    def identity(self) -> str:
        """Differs for each store, and after a store is wiped."""
        sql = "SELECT uuid FROM system.databases WHERE name = currentDatabase()"
        return self.raw(sql, None, "TSVRaw").decode()[:8]

    def close(self) -> None:
        for name in self.__dict__.keys() & {"_reader", "_deputy"}:
            getattr(self, name).close()
        self._client.close()

    @cached_property
    def _reader(self) -> Client:
        client = self._connect(READ_ONLY)
        client.database = self.database
        client.set_client_setting("readonly", 1)
        return client

    @cached_property
    def _deputy(self) -> Client:
        """A read-only session cannot act as another user, so that user's own role is read-only."""
        client = self._connect(READ_ONLY)
        client.database = self.database
        return client

    def _connect(self, more: Parameters | None = None) -> Client:
        settings = {**SETTINGS, **(more or {})}
        if self._url:
            address, server = urlsplit(self._url), self._settings.server
            return clickhouse_connect.get_client(
                dsn=self._url,
                password=server.clickhouse_password if server and not address.password else "",
                interface=address.scheme,
                settings=settings,
                autogenerate_session_id=False,
                form_encode_query_params=True,
            )
        folder = self._settings.folder("clickhouse")
        options = {"config-file": engine_config(folder)}
        return clickhouse_connect.get_client(
            interface="chdb", path=str(folder), settings=settings, chdb_options=options
        )

    def _migrate(self) -> None:
        """Every statement can run twice, so a crash or a second worker does no harm."""
        client = self._client
        done = set()
        if client.command(f"EXISTS TABLE {self.database}.migrations"):
            names = client.query(f"SELECT name FROM {self.database}.migrations")
            done = {name for (name,) in names.result_rows}
        else:
            client.command(f"CREATE DATABASE IF NOT EXISTS {self.database}")
            client.command(
                f"CREATE TABLE IF NOT EXISTS {self.database}.migrations (name String)"
                " ENGINE = ReplacingMergeTree ORDER BY name"
            )
        client.database = self.database
        files = {f.name: f for f in (resources.files(__package__) / "migrations").iterdir()}
        if newer := done - files.keys():
            raise Problem(f"the store is from a newer deskstream ({max(newer)}); upgrade this one")
        for name in sorted(files.keys() - done):
            for statement in files[name].read_text("utf-8").split(";\n"):
                if statement.strip():
                    client.command(statement)
            self.insert("migrations", [{"name": name}])

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OperationalError:
            raise Unavailable(
                f"cannot reach ClickHouse at {self.place}; start it, or fix DESKSTREAM_CLICKHOUSE"
            ) from None
        except ClickHouseError as error:
            text = " ".join(str(error).split()).rpartition("DB::Exception: ")[2]
            text = re.split(r"Expected one of|: In scope SELECT formatQuery|\(version ", text)[0]
            raise Problem(f"ClickHouse: {text.strip()[:500]}") from None
