-- What the storage functions report, and what they refuse.
\i sql/include/begin.sql

CREATE TABLE t (id int, gone int, word text, amount numeric, spot point, blank int);
ALTER TABLE t DROP gone;
INSERT INTO t SELECT g, 'w' || g % 3, nullif(g % 50, 0) * 0.5, point(g, g)
FROM generate_series(1, 200) AS g;
INSERT INTO t (id) VALUES (201);
ALTER TABLE t ADD late int DEFAULT 7;
SELECT partition_id, state, row_count, deleted_rows, bytes > 0 AS has_bytes, table_name
FROM snowprune.partitions('t');
SELECT partition_id, column_name, min_value, max_value, null_count, distinct_count, encoding
FROM snowprune.zone_maps('t');
SELECT row_count, staged_rows, deleted_rows, partitions, compression_ratio > 1 AS compressed,
       bytes = (SELECT sum(bytes) FROM snowprune.partitions('t')) AS bytes_add_up
FROM snowprune.tables WHERE table_name = 't'::regclass;
SELECT count(*) AS problems FROM snowprune.verify('t');
SELECT version = (SELECT extversion FROM pg_extension WHERE extname = 'snowprune') AS same_version,
       kernels = ANY (available_kernels) AS available, available_kernels[1]
FROM snowprune.status();
SET snowprune.kernels = portable;
SELECT kernels FROM snowprune.status();

-- A partitioned table stands for its snowprune leaves.
CREATE TABLE parent (id int) PARTITION BY RANGE (id);
SELECT layout('parent');
CREATE TABLE plain PARTITION OF parent DEFAULT USING heap;
SELECT layout('parent');
CREATE TABLE low PARTITION OF parent FOR VALUES FROM (0) TO (10);
CREATE TABLE high PARTITION OF parent FOR VALUES FROM (10) TO (25);
INSERT INTO parent SELECT generate_series(0, 29);
SELECT snowprune.seal('parent');
SELECT table_name, min_value, max_value FROM snowprune.zone_maps('parent') ORDER BY 2;

CREATE VIEW a_view AS TABLE t;
CREATE SEQUENCE a_sequence;
CREATE INDEX an_index ON plain (id);
SELECT * FROM outcomes($$
    SELECT snowprune.partitions('plain')
    SELECT snowprune.partitions('an_index')
    SELECT snowprune.partitions(0)
    SELECT snowprune.zone_maps('a_view')
    SELECT snowprune.zone_maps('pg_class')
    SELECT snowprune.seal('a_sequence')
    SELECT snowprune.seal(0)
    SELECT snowprune.verify('plain')
    SET snowprune.partition_rows = 0
    SET snowprune.partition_rows = 65537
    SET snowprune.kernels = abacus
$$);
SELECT snowprune.seal(NULL), (SELECT count(*) FROM snowprune.partitions(NULL));
BEGIN READ ONLY;
SELECT * FROM outcomes($$
    SELECT snowprune.seal('t')
    SELECT snowprune.set_options('t', 10)
    SELECT snowprune.reset_options('t')
    SELECT snowprune.verify('t')
$$);
COMMIT;

\i sql/include/end.sql
