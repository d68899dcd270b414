-- A table's own settings.
\i sql/include/begin.sql

CREATE TABLE t (id int, word text);
CREATE VIEW settings AS
SELECT table_name, partition_rows, compression FROM snowprune.tables ORDER BY table_name::text;
SELECT snowprune.set_options('t', partition_rows => 40);
SELECT snowprune.set_options('t', compression => 'LZ4');
INSERT INTO t SELECT generate_series(1, 100);
SELECT layout('t');
BEGIN;
SELECT snowprune.set_options('t', partition_rows => 7);
ROLLBACK;
CREATE TABLE alike (LIKE t INCLUDING ALL);
CREATE TABLE heir () INHERITS (t);
CREATE TABLE inline (id int, CHECK (snowprune.options(compression => 'none')) NO INHERIT);
TABLE settings;
DROP TABLE alike, heir, inline;

-- They hold through a rewrite.
ALTER TABLE t ALTER id TYPE bigint;
SELECT layout('t');
SELECT snowprune.reset_options('t'), snowprune.reset_options('t');
INSERT INTO t SELECT generate_series(1, 100);
SELECT *, layout('t') FROM settings;

CREATE FUNCTION size_with(compression text) RETURNS numeric LANGUAGE sql AS $$
    TRUNCATE t;
    SELECT snowprune.set_options('t', compression => compression);
    INSERT INTO t SELECT g, g || repeat('compressible', 20) FROM generate_series(1, 100) AS g;
    SELECT sum(bytes) FROM snowprune.zone_maps('t');
$$;
SELECT size_with('lz4') * 3 < size_with('none') AS lz4,
       size_with('zstd') * 3 < size_with('none') AS zstd;

CREATE TABLE parent (id int) PARTITION BY LIST (id);
CREATE TABLE leaf PARTITION OF parent DEFAULT;
CREATE TABLE plain PARTITION OF parent FOR VALUES IN (0) USING heap;
SELECT snowprune.set_options('parent', 65536, 'zstd');
TABLE settings;

CREATE MATERIALIZED VIEW stored AS SELECT 1 AS one;
SELECT * FROM outcomes($$
    SELECT snowprune.set_options('t', partition_rows => 0)
    SELECT snowprune.set_options('t', partition_rows => 65537)
    SELECT snowprune.set_options('t', compression => 'gzip')
    SELECT snowprune.set_options(NULL, 10)
    SELECT snowprune.set_options('plain', 10)
    SELECT snowprune.set_options('stored', 10)
    SELECT snowprune.set_options('t', 10) FROM t
    SELECT snowprune.reset_options('plain')
    ALTER TABLE t ADD CHECK (snowprune.options(partition_rows => -1)) NO INHERIT
$$);

\i sql/include/end.sql
