-- A row for each frame. The expressions of the two text indexes are repeated in app/search/words.py.
CREATE TABLE IF NOT EXISTS stored_scenes (
    user String,
    timestamp DateTime64(3, 'UTC'),
    id String,
    timezone LowCardinality(String),
    device LowCardinality(String),
    application_name String,
    window_title String,
    url String,
    mouse_position Array(Int32),
    size Array(Int32),
    original_image_path_or_id String,
    document String,
    scene_id String,
    analysis LowCardinality(String),
    retrieved_from_id String,
    retrieval_match_score Float64,
    global_vector Array(Int8) CODEC(ZSTD(1)),
    region_instances Array(Tuple(
        id String, source LowCardinality(String), ui_type LowCardinality(String), bbox Array(Int32),
        ocr_text String, confidence Float64, associated_text_id String, class_name String,
        description String, vector Array(Int8))) CODEC(ZSTD(1)),
    new_lines Array(UInt32),
    inferred_ui_state String,
    inferred_user_intent String,
    suggested_actions Array(Tuple(action String, dedup_key String, target_instance_id String)),
    method LowCardinality(String),
    model LowCardinality(String),
    interpreted_at DateTime64(3, 'UTC'),
    dedup_key String,
    revision UInt64,
    cause LowCardinality(String),
    deleted Bool,
    schema_version UInt8,
    text String MATERIALIZED arrayStringConcat(arrayFilter(
        (said, source) -> source = 'OCR', region_instances.ocr_text, region_instances.source), '\n')
        CODEC(ZSTD(1)),
    brings_news Bool MATERIALIZED NOT deleted
        AND (analysis != 'reused' OR interpreted_at = timestamp OR notEmpty(new_lines)
            OR arrayExists(vector -> notEmpty(vector), region_instances.vector)),
    INDEX by_revision revision TYPE minmax GRANULARITY 16,
    INDEX by_word translate(replaceAll(normalizeUTF8NFC(replaceRegexpAll(
        normalizeUTF8NFKD(normalizeUTF8NFKCCasefold(concat(window_title, ' ', url, ' ', text))),
        '[\\x{300}-\\x{36f}]', '')), '’', '\''), '_.:,;''', '      ')
        TYPE text(tokenizer = 'asciiCJK'),
    INDEX by_pair replaceRegexpAll(replaceAll(replaceAll(
        concat(window_title, '|', url, '|', text), '\n', ''), ' ', ''), '[^\\p{Han}]+', ' ')
        TYPE text(tokenizer = ngrams(2)),
    PROJECTION by_document (
        SELECT user, document, timestamp, id, brings_news, global_vector
        ORDER BY user, document, timestamp)
) ENGINE = ReplacingMergeTree(revision)
ORDER BY (user, timestamp, dedup_key)
SETTINGS index_granularity = 128, merge_max_block_size = 1024,
    deduplicate_merge_projection_mode = 'rebuild',
    fsync_after_insert = 1, fsync_part_directory = 1, min_rows_to_fsync_after_merge = 1;

CREATE VIEW IF NOT EXISTS scenes AS
SELECT *, text FROM stored_scenes FINAL WHERE NOT deleted;

-- Frames that had pixels, and were not a scene of the last hours again.
CREATE TABLE IF NOT EXISTS frame_vectors (
    user String,
    timestamp DateTime64(3, 'UTC'),
    id String,
    application_name String,
    window_title String,
    vector Array(BFloat16),
    INDEX nearest vector TYPE vector_similarity('hnsw', 'cosineDistance', 384, 'bf16', 16, 96)
) ENGINE = MergeTree
ORDER BY (user, timestamp)
SETTINGS index_granularity = 128, fsync_after_insert = 1, fsync_part_directory = 1;

-- The meaning of each passage of a frame's new text.
CREATE TABLE IF NOT EXISTS passage_vectors (
    user String,
    timestamp DateTime64(3, 'UTC'),
    id String,
    application_name String,
    window_title String,
    lines Array(UInt32),
    vector Array(BFloat16),
    INDEX nearest vector TYPE vector_similarity('hnsw', 'cosineDistance', 384, 'bf16', 16, 96)
) ENGINE = MergeTree
ORDER BY (user, timestamp)
SETTINGS index_granularity = 128, fsync_after_insert = 1, fsync_part_directory = 1;

-- The frames up to this revision have their passages.
CREATE TABLE IF NOT EXISTS embedded (one UInt8, revision UInt64)
ENGINE = ReplacingMergeTree(revision) ORDER BY one;
