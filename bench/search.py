"""Search: how often it finds the wanted screen, and how its cost grows, beside SQLite's FTS5.

Usage: python -m bench.search quality [--split tune] | words | vectors
"""

import argparse
import json
import os
import random
import sqlite3
import tempfile
import time
from collections import Counter
from contextlib import closing
from datetime import timedelta
from pathlib import Path

import msgspec
import numpy as np

from bench import workload
from bench.scenes import sentences
from bench.views import median_ms
from deskstream.app.operations import Operations
from deskstream.app.search.nearest import nearest
from deskstream.app.search.passages import embedder
from deskstream.app.search.scope import Scope
from deskstream.infra.clickhouse import ClickHouse
from deskstream.infra.settings import Settings
from deskstream.schemas.search import SearchRequest
from tests.support.browser import api_of
from tests.support.cli import Deskstream, eventually
from tests.support.embedding import installed_models

LABELLED = Path(__file__).parent / "labelled/search"
SIZES = 100_000, 1_000_000
LINES, NEW_LINES = 20, 4
PASSAGES = 200_000


def labelled(name):
    return [
        json.loads(line) for line in (LABELLED / f"{name}.jsonl").read_text("utf-8").splitlines()
    ]


def quality(folder, split):
    screens, machine = labelled("screens"), Deskstream(folder / "home")
    machine.set(models=installed_models())
    times = {s["id"]: workload.FIRST_DAY + timedelta(minutes=20 * n) for n, s in enumerate(screens)}
    machine.ingest([s | {"type": "screen", "at": times[s["id"]].isoformat()} for s in screens])
    found, asked = Counter(), Counter()
    with machine.running("open", "Serving"), api_of(machine) as api:
        eventually(lambda: api.post("search", json={"query": "x"}).json()["meaning"] == "on")
        for query in labelled(split):
            hits = api.post("search", json={"query": query["query"], "limit": 5}).json()["hits"]
            wanted = f"{times[query['wanted']]:%FT%T}Z"
            for group in "all", f"{query['kind']} {query['language']}":
                asked[group] += 1
                found[group] += wanted in [hit["at"] for hit in hits]
    for group in sorted(asked):
        print(f"{group}: {found[group]} of {asked[group]} in the top five")


def prose():
    return [
        text
        for tongue in ("en", "zh")
        for split in ("tune", "other")
        for text in sentences(tongue, split)
    ]


def screens_between(first, last):
    """Each document scrolls through real sentences for 25 frames, and shows a ticket's number."""
    every = prose()
    by_language = [
        [text[:80] for text in every if text.isascii() == ascii] for ascii in (True, False)
    ]
    for document in range(first // 25, last // 25):
        chance = random.Random(document)
        lines = chance.choices(by_language[document % 3 == 0], k=LINES + 25 * NEW_LINES)
        lines[40] = f"ticket_{document} at https://example.com/cases/{document}"
        for n in range(25):
            text = "\n".join(lines[n * NEW_LINES :][:LINES])
            yield document * 25 + n, f"Page {document}", text


def add_screens(store, first, last):
    """Straight into the table, with the columns that a search reads."""
    for start in range(first, last, 50_000):
        rows = [
            {
                **{"user": "me", "timestamp": f"{1.7e9 + 30 * n:.0f}", "timezone": "UTC"},
                **{"id": str(n), "dedup_key": str(n), "window_title": title, "document": title},
                "region_instances": [{"source": "OCR", "ocr_text": text}],
            }
            for n, title, text in screens_between(start, start + 50_000)
        ]
        store.insert("stored_scenes", rows)
    while store.raw("SELECT 1 FROM system.merges", None, "TSV"):
        time.sleep(2)


def words(folder):
    queries = {
        "a rare number": "1234",
        "an identifier": "ticket_1234",
        "a URL": "example.com/cases/1234",
        "a common word": "object",
        "two words": "generator traceback",
        "Chinese": "符号链接",
        "nothing matches": "zebra",
    }
    fts = sqlite3.connect(folder / "fts.db")
    fts.execute("CREATE VIRTUAL TABLE screens USING fts5(title, text)")
    sql = "SELECT rowid, snippet(screens, 1, '', '', '', 20) FROM screens(?)"
    sql += " ORDER BY rowid DESC LIMIT 20"
    with closing(ClickHouse(settings := Settings(home=folder))) as store:
        operations = Operations(settings, store, None, None)
        for first, last in zip((0, *SIZES), SIZES, strict=False):
            add_screens(store, first, last)
            with fts:
                rows = screens_between(first, last)
                fts.executemany("INSERT INTO screens (rowid, title, text) VALUES (?, ?, ?)", rows)
            for name, query in queries.items():
                request = SearchRequest(query=query, mode="words")
                terms = [" ".join(f'"{term}"' for term in query.split())]

                def ours(request=request):
                    return operations.search("me", request).hits

                def theirs(terms=terms):
                    return fts.execute(sql, terms).fetchall()

                print(
                    f"{last:,} screens, {name}: {median_ms(ours, 7):.0f} ms for {len(ours())} hits;"
                    f" FTS5 {median_ms(theirs, 7):.1f} ms for {len(theirs())} rows",
                    flush=True,
                )


def vectors(folder):
    """Each passage is the sum of three real sentences' vectors, as embedding all would be slow."""
    os.environ["DESKSTREAM_MODELS"] = str(installed_models())
    chance = np.random.default_rng(0)
    known = embedder().embed(prose())
    every = known[chance.integers(len(known), size=(3, PASSAGES))].sum(axis=0)
    every /= np.linalg.norm(every, axis=1, keepdims=True)
    queries = embedder().embed([query["query"] for query in labelled("tune")])
    number = np.arange(PASSAGES)
    mine, in_app = number % 5 > 0, number % 7 == 0
    filters = {
        "one person, 80% of the rows": ("me", {}, mine),
        "and one app, 11%": ("me", {"app": "slack"}, mine & in_app),
        "and a month, 7%": (
            "me",
            {"end": "2023-12-15"},
            mine & (1.7e9 + 150 * number < 1702684800),
        ),
        "another person, 20%": ("other", {}, ~mine),
    }
    with closing(ClickHouse(Settings(home=folder))) as store:
        began = time.process_time()
        for part in np.split(number, 4):
            rows = [
                {
                    **{"user": "me" if mine[n] else "other", "id": str(n)},
                    **{"timestamp": f"{1.7e9 + 150 * n:.0f}"},
                    "application_name": "Slack" if in_app[n] else "Code",
                    "vector": msgspec.Raw(
                        msgspec.json.encode(every[n].astype(float).round(4).tolist())
                    ),
                }
                for n in part
            ]
            store.insert("passage_vectors", rows)
        print(f"{PASSAGES:,} vectors took {time.process_time() - began:.0f} CPU s to store")
        for name, (user, fields, allowed) in filters.items():
            scope, recall, began = (
                Scope(store, user, SearchRequest(**fields), "UTC"),
                0,
                time.time(),
            )
            found = [
                nearest(scope, "passage_vectors", query.tolist(), 60)[:10] for query in queries
            ]
            took = (time.time() - began) / len(queries)
            for query, near in zip(queries, found, strict=True):
                best = number[allowed][np.argsort(-every[allowed] @ query)[:10]]
                recall += len({int(one.id) for one in near} & {*best}) / 10 / len(queries)
            print(f"{name}: recall {recall:.1%} at 10, {1000 * took:.0f} ms", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("quality", "words", "vectors"))
    parser.add_argument("--split", choices=("tune", "held-aside"), default="held-aside")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.part == "quality":
            quality(Path(folder), options.split)
        else:
            {"words": words, "vectors": vectors}[options.part](Path(folder))


if __name__ == "__main__":
    main()
