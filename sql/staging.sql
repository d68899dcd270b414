-- Which rows are staged, and when they are sealed.
\i sql/include/begin.sql

RESET snowprune.partition_rows;
CREATE TABLE t (id int) WITH (autovacuum_enabled = off);
SELECT layout('t'), snowprune.seal('t');
INSERT INTO t SELECT generate_series(1, 999);
SELECT layout('t');
INSERT INTO t SELECT generate_series(1000, 1999);
INSERT INTO t VALUES (2000);
SELECT layout('t');
SELECT snowprune.seal('t');
SELECT layout('t'), snowprune.seal('t'), count(*), sum(id) FROM t;

-- The rest of a large statement makes a partition too.
TRUNCATE t;
INSERT INTO t SELECT generate_series(1, 65540);
SELECT layout('t');

-- The inserter that fills a run seals it.
TRUNCATE t;
SET snowprune.partition_rows = 10;
DO $$ BEGIN FOR id IN 1..34 LOOP INSERT INTO t VALUES (id); COMMIT; END LOOP; END $$;
SELECT layout('t');
SELECT total, scanned FROM counters('SELECT * FROM t WHERE id = 33');
SELECT total, scanned FROM counters('SELECT * FROM t WHERE id = 13');

-- Sealing keeps row numbers, and drops aborted rows.
BEGIN;
INSERT INTO t VALUES (-1), (-2);
ROLLBACK;
INSERT INTO t VALUES (35);
SELECT digest('SELECT ctid, * FROM t') AS before \gset
SELECT snowprune.seal('t');
SELECT layout('t'), digest('SELECT ctid, * FROM t') = :'before' AS same_rows;
SELECT min(min_value::int) FROM snowprune.zone_maps('t');

-- Rows sealed before their transaction ends still share its fate.
INSERT INTO t VALUES (36);
BEGIN;
INSERT INTO t VALUES (37);
DECLARE earlier CURSOR FOR SELECT id FROM t WHERE id > 35;
INSERT INTO t VALUES (38);
SELECT snowprune.seal('t');
FETCH ALL earlier;
ROLLBACK;
SELECT count(*), max(id), sum(id) FROM t;

INSERT INTO t VALUES (39);
VACUUM t;
SELECT row_count, staged_rows FROM snowprune.tables WHERE table_name = 't'::regclass;

-- A loop of single-row commands shares a buffer, which no other kind of command may notice.
TRUNCATE t;
RESET snowprune.partition_rows;
BEGIN;
DO $$ BEGIN FOR id IN 1..2500 LOOP INSERT INTO t VALUES (id); END LOOP; END $$;
INSERT INTO t SELECT generate_series(2501, 3500);
INSERT INTO t VALUES (3501);
ALTER TABLE t ADD later int DEFAULT 7;
INSERT INTO t VALUES (3502, 8);
SAVEPOINT undone;
INSERT INTO t VALUES (-1, -1);
ROLLBACK TO undone;
INSERT INTO t VALUES (3503, 9);
DECLARE earlier CURSOR FOR SELECT count(*), sum(id), sum(later) FROM t;
INSERT INTO t VALUES (3504, 10);
FETCH ALL earlier;
COMMIT;
SELECT layout('t'), count(*), sum(id), sum(later) FROM t;

-- Waiting rows that fill a run are sealed before their column changes its type.
CREATE TABLE retyped (id int) WITH (autovacuum_enabled = off);
SET snowprune.partition_rows = 1001;
DO $$ BEGIN FOR id IN 1..1000 LOOP INSERT INTO retyped VALUES (id); END LOOP; END $$;
BEGIN;
INSERT INTO retyped VALUES (1001);
ALTER TABLE retyped ALTER id TYPE text;
SELECT count(*), max(id COLLATE "C") FROM retyped;
ROLLBACK;
SELECT layout('retyped'), count(*), sum(id) FROM retyped;

\i sql/include/end.sql
