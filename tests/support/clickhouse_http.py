"""ClickHouse's engine behind as much of its HTTP protocol as clickhouse-connect uses.

Usage: clickhouse_http.py FOLDER PORT
"""

import asyncio
import re
import sys
import tempfile
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import chdb
from aiohttp import web

from deskstream.infra.engine_config import engine_config

TRANSPORT_OPTIONS = re.compile(r"query|database|param_|wait_end|client_protocol|.*http_")
IDLE = defaultdict(list)


def quoted(text):
    return "'" + text.replace("\\", "\\\\").replace("'", "\\'") + "'"


def session(folder, setup):
    """Opening one costs more than most queries, so they are used again."""
    with suppress(IndexError):
        return IDLE[setup].pop()
    connection = chdb.connect(folder)
    for statement in setup:
        connection.query(statement)
    return connection


def execute(folder, options, body):
    names = [name for name in options if not TRANSPORT_OPTIONS.match(name)]
    setup = (f"USE `{options['database']}`",) if options.get("database") else ()
    setup += ("SET " + ", ".join(f"{n} = {quoted(options[n])}" for n in names),) * bool(names)
    connection = session(folder, setup)
    try:
        request = options.get("query", "").encode() + b"\n" + body
        if insert := re.match(rb"\s*(INSERT INTO \S+) +FORMAT (\w+)\s", request):
            with tempfile.NamedTemporaryFile() as rows:
                rows.write(request[insert.end() :])
                rows.flush()
                into, fmt = insert[1].decode(), insert[2].decode()
                connection.query(f"{into} FROM INFILE {quoted(rows.name)} FORMAT {fmt}")
            return b""
        sql = request.decode()
        fmt = re.search(r"FORMAT (\w+)\s*$", sql)
        values = {n.removeprefix("param_"): v for n, v in options.items() if n.startswith("param_")}
        return connection.query(sql, fmt[1] if fmt else "TabSeparated", params=values).bytes()
    finally:
        IDLE[setup].append(connection)


def serve(folder, port):
    async def answer(request):
        options, body = dict(request.query), b""
        if request.content_type == "multipart/form-data":
            options.update(await request.post())
        else:
            body = await request.read()
        try:
            return web.Response(body=await asyncio.to_thread(execute, folder, options, body))
        except RuntimeError as error:
            code = re.search(r"Code: (\d+)", str(error))
            headers = {"X-ClickHouse-Exception-Code": code[1] if code else "0"}
            return web.Response(status=500, text=str(error), headers=headers)

    engine = chdb.connect(folder)  # keeps the engine up between requests
    app = web.Application(client_max_size=1 << 28)
    app.router.add_route("*", "/", answer)
    web.run_app(app, host="127.0.0.1", port=port, print=None, shutdown_timeout=1)
    for connection in (*(one for idle in IDLE.values() for one in idle), engine):
        connection.close()


if __name__ == "__main__":
    (store := Path(sys.argv[1])).mkdir(exist_ok=True)
    serve(f"{store}?config-file={engine_config(store)}", int(sys.argv[2]))
