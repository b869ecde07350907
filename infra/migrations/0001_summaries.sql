-- Every accepted event. Short ones are stored by 10-minute slot, so that closing a window for
-- everyone reads one narrow range. Long ones share slot 0, by person.
-- Of two copies, the first to arrive is kept.
CREATE TABLE IF NOT EXISTS events (
    user String,
    type LowCardinality(String),
    start DateTime64(3, 'UTC'),
    end DateTime64(3, 'UTC'),
    id UInt64,
    arrived DateTime64(3, 'UTC'),
    body String CODEC(ZSTD(1)),
    slot UInt32 MATERIALIZED if(
        toUnixTimestamp64Milli(end) - toUnixTimestamp64Milli(start) > 600000,
        0, intDiv(toUnixTimestamp64Milli(start), 600000)),
    earliness UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Milli(arrived)))
) ENGINE = ReplacingMergeTree(earliness)
ORDER BY (slot, user, start, id)
SETTINGS index_granularity = 1024, merge_max_block_size = 1024,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- The zones that a person's devices reported in each UTC hour. The highest strength wins the hour.
CREATE TABLE IF NOT EXISTS zone_claims (
    user String,
    hour DateTime('UTC'),
    timezone LowCardinality(String),
    strength UInt32
) ENGINE = ReplacingMergeTree(strength)
ORDER BY (hour, user, timezone)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS stored_summaries_2min (
    user String,
    window_start DateTime('UTC'),
    window_end DateTime('UTC'),
    timezone LowCardinality(String),
    local_date Date,
    active_seconds Float64,
    idle_seconds Float64,
    no_change Bool,
    category_type Array(LowCardinality(String)),
    category_name Array(String),
    subtask_name Array(String),
    task_status LowCardinality(String),
    interaction_mode LowCardinality(String),
    browse_content String,
    operate_action String,
    core_action String,
    context String,
    content_change String,
    progress String,
    next_intent String,
    duration_minutes UInt16,
    after_gap Bool,
    ends_idle Bool,
    carried Bool,
    imported Bool,
    directory_version String,
    new_text Array(String),
    notes Array(Tuple(kind String, text String, category_name String)),
    stretches Array(Tuple(
        start DateTime64(3, 'UTC'), end DateTime64(3, 'UTC'), device String, app String,
        title String, url String, subject String, category_type String, category_name String,
        subtask_name String, basis String)),
    blockers String,
    confidence LowCardinality(String),
    language LowCardinality(String),
    method LowCardinality(String),
    model LowCardinality(String),
    provisional Bool,
    replay String,
    evidence String,
    dedup_key String,
    revision UInt64,
    cause LowCardinality(String),
    deleted Bool,
    schema_version UInt8,
    spent_on Array(String) MATERIALIZED stretches.category_name,
    spent_from Array(Int64) MATERIALIZED arrayMap(toUnixTimestamp64Milli, stretches.start),
    spent_to Array(Int64) MATERIALIZED arrayMap(toUnixTimestamp64Milli, stretches.end),
    INDEX by_revision revision TYPE minmax,
    -- The table keeps an hour of everyone together, and this a person's months.
    PROJECTION by_person (
        SELECT user, window_start, timezone, local_date, active_seconds, revision, deleted,
            spent_on, spent_from, spent_to
        ORDER BY user, window_start)
) ENGINE = ReplacingMergeTree(revision)
ORDER BY (toStartOfHour(window_start), user, window_start)
SETTINGS index_granularity = 1024, merge_max_block_size = 1024,
    deduplicate_merge_projection_mode = 'rebuild',
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS stored_summaries_10min (
    user String,
    window_start DateTime('UTC'),
    window_end DateTime('UTC'),
    timezone LowCardinality(String),
    local_date Date,
    active_seconds Float64,
    idle_seconds Float64,
    no_change Bool,
    task_main String,
    activity_timeline Array(Tuple(
        label String, category_type String, start_time DateTime64(3, 'UTC'),
        end_time DateTime64(3, 'UTC'), minutes Float64, subtasks Array(String))),
    minor_activities Array(Tuple(
        label String, category_type String, start_time DateTime64(3, 'UTC'),
        end_time DateTime64(3, 'UTC'), minutes Float64, subtasks Array(String))),
    key_progress String,
    key_objects String,
    content_change String,
    next_step String,
    blockers String,
    confidence LowCardinality(String),
    language LowCardinality(String),
    method LowCardinality(String),
    model LowCardinality(String),
    provisional Bool,
    replay String,
    evidence String,
    dedup_key String,
    revision UInt64,
    cause LowCardinality(String),
    deleted Bool,
    schema_version UInt8,
    INDEX by_revision revision TYPE minmax
) ENGINE = ReplacingMergeTree(revision)
ORDER BY (toStartOfHour(window_start), user, window_start)
SETTINGS index_granularity = 1024, merge_max_block_size = 1024,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS stored_summaries_1h (
    user String,
    window_start DateTime('UTC'),
    window_end DateTime('UTC'),
    timezone LowCardinality(String),
    local_date Date,
    active_seconds Float64,
    idle_seconds Float64,
    no_change Bool,
    achievements Array(String),
    task_chain String,
    time_distribution Array(Tuple(
        label String, category_type String, minutes Float64, subtasks Array(String))),
    miscellaneous Array(Tuple(
        label String, category_type String, minutes Float64, subtasks Array(String))),
    key_output String,
    next_direction String,
    blockers String,
    confidence LowCardinality(String),
    language LowCardinality(String),
    method LowCardinality(String),
    model LowCardinality(String),
    provisional Bool,
    replay String,
    evidence String,
    dedup_key String,
    revision UInt64,
    cause LowCardinality(String),
    deleted Bool,
    schema_version UInt8,
    INDEX by_revision revision TYPE minmax
) ENGINE = ReplacingMergeTree(revision)
ORDER BY (toStartOfHour(window_start), user, window_start)
SETTINGS index_granularity = 1024, merge_max_block_size = 1024,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS stored_dead_letters (
    at DateTime64(3, 'UTC'),
    user String,
    reason String,
    source String,
    excerpt String,
    dedup_key String,
    revision UInt64,
    cause LowCardinality(String),
    deleted Bool,
    schema_version UInt8,
    earliness UInt64 MATERIALIZED bitNot(revision)
) ENGINE = ReplacingMergeTree(earliness)
ORDER BY (user, dedup_key)
TTL toDateTime(at) + INTERVAL 30 DAY
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE VIEW IF NOT EXISTS summaries_2min AS
SELECT * FROM stored_summaries_2min FINAL WHERE NOT deleted;

CREATE VIEW IF NOT EXISTS summaries_10min AS
SELECT * FROM stored_summaries_10min FINAL WHERE NOT deleted;

CREATE VIEW IF NOT EXISTS summaries_1h AS
SELECT * FROM stored_summaries_1h FINAL WHERE NOT deleted;

CREATE VIEW IF NOT EXISTS activity AS
SELECT
    user, s.start AS start, s.end AS end,
    (toUnixTimestamp64Milli(s.end) - toUnixTimestamp64Milli(s.start)) / 1000 AS seconds,
    s.device AS device, s.app AS app, s.title AS title, s.url AS url, s.subject AS subject,
    s.category_type AS category_type, s.category_name AS category_name,
    s.subtask_name AS subtask_name, s.basis AS basis, window_start, timezone, local_date
FROM summaries_2min ARRAY JOIN stretches AS s;

CREATE VIEW IF NOT EXISTS dead_letters AS
SELECT at, user, reason, source, excerpt, dedup_key FROM stored_dead_letters FINAL
WHERE (user, dedup_key) NOT IN (
    SELECT user, JSONExtractString(body, 'letter') FROM events WHERE slot = 0 AND type = 'retried');
