-- The events of action plans, apart from the others, since they are read by person over weeks.
CREATE TABLE IF NOT EXISTS plan_events (
    user String,
    type LowCardinality(String),
    start DateTime64(3, 'UTC'),
    id UInt64,
    arrived DateTime64(3, 'UTC'),
    body String CODEC(ZSTD(1)),
    earliness UInt64 MATERIALIZED bitNot(toUInt64(toUnixTimestamp64Milli(arrived)))
) ENGINE = ReplacingMergeTree(earliness)
ORDER BY (user, start, id)
SETTINGS index_granularity = 1024,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS stored_plans (
    user String,
    plan_id String,
    created_at DateTime64(3, 'UTC'),
    timezone LowCardinality(String),
    locale LowCardinality(String),
    source Tuple(
        type String, app_package String, source_id String, title String, received_at String),
    raw_text String,
    actions Array(Tuple(
        action_id String, type String, title String, priority UInt8, confidence Float64,
        requires_confirmation Bool, slots Map(String, String),
        slot_confidence Map(String, Float64),
        evidence Array(Tuple(
            source_field String, text_snippet String, extracted_as String, slot String,
            method String, score Float64)),
        dedup_key String, preconditions Array(String),
        fallback Tuple(type String, message String))),
    summary String,
    debug Map(String, String),
    expires Array(DateTime64(3, 'UTC')),
    dedup_key String,
    revision UInt64,
    cause LowCardinality(String),
    deleted Bool,
    schema_version LowCardinality(String),
    INDEX by_revision revision TYPE minmax
) ENGINE = ReplacingMergeTree(revision)
ORDER BY (user, created_at, dedup_key)
SETTINGS index_granularity = 1024,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE TABLE IF NOT EXISTS stored_action_results (
    user String,
    plan_id String,
    created_at DateTime64(3, 'UTC'),
    type LowCardinality(String),
    status LowCardinality(String),
    slots Map(String, String),
    detail String,
    device String,
    decided_at DateTime64(3, 'UTC'),
    dedup_key String,
    revision UInt64,
    cause LowCardinality(String),
    deleted Bool,
    schema_version UInt8,
    INDEX by_revision revision TYPE minmax
) ENGINE = ReplacingMergeTree(revision)
ORDER BY (user, created_at, dedup_key)
SETTINGS index_granularity = 1024,
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE VIEW IF NOT EXISTS plans AS
SELECT * FROM stored_plans FINAL WHERE NOT deleted;

CREATE VIEW IF NOT EXISTS actions AS
SELECT
    p.user AS user, a.dedup_key AS dedup_key, a.type AS type, a.title AS title,
    if(r.status IN ('', 'dismissed'), a.slots, r.slots) AS slots,
    multiIf(r.status != '', r.status::String, expires_at <= now64(), 'expired', 'open') AS status,
    p.created_at AS created_at, expires_at, a.priority AS priority, a.confidence AS confidence,
    a.requires_confirmation AS requires_confirmation, a.slot_confidence AS slot_confidence,
    a.evidence AS evidence, a.preconditions AS preconditions, a.fallback AS fallback,
    a.action_id AS action_id, p.plan_id AS plan_id, timezone, locale, source, raw_text,
    r.detail AS detail, r.device AS device, if(r.status = '', NULL, r.decided_at) AS decided_at
FROM (
    SELECT user, plan_id, created_at, timezone, locale, source, raw_text, a, expires_at,
        a.dedup_key AS card
    FROM plans ARRAY JOIN actions AS a, expires AS expires_at
) AS p
LEFT JOIN (SELECT * FROM stored_action_results FINAL WHERE NOT deleted) AS r
    ON p.user = r.user AND p.card = r.dedup_key;
