CREATE TABLE IF NOT EXISTS stored_model_calls (
    user String,
    at DateTime64(3, 'UTC'),
    purpose LowCardinality(String),
    model LowCardinality(String),
    prompt_tokens UInt32,
    completion_tokens UInt32,
    outcome LowCardinality(String),
    detail String,
    replay String,
    id UInt64
) ENGINE = ReplacingMergeTree
ORDER BY (user, at, id)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE VIEW IF NOT EXISTS model_calls AS
SELECT * EXCEPT id FROM stored_model_calls FINAL;

CREATE TABLE IF NOT EXISTS frames (
    user String,
    start DateTime64(3, 'UTC'),
    id UInt64,
    arrived DateTime64(3, 'UTC'),
    body String CODEC(ZSTD(1))
) ENGINE = ReplacingMergeTree
ORDER BY (user, start, id)
TTL toDateTime(arrived) + INTERVAL 30 DAY
SETTINGS index_granularity = 16, fsync_after_insert = 1, fsync_part_directory = 1;

-- How far rules have got with each person's part of a replay.
CREATE TABLE IF NOT EXISTS replay_progress (
    replay String,
    user String,
    until DateTime64(3, 'UTC')
) ENGINE = ReplacingMergeTree(until)
ORDER BY (replay, user);
