-- Changes prune like queries, and zone maps stay truthful about deleted rows.
\i sql/include/begin.sql

CREATE TABLE t WITH (autovacuum_enabled = off) AS
SELECT g AS id, 1 AS v FROM generate_series(1, 1000) AS g;
SELECT total, scanned + metadata AS kept FROM counters('DELETE FROM t WHERE id <= 110');
SELECT layout('t');
SELECT scanned + metadata AS kept FROM counters('DELETE FROM t WHERE id > 995 RETURNING id');
SELECT scanned + metadata AS kept FROM counters('UPDATE t SET v = 2 WHERE id IN (250, 350)');
SELECT snowprune.seal('t');
SELECT scanned + metadata AS kept FROM counters($$
    MERGE INTO t USING (VALUES (555)) AS source (id) ON t.id = source.id WHEN MATCHED THEN DELETE
$$);
SELECT row_count, deleted_rows FROM snowprune.tables WHERE table_name = 't'::regclass;
SELECT count(*), min(id), max(id), sum(v) FROM t;
SELECT count(*), min(id), max(id), sum(v) FROM t WHERE id > 200;

-- Untouched partitions still answer from their zone maps.
SELECT scanned, metadata
FROM counters('SELECT sum(v), min(id) FROM t WHERE id BETWEEN 501 AND 900');
BEGIN;
DELETE FROM t WHERE id BETWEEN 601 AND 750;
SELECT count(*), sum(id) FROM t WHERE id BETWEEN 601 AND 800;
ROLLBACK;
SELECT count(*), sum(id) FROM t WHERE id BETWEEN 601 AND 800;

-- A DELETE that marks whole batches still obeys row security and views.
CREATE VIEW odd WITH (security_barrier) AS SELECT * FROM t WHERE id % 2 = 1;
DELETE FROM odd WHERE id BETWEEN 601 AND 700;
CREATE ROLE regress_snowprune_deleter;
GRANT SELECT, DELETE ON t TO regress_snowprune_deleter;
ALTER TABLE t ENABLE ROW LEVEL SECURITY;
CREATE POLICY reading ON t FOR SELECT USING (true);
CREATE POLICY deleting ON t FOR DELETE USING (id > 850);
SET ROLE regress_snowprune_deleter;
DELETE FROM t;
RESET ROLE;
DROP OWNED BY regress_snowprune_deleter;
DROP ROLE regress_snowprune_deleter;
SELECT count(*), max(id) FROM t WHERE id > 600;

\i sql/include/end.sql
