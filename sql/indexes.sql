-- Every kind of index finds the same rows by every kind of scan.
\i sql/include/begin.sql
\i sql/include/like_heap.sql

CREATE TABLE t (id int, word text, tags int[], spot point, span int4range);
CREATE PROCEDURE fill(first int, last int) LANGUAGE sql AS $$
    INSERT INTO t
    SELECT g, 'W' || g % 50, ARRAY[g % 7, 10 + g % 11], point(g, g), int4range(g, g + 3)
    FROM generate_series(first, last) AS g
$$;
CALL fill(1, 700);
CALL fill(701, 705);
DELETE FROM t WHERE id % 100 = 0;
CREATE UNIQUE INDEX by_id ON t (id) INCLUDE (word);
CREATE INDEX by_word ON t USING hash (word);
CREATE INDEX by_tags ON t USING gin (tags);
CREATE INDEX CONCURRENTLY by_spot ON t USING gist (spot);
CREATE INDEX CONCURRENTLY by_span ON t USING spgist (span);
CREATE INDEX CONCURRENTLY by_lower ON t (lower(word)) WHERE id > 600;
CALL fill(706, 1000);
CALL fill(1001, 1002);
UPDATE t SET word = 'W7', tags = '{3,12}' WHERE id % 90 = 0;
DELETE FROM t WHERE id BETWEEN 301 AND 420;
BEGIN;
CALL fill(2001, 2150);
ROLLBACK;

CREATE FUNCTION using_only(scan text, query text) RETURNS text LANGUAGE plpgsql
SET enable_seqscan = off SET enable_indexscan = off SET enable_bitmapscan = off AS $$
BEGIN
    PERFORM set_config('enable_' || scan, 'on', true);
    RETURN digest(query) || CASE WHEN scan <> 'seqscan' THEN ', ' || scan_kinds(query) ELSE '' END;
END $$;
CREATE VIEW lookups AS
SELECT using_only('seqscan', query) AS unindexed, using_only(scan, query) AS indexed
FROM (VALUES ('indexscan', 'id BETWEEN 290 AND 1001'), ('bitmapscan', 'id > 650 OR id < 5'),
             ('indexscan', $$word = 'W7'$$), ('bitmapscan', $$tags @> '{3,12}'$$),
             ('indexscan', $$spot <@ box '(250,250),(450,450)'$$), ('bitmapscan', 'span @> 701'),
             ('indexscan', $$lower(word) = 'w7' AND id > 600$$)) AS cases (scan, condition),
     concat('SELECT * FROM t WHERE ', condition) AS query;
TABLE lookups;
VACUUM t;
TABLE lookups;
REINDEX TABLE t;
REINDEX INDEX CONCURRENTLY by_id;
TABLE lookups;

SET enable_seqscan = off;
SET enable_bitmapscan = off;
DELETE FROM t WHERE id = 1002;
SELECT id, word FROM t ORDER BY id DESC LIMIT 2;
SELECT scan_kinds('SELECT id, word FROM t ORDER BY id DESC LIMIT 2');
SELECT id FROM t ORDER BY spot <-> '(350,350)' LIMIT 2;
RESET enable_seqscan;
RESET enable_bitmapscan;

-- A bitmap that outgrows work_mem keeps only page numbers.
SET snowprune.partition_rows = 50000;
CREATE TABLE big AS SELECT g AS id, g % 100 AS v FROM generate_series(1, 300000) AS g;
DELETE FROM big WHERE id % 1000 = 7;
SET max_parallel_maintenance_workers = 2;
ALTER TABLE big SET (parallel_workers = 2);
CREATE INDEX ON big (v);
SET work_mem = '64kB';
SET enable_seqscan = off;
SET enable_indexscan = off;
SELECT count(*), sum(id) FROM big WHERE v = 7;
SELECT node -> 'Lossy Heap Blocks' > '0' AS lossy
FROM plan_nodes('SELECT id FROM big WHERE v = 7') AS node WHERE node ? 'Relation Name';

\i sql/include/end.sql
