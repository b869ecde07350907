CREATE TABLE IF NOT EXISTS stored_team_1h (
    user String,
    window_start DateTime('UTC'),
    window_end DateTime('UTC'),
    timezone LowCardinality(String),
    local_date Date,
    active_seconds Float64,
    observed_seconds Float64,
    time Array(Tuple(task String, seconds Float64)),
    shared Bool,
    provisional Bool,
    achievements Array(String),
    task_chain String,
    key_output String,
    blockers String,
    next_direction String,
    dedup_key String,
    revision UInt64,
    cause LowCardinality(String),
    deleted Bool,
    schema_version UInt8,
    INDEX by_revision revision TYPE minmax
) ENGINE = ReplacingMergeTree(revision)
ORDER BY (toStartOfHour(window_start), user, window_start)
SETTINGS fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

-- With the definer's rights, so that nobody needs the table, where unshared text lingers.
CREATE VIEW IF NOT EXISTS team_1h DEFINER = CURRENT_USER SQL SECURITY DEFINER AS
SELECT * FROM stored_team_1h FINAL WHERE NOT deleted;

CREATE VIEW IF NOT EXISTS team_time AS
SELECT user, local_date, formatDateTime(local_date, '%G-W%V') AS iso_week,
    t.1 AS task, round(t.2, 3) AS seconds, observed AS observed_seconds
FROM (
    SELECT user, local_date, sumMap(time.task, time.seconds) AS sums,
        round(sum(observed_seconds), 3) AS observed
    FROM team_1h GROUP BY user, local_date
) ARRAY JOIN if(empty(sums.1), [('Other', 0.0)], arrayZip(sums.1, sums.2)) AS t;

-- When the deletions for the forget marker made at `asked` were started.
CREATE TABLE IF NOT EXISTS erased (
    user String,
    asked DateTime64(3, 'UTC'),
    at DateTime64(3, 'UTC')
) ENGINE = MergeTree
ORDER BY (user, asked)
TTL toDateTime(at) + INTERVAL 30 DAY;
