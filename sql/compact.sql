-- compact rewrites the partitions that have deleted rows, and nothing else notices.
\i sql/include/begin.sql

CREATE TABLE t (id int PRIMARY KEY, v int) WITH (autovacuum_enabled = off);
INSERT INTO t SELECT g, g FROM generate_series(1, 400) AS g;
CREATE VIEW sizes AS
SELECT row_count, deleted_rows, partitions FROM snowprune.tables WHERE table_name = 't'::regclass;
SELECT snowprune.compact('t');
DELETE FROM t WHERE id <= 10 OR id BETWEEN 201 AND 300;
SELECT layout('t');
TABLE sizes;
SELECT digest('SELECT ctid, * FROM t') AS before \gset

BEGIN;
SELECT snowprune.compact('t');
TABLE sizes;
ROLLBACK;
TABLE sizes;
SELECT snowprune.compact('t');
SELECT *, digest('SELECT ctid, * FROM t') = :'before' AS same_rows FROM sizes;
SELECT min(min_value::int) FROM snowprune.zone_maps('t');
SELECT scanned, metadata FROM counters('SELECT sum(v) FROM t');
SELECT snowprune.compact('t');

-- Indexes and writers find the rows in their new place.
SET enable_seqscan = off;
SELECT * FROM t WHERE id BETWEEN 10 AND 11;
INSERT INTO t VALUES (11, 0);
INSERT INTO t VALUES (10, 0);
UPDATE t SET v = 0 WHERE id = 12 RETURNING *;
RESET enable_seqscan;

-- Deletions that may yet roll back lose nothing.
BEGIN;
SAVEPOINT before_delete;
DELETE FROM t WHERE id < 150;
CALL upkeep('compact', 't');
DELETE FROM t WHERE id < 160;
ROLLBACK TO before_delete;
CALL upkeep('compact', 't');
DELETE FROM t WHERE id = 13;
CALL upkeep('compact', 't');
COMMIT;
SELECT count(*), sum(v) FROM t;
VACUUM t;
SELECT count(*), sum(v) FROM t;

-- Once VACUUM has passed, a deleted value is nowhere in the file.
CREATE TABLE people (id int, name text) WITH (autovacuum_enabled = off);
SELECT snowprune.set_options('people', compression => 'none');
INSERT INTO people SELECT g, md5(g::text) FROM generate_series(1, 200) AS g;
CREATE VIEW traces AS
SELECT position(md5('50')::bytea IN file) > 0 AS deleted,
       position(md5('51')::bytea IN file) > 0 AS live
FROM pg_read_binary_file(pg_relation_filepath('people')) AS file;
DELETE FROM people WHERE id = 50;
CHECKPOINT;
TABLE traces;
SELECT snowprune.compact('people');
VACUUM people;
CHECKPOINT;
TABLE traces;

CREATE TABLE plain (id int) USING heap;
SELECT snowprune.compact(NULL);
SELECT snowprune.compact('plain');
BEGIN READ ONLY;
SELECT snowprune.compact('t');
ROLLBACK;
SET ROLE pg_read_all_data;
SELECT snowprune.compact('t');

\i sql/include/end.sql
